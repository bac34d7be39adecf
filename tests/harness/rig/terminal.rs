//! A terminal UI in a tmux server of its own. The home ends the server when it is dropped.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::{Home, wait};

pub struct Terminal {
    socket: PathBuf,
    home: PathBuf,
}

/// The terminal at one instant.
struct Frame {
    screen: String,
    cursor_row: usize,
    has_exited: bool,
}

impl Terminal {
    pub(super) fn open(home: &Home, args: &[&str]) -> Self {
        // A server keeps the environment that it began with, so each start gets a new one.
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let socket = home.path(&format!("tmp/tmux-{}", OPENED.fetch_add(1, Ordering::Relaxed)));
        // A program that dies leaves its last words on the screen.
        home.write("tmp/tmux.conf", "set -g remain-on-exit on\nset -g status off\n");
        let mut tmux = home.command("tmux");
        tmux.arg("-S").arg(&socket).arg("-f").arg(home.path("tmp/tmux.conf"));
        tmux.args(["new-session", "-d", "-x", "120", "-y", "50", "env"]);
        home.stdout(tmux.arg(home.harness()).args(args));
        Self { socket, home: home.root().to_owned() }
    }

    pub fn screen(&self) -> String {
        self.frame().screen
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.tmux(&["resize-window", "-x", &columns.to_string(), "-y", &rows.to_string()]);
        self.settle();
    }

    /// Types, and waits until the text is in the box: an Enter that is read with the text is taken for a paste.
    pub fn type_text(&self, text: &str) {
        /// Harnesses show a label in place of a much longer text, as they do for a paste.
        const LONGEST_SHOWN: usize = 500;
        let before = self.screen();
        // tmux reads a final semicolon as the end of its own command.
        let keys = text.strip_suffix(';').map_or(text.to_owned(), |rest| format!("{rest}\\;"));
        self.tmux(&["send-keys", "-l", "--", &keys]);
        let is_paste = text.contains('\x1b') || text.len() > LONGEST_SHOWN;
        let last_word = text.split_whitespace().last().filter(|_| !is_paste).unwrap_or_default();
        self.wait_for_frame("the typed text", |Frame { screen, cursor_row, .. }| {
            let is_at_cursor = screen.lines().nth(*cursor_row).is_some_and(|line| line.contains(last_word));
            *screen != before && (is_at_cursor || screen.matches(last_word).count() > before.matches(last_word).count())
        });
        // These open a list of completions, which Enter picks from and which lags behind the text.
        if is_paste || text.contains(['/', '$', '@']) {
            self.settle();
        }
    }

    /// Presses one key, by its tmux name: `Enter`, `Down`, `Escape`, `C-s`.
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
        // Read together with the next key, it would mean Alt and that key.
        if key == "Escape" {
            wait::until_still(&self.home, || ());
        }
    }

    /// Types and presses Enter, without waiting for what follows.
    pub fn submit(&self, text: &str) {
        self.type_text(text);
        self.press("Enter");
    }

    pub fn settle(&self) {
        wait::until_still(&self.home, || self.screen());
    }

    /// Waits for text that is on one line, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?}"), |screen| screen.contains(text))
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut(&str) -> bool) -> String {
        self.wait_for_frame(what, |frame| condition(&frame.screen))
    }

    #[track_caller]
    fn wait_for_frame(&self, what: &str, mut condition: impl FnMut(&Frame) -> bool) -> String {
        let (mut screen, mut met) = (String::new(), false);
        let _ = wait::until(|| {
            let frame = self.frame();
            met = condition(&frame);
            screen = frame.screen;
            met || frame.has_exited
        });
        assert!(met, "gave up waiting for {what}. The screen:\n{}", screen.trim_end());
        screen
    }

    pub(super) fn wait_for_exit(&self) {
        self.wait_for_frame("the program to exit", |frame| frame.has_exited);
        // tmux at times misses the exit and leaves a zombie, which a plugin takes for a live terminal. It collects
        // that when another child of its own ends.
        let process = Path::new("/proc").join(self.tmux(&["display-message", "-p", "#{pane_pid}"]).trim());
        self.tmux(&["run-shell", "true"]);
        assert!(wait::until(|| !process.exists()), "{process:?} is still there");
    }

    /// Harnesses draw their input box before they read keys, so this types until a key shows.
    pub(super) fn wait_for_input(&self) {
        const PROBE: &str = "§";
        let mut typed = 0;
        self.wait_until("the input box to take keys", |_| {
            self.press(PROBE);
            typed += 1;
            wait::within(Duration::from_secs(1), || self.screen().contains(PROBE))
        });
        // Keys arrive in order, so once this one shows no probe is still on its way.
        self.type_text("¶");
        (0..=typed).for_each(|_| self.press("BSpace"));
        self.wait_until("an empty input box", |screen| !screen.contains(['§', '¶']));
        self.settle();
    }

    fn frame(&self) -> Frame {
        let text = self.tmux(&["display-message", "-p", "#{pane_dead} #{cursor_y}", ";", "capture-pane", "-p"]);
        let (facts, screen) = text.split_once('\n').unwrap();
        let (dead, row) = facts.split_once(' ').unwrap();
        Frame { screen: screen.to_owned(), cursor_row: row.parse().unwrap(), has_exited: dead == "1" }
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        let output = tmux.arg("-uS").arg(&self.socket).args(args).output().unwrap();
        assert!(output.status.success(), "tmux {args:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
