//! Drives a real harness as a person would, in a throwaway home and against a mock API.
//!
//! ```ignore
//! let mut rig = Rig::new(ClaudeCode);
//! rig.home.rewarm(&["install", "claude-code"]);
//! rig.start();
//! rig.api.report(Usage::context(212_000));
//! rig.prompt("Fix the rounding");
//! rig.age(Duration::from_secs(7200));
//! rig.terminal().submit("Now add a test");
//! rig.terminal().wait_for("rewarm held this prompt");
//! ```

mod api;
mod claude_code;
mod codex;
mod history;
mod home;
mod isolation;
mod log;
mod opencode;
mod pi;
mod terminal;
mod tests;
mod wait;
mod wire;

use std::time::Duration;

use jiff::Timestamp;

pub use api::{Api, Kind, Reply, Request, SUMMARY_MARK, THOUGHT, Ttl, Usage};
pub use claude_code::ClaudeCode;
pub use codex::Codex;
pub use history::Message;
pub use home::Home;
pub use log::Log;
pub use opencode::OpenCode;
pub use pi::Pi;
pub use terminal::Terminal;

/// What differs from one harness to the next.
pub trait Harness {
    /// The launcher that `install.sh` made.
    fn program(&self) -> &'static str;
    /// Points the harness at the mock, and answers its first-run questions in advance.
    fn configure(&self, home: &mut Home, url: &str);
    fn wait_until_ready(&self, terminal: &Terminal);
    /// What the screen shows only while a turn runs.
    fn working_mark(&self) -> &'static str;
    /// The arguments that go before an unattended prompt.
    fn headless_args(&self, resume: bool) -> &'static [&'static str];
    fn quit_command(&self) -> &'static str;
    fn log(&self, home: &Home) -> Log;
}

/// One harness with its own home and API. Dropping it ends all that it started.
pub struct Rig {
    pub home: Home,
    pub api: Api,
    harness: Box<dyn Harness>,
    terminal: Option<Terminal>,
}

impl Rig {
    /// Configures the harness but does not start it, so that a test can install hooks first.
    pub fn new(harness: impl Harness + 'static) -> Self {
        let mut home = Home::create(harness.program());
        let api = Api::start();
        harness.configure(&mut home, api.url());
        Self { home, api, harness: Box::new(harness), terminal: None }
    }

    pub fn start(&mut self) {
        self.start_with(&[]);
    }

    pub fn start_with(&mut self, args: &[&str]) {
        self.launch(args);
        self.harness.wait_until_ready(self.terminal());
    }

    /// Opens the terminal UI without waiting, for a test that answers start-up dialogs itself.
    pub fn launch(&mut self, args: &[&str]) {
        assert!(self.terminal.is_none(), "the harness is already running");
        self.terminal = Some(Terminal::open(&self.home, args));
    }

    pub fn terminal(&self) -> &Terminal {
        self.terminal.as_ref().expect("call start() first")
    }

    /// Sends a prompt that is expected to go through, and waits for the end of its turn.
    pub fn prompt(&self, text: &str) {
        self.turn(|terminal| terminal.submit(text));
    }

    /// Does something that starts a turn, then waits until the reply is shown and logged.
    pub fn turn(&self, start: impl FnOnce(&Terminal)) {
        let (terminal, before, old_log) = (self.terminal(), self.api.replies().len(), self.log());
        start(terminal);
        terminal.wait_until("a reply from the API", |_| self.api.replies().len() > before);
        // The last words, since the rest may have scrolled away or been rendered as Markdown.
        let reply = self.api.replies().remove(before);
        let words: Vec<_> = reply.lines().last().unwrap_or_default().split(' ').collect();
        let ending = words[words.len().saturating_sub(3)..].join(" ");
        terminal.wait_for(&ending);
        let quoted = serde_json::json!(ending).to_string();
        let logged = &quoted[1..quoted.len() - 1];
        // An earlier reply may have ended in the same words.
        let earlier = old_log.matches(logged).count();
        terminal.wait_until("the reply in the log", |_| self.log().matches(logged).count() > earlier);
        self.wait_for_rest();
    }

    fn wait_for_rest(&self) {
        self.terminal().wait_until("the turn to end", |screen| !screen.contains(self.harness.working_mark()));
        self.settle();
    }

    /// Runs `/compact` to its end.
    pub fn compact(&self) {
        let summaries = || self.log().matches(SUMMARY_MARK).count();
        let (terminal, before) = (self.terminal(), summaries());
        terminal.submit("/compact");
        terminal.wait_until("a new summary in the log", |_| summaries() > before);
        self.wait_for_rest();
    }

    pub fn quit(&mut self) {
        self.terminal().submit(self.harness.quit_command());
        self.terminal().wait_for_exit();
        self.terminal = None;
    }

    /// Runs the harness's own command line, which must succeed, and returns what it printed.
    pub fn cli(&self, args: &[&str]) -> String {
        self.home.stdout(self.home.command(self.home.harness()).args(args))
    }

    /// Sends one unattended prompt in a new session, and returns what was printed.
    pub fn headless(&self, prompt: &str) -> String {
        self.cli(&[self.harness.headless_args(false), &[prompt]].concat())
    }

    /// The same in the project's last session.
    pub fn resume_headless(&self, prompt: &str) -> String {
        self.cli(&[self.harness.headless_args(true), &[prompt]].concat())
    }

    /// Makes every session in this home look older to a reader of the logs. What the harness
    /// holds in memory, and rewarm's own state, stay as they are.
    pub fn age(&self, by: Duration) {
        // A row that is written afterwards would make the session look fresh again.
        if let Some(call) = self.api.open_call() {
            assert!(wait::until(|| self.log().contains(&call)), "the running call {call} is not in the log");
        }
        wait::until_still(self.home.root(), || self.log());
        self.harness.log(&self.home).age(by);
    }

    /// The text of every session in this home.
    pub fn log(&self) -> String {
        self.harness.log(&self.home).text()
    }

    pub fn last_logged(&self) -> Timestamp {
        self.harness.log(&self.home).latest()
    }

    /// Waits for the screen and the log to stop changing. Hooks and bookkeeping follow a reply,
    /// and a prompt typed meanwhile would count as mid-turn.
    pub fn settle(&self) {
        wait::until_still(self.home.root(), || (self.log(), self.terminal().screen()));
    }
}
