//! A terminal UI in a tmux server of its own. The home ends the server when it is dropped.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::{Home, wait};

pub struct Terminal {
    socket: PathBuf,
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
        Self { socket }
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.tmux(&["resize-window", "-x", &columns.to_string(), "-y", &rows.to_string()]);
        self.settle();
    }

    /// Types, and lets the screen settle: an Enter that comes with the text is taken for a paste.
    pub fn type_text(&self, text: &str) {
        let before = self.screen();
        // tmux reads a final semicolon as the end of its own command.
        let text = text.strip_suffix(';').map_or(text.to_owned(), |rest| format!("{rest}\\;"));
        self.tmux(&["send-keys", "-l", "--", &text]);
        self.wait_until("the typed text", |screen| screen != before);
        self.settle();
    }

    /// Presses one key, by its tmux name: `Enter`, `Down`, `Escape`, `C-s`.
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Types and presses Enter, without waiting for what follows.
    pub fn submit(&self, text: &str) {
        self.type_text(text);
        self.press("Enter");
    }

    pub fn settle(&self) {
        wait::until_still(|| self.screen());
    }

    /// Waits for text that is on one line, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?}"), |screen| screen.contains(text))
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut(&str) -> bool) -> String {
        let (mut screen, mut met) = (String::new(), false);
        let _ = wait::until(|| {
            let exited = self.has_exited();
            screen = self.screen();
            met = condition(&screen);
            met || exited
        });
        assert!(met, "gave up waiting for {what}. The screen:\n{}", screen.trim_end());
        screen
    }

    pub(super) fn wait_for_exit(&self) {
        self.wait_until("the program to exit", |_| self.has_exited());
    }

    /// Harnesses draw their input box before they read keys, so this types until a key shows.
    pub(super) fn wait_for_input(&self) {
        const PROBE: &str = "§";
        self.wait_until("the input box to take keys", |_| {
            self.press(PROBE);
            wait::within(Duration::from_secs(1), || self.screen().contains(PROBE))
        });
        self.wait_until("an empty input box", |_| {
            self.press("BSpace");
            self.settle();
            !self.screen().contains(PROBE)
        });
    }

    fn has_exited(&self) -> bool {
        self.tmux(&["display-message", "-p", "#{pane_dead}"]).trim() == "1"
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        let output = tmux.arg("-uS").arg(&self.socket).args(args).output().unwrap();
        assert!(output.status.success(), "tmux {args:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
