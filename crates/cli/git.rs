//! The state of a work tree, for the brief. Git may be missing or slow, and then the brief does without.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use rewarm_handoff::Git;

/// Leaves time to write the brief within the 1.5 s that a closing session gives its hooks.
const PATIENCE: Duration = Duration::from_millis(600);
const MOST_OUTPUT: u64 = 256 << 10;

/// The top of the work tree that `folder` is in. A repository at the home folder holds dotfiles, and is no project
/// of the folders below it.
pub fn root(folder: &Path) -> Option<&Path> {
    let home = env::home_dir();
    let below_home = folder.ancestors().take_while(|&above| above == folder || Some(above) != home.as_deref());
    let top = below_home.filter(|above| above.is_absolute()).find(|above| above.join(".git").exists())?;
    let is_linked_home = || home.is_some_and(|home| same_file::is_same_file(home, top).unwrap_or(false));
    (top == folder || !is_linked_home()).then_some(top)
}

/// The top of the work tree, or else the folder itself.
pub fn project(folder: &Path) -> &Path {
    root(folder).unwrap_or(folder)
}

/// The work tree that the repository lies in. A linked one has a `.git` file that points there.
pub fn main_work_tree(project: &Path) -> Option<PathBuf> {
    let Ok(link) = fs::read_to_string(project.join(".git")) else { return root(project)?.canonicalize().ok() };
    let private = project.join(link.strip_prefix("gitdir:")?.trim());
    let shared = private.parent().filter(|list| list.ends_with("worktrees")).and_then(Path::parent);
    // A bare repository, such as `shop.git`, has no main work tree, so its own path identifies it.
    let is_hidden = |shared: &&Path| shared.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    shared.filter(is_hidden).and_then(Path::parent).or(shared).unwrap_or(project).canonicalize().ok()
}

/// The same for a folder in a linked work tree, and `None` for any other.
pub fn linked_to(folder: &Path) -> Option<PathBuf> {
    root(folder).filter(|top| top.join(".git").is_file()).and_then(main_work_tree)
}

pub fn state(folder: &Path) -> Option<Git> {
    let root = root(folder)?;
    let deadline = Instant::now() + PATIENCE;
    let status = Running::start(root, &["status", "--porcelain", "--branch", "--no-ahead-behind"]);
    let log = Running::start(root, &["log", "-5", "--no-show-signature", "--format=%h %s"]);
    let (status, commits) = (status.and_then(|it| it.lines(deadline)), log.and_then(|it| it.lines(deadline)));
    let mut changes = status?;
    let heading = (!changes.is_empty()).then(|| changes.remove(0))?;
    let branch = heading.trim_start_matches("## ").trim_start_matches("No commits yet on ").split("...").next();
    Some(Git {
        root: root.to_string_lossy().into_owned(),
        branch: branch.filter(|name| !name.contains(' ')).map(str::to_owned),
        commits: commits.unwrap_or_default(),
        changes,
    })
}

struct Running {
    child: Child,
    output: Receiver<Vec<u8>>,
}

impl Running {
    fn start(root: &Path, args: &[&str]) -> Option<Running> {
        let mut git = Command::new("git");
        // It must not get in the way of the person's own git, nor run a program that the repository names.
        git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-C"]);
        let mut child =
            git.arg(root).args(args).stdin(Stdio::null()).stderr(Stdio::null()).stdout(Stdio::piped()).spawn().ok()?;
        let (stdout, (sender, output)) = (child.stdout.take()?, mpsc::channel());
        thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = stdout.take(MOST_OUTPUT).read_to_end(&mut bytes);
            _ = sender.send(bytes);
        });
        Some(Running { child, output })
    }

    fn lines(mut self, deadline: Instant) -> Option<Vec<String>> {
        let output = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        if output.is_err() {
            _ = self.child.kill();
        }
        _ = self.child.try_wait();
        Some(String::from_utf8_lossy(&output.ok()?).lines().map(str::to_owned).collect())
    }
}
