//! A throwaway home with a project and one Claude Code session in it.

mod transcript;

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::{Value, json};
use tempfile::TempDir;
pub use transcript::Transcript;

pub const REWARM: &str = env!("CARGO_BIN_EXE_rewarm");
pub const MINUTE: Duration = Duration::from_mins(1);
pub const HOUR: Duration = Duration::from_hours(1);
pub const GOAL: &str = "Port the billing module to the ledger API.";

pub struct Scene {
    _root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub log: Transcript,
    pub env: BTreeMap<&'static str, String>,
}

impl Scene {
    /// The session has no rows yet.
    pub fn empty() -> Scene {
        let root = TempDir::new().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let project = home.join("my project");
        fs::create_dir_all(&project).unwrap();
        let env = [
            ("HOME", home.to_str().unwrap()),
            ("PATH", "/usr/bin:/bin"),
            ("TZ", "UTC"),
            // Keeps this machine's managed settings out.
            ("REWARM_ETC", project.to_str().unwrap()),
            ("CLAUDE_CODE_ENTRYPOINT", "cli"),
            ("CLAUDE_PID", "100"),
        ];
        let env = env.map(|(name, value)| (name, value.to_owned())).into();
        Scene { log: Transcript::new(&home, &project, "first"), _root: root, home, project, env }
    }

    /// A session that has grown to `context` tokens, and whose last reply has just ended.
    pub fn warm(context: u64) -> Scene {
        let mut scene = Scene::empty();
        scene.log.turn(GOAL, 33_000);
        scene.log.wait(5 * MINUTE).turn("Now the second report.", context);
        scene
    }

    /// The same, two hours later.
    pub fn cold(context: u64) -> Scene {
        let mut scene = Scene::warm(context);
        scene.log.wait(2 * HOUR);
        scene
    }

    /// Moves on to a new session in the same terminal, and returns the old one.
    pub fn switch_to(&mut self, id: &str) -> Transcript {
        let next = Transcript { clock: self.log.clock, ..Transcript::new(&self.home, &self.project, id) };
        std::mem::replace(&mut self.log, next)
    }

    pub fn set(&mut self, name: &'static str, value: &str) -> &mut Scene {
        self.env.insert(name, value.to_owned());
        self
    }

    fn own_folder(&self, linux: &str, mac: &str) -> PathBuf {
        self.home.join(if cfg!(target_os = "macos") {
            format!("Library/Application Support/rewarm{mac}")
        } else {
            linux.to_owned()
        })
    }

    pub fn config(&self) -> PathBuf {
        self.own_folder(".config/rewarm", "").join("config.toml")
    }

    pub fn data(&self) -> PathBuf {
        self.own_folder(".local/share/rewarm", "")
    }

    pub fn state(&self) -> PathBuf {
        self.own_folder(".local/state/rewarm", "/state")
    }

    /// Starts in the project, with only this scene's environment and the session's clock.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("REWARM_NOW", self.log.clock.to_string()).envs(&self.env).current_dir(&self.project);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], input: &str) -> Output {
        feed(self.command(REWARM).args(args), input)
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args, "");
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a command that must fail.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let output = self.run(args, "");
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{args:?} gave {}: {message}", output.status);
        message
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    pub fn event(&self, name: &str, fields: Value) -> String {
        let mut event = json!({
            "hook_event_name": name, "session_id": self.log.id, "transcript_path": self.log.path, "cwd": self.project,
        });
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event.to_string()
    }

    /// A prompt event with an id of its own.
    pub fn prompt_event(&self, text: &str) -> String {
        static SENT: AtomicU32 = AtomicU32::new(0);
        self.event(
            "UserPromptSubmit",
            json!({"prompt": text, "prompt_id": format!("p{}", SENT.fetch_add(1, Ordering::Relaxed))}),
        )
    }

    #[track_caller]
    pub fn hook_with(&self, input: &str) -> Value {
        answer(&self.run(&["hook", "claude-code"], input))
    }

    #[track_caller]
    pub fn hook(&self, name: &str, fields: Value) -> Value {
        self.hook_with(&self.event(name, fields))
    }

    /// The effects of an event that the mod reports.
    #[track_caller]
    pub fn tell_mod(&self, event: &str, mut fields: Value) -> Value {
        let call = json!({"event": event, "session": self.log.id, "cwd": self.project, "transcript": self.log.path});
        fields.as_object_mut().unwrap().extend(call.as_object().unwrap().clone());
        self.hook_with(&fields.to_string())["effects"].take()
    }

    /// Why the prompt was held, if it was.
    #[track_caller]
    pub fn submit(&self, text: &str) -> Option<String> {
        let answer = self.hook_with(&self.prompt_event(text));
        (answer["decision"] == "block").then(|| answer["reason"].as_str().unwrap().to_owned())
    }

    #[track_caller]
    pub fn holds(&self) -> bool {
        self.submit("Now add the tests.").is_some()
    }

    pub fn slash(&self, name: &str, words: &str) -> String {
        let answer =
            self.hook("UserPromptExpansion", json!({"command_name": format!("rewarm:{name}"), "command_args": words}));
        answer["reason"].as_str().unwrap().to_owned()
    }

    /// Runs `/clear`, and gives what the new session is handed.
    pub fn clear(&mut self) -> Option<String> {
        self.hook("SessionEnd", json!({"reason": "clear"}));
        self.switch_to(&format!("{}-next", self.log.id));
        context_of(&self.hook("SessionStart", json!({"source": "clear"})))
    }

    pub fn briefs(&self) -> Vec<PathBuf> {
        files_under(&self.data().join("briefs"))
            .into_keys()
            .filter(|path| path.extension() == Some("md".as_ref()))
            .collect()
    }

    pub fn now(&self) -> Timestamp {
        self.log.clock
    }
}

pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command.spawn().unwrap();
    // The program need not read it all.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

/// What a hook printed, or null. It must have exited 0 with nothing on standard error.
#[track_caller]
pub fn answer(output: &Output) -> Value {
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() }
}

pub fn context_of(answer: &Value) -> Option<String> {
    answer["hookSpecificOutput"]["additionalContext"].as_str().map(str::to_owned)
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { files_under(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() },
        )
        .collect()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}
