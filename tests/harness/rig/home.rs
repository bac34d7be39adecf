//! A throwaway home with a git project in it, and the only environment that programs get.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::{NamedTempFile, TempDir};

use super::{Harness, isolation, wait};

pub struct Home {
    root: TempDir,
    env: BTreeMap<String, OsString>,
    harness: PathBuf,
}

impl Home {
    pub(super) fn create(launcher: &str) -> Self {
        isolation::require();
        let launchers = isolation::folder("REWARM_HARNESSES").join("bin");
        // Not under /tmp, where Codex declines to set up its helpers.
        let root = TempDir::with_prefix_in("dev", isolation::folder("REWARM_TEST_HOMES")).unwrap();
        // PATH has this harness under its usual name, and none of the others.
        let bin = root.path().join(".local/bin");
        let harness = bin.join(launcher.trim_end_matches(char::is_numeric));
        let mut home = Self { root, env: BTreeMap::new(), harness };

        for folder in [".local/bin", "downloads", "tmp"] {
            fs::create_dir_all(home.path(folder)).unwrap();
        }
        home.set_env("HOME", home.root.path().to_owned());
        home.set_env("TMPDIR", home.path("tmp"));
        home.set_env("PATH", format!("{}:/usr/bin:/bin", bin.display()));
        home.set_env("USER", "dev");
        home.set_env("SHELL", "/bin/bash");
        home.set_env("LANG", "C.UTF-8");
        home.set_env("TERM", "xterm-256color");

        home.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
        home.write("project/README.md", "# Invoices\n");
        home.git(&["init", "--initial-branch", "main"]);
        home.git(&["add", "."]);
        home.git(&["commit", "--message", "Start"]);

        for (from, to) in [(launcher, &home.harness), ("node", &bin.join("node"))] {
            home.stdout(home.command("ln").arg("-s").arg(launchers.join(from)).arg(to));
        }
        // Copied by a child: a file that this process had open for writing could be inherited by
        // another test's fork, and would then be too busy to execute.
        home.stdout(home.command("cp").arg(env!("CARGO_BIN_EXE_rewarm")).arg(home.rewarm_path()));
        home
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub(super) fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn project(&self) -> PathBuf {
        self.path("project")
    }

    pub fn harness(&self) -> &Path {
        &self.harness
    }

    /// A command that starts a second harness in this home.
    pub fn other_harness(&self, harness: &dyn Harness) -> Command {
        self.command(isolation::folder("REWARM_HARNESSES").join("bin").join(harness.program()))
    }

    /// Off PATH, so that a hook which counts on PATH fails here as it would for some people.
    pub fn rewarm_path(&self) -> PathBuf {
        self.path("downloads/rewarm")
    }

    /// Applies to whatever is started from now on.
    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.to_owned(), value.into());
    }

    pub fn write(&self, relative: &str, content: impl ToString) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Runs rewarm in the project, requires success, and returns what it printed.
    pub fn rewarm(&self, args: &[&str]) -> String {
        self.stdout(self.command(self.rewarm_path()).args(args))
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.stdout(self.command("git").args(args))
    }

    /// A command that starts in the project, with this home's environment and no input.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.project()).stdin(Stdio::null());
        command
    }

    /// Runs a command to its end, whatever its status, and panics if it hangs.
    pub fn output(&self, command: &mut Command) -> Output {
        // Files rather than pipes, which a daemon would hold open after its parent has gone.
        let [out, err] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdout(out.reopen().unwrap()).stderr(err.reopen().unwrap());
        let mut child = command.spawn().unwrap();
        let ended = wait::until(|| child.try_wait().unwrap().is_some());
        let _ = child.kill();
        let status = child.wait().unwrap();
        let [stdout, stderr] = [out, err].map(|file| fs::read(file).unwrap());
        let output = Output { status, stdout, stderr };
        assert!(ended, "{command:?} hung: {output:?}");
        output
    }

    pub fn stdout(&self, command: &mut Command) -> String {
        let output = self.output(command);
        assert!(output.status.success(), "{command:?} failed: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        isolation::end_processes(self.root.path());
    }
}
