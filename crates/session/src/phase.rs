//! The calls that show what phase the work is in.

use crate::Tool;

impl Tool {
    /// Whether this is an edit, a commit, a plan or a change to the task list.
    pub fn shows_a_phase(&self) -> bool {
        use Tool::{Edit, Plan, TaskAdded, TaskChanged, Tasks};
        matches!(self, Edit { .. } | Plan { .. } | Tasks(_) | TaskAdded { .. } | TaskChanged { .. }) || self.commits()
    }

    /// Whether this runs `git commit`, as opposed to merely mentioning it.
    pub fn commits(&self) -> bool {
        let Tool::Shell { command, .. } = self else { return false };
        let is_commit = |step: &str| {
            let mut words = step.split_whitespace().skip_while(|word| word.contains('='));
            if words.next() != Some("git") {
                return false;
            }
            while let Some(word) = words.next() {
                match word {
                    "-C" | "-c" => _ = words.next(),
                    _ if word.starts_with('-') => {}
                    _ => return word == "commit" && !step.contains("--dry-run"),
                }
            }
            false
        };
        command.contains("commit") && command.split([';', '&', '|', '\n', '(']).any(is_commit)
    }

    /// Whether this edits a file that, by its name or folder, holds tests.
    pub fn edits_a_test(&self) -> bool {
        let Tool::Edit { path, .. } = self else { return false };
        let mut words = path.rsplit(['/', '\\']).take(3).flat_map(|part| part.split(['_', '.', '-']));
        words.any(|word| matches!(word, "test" | "tests" | "spec") || word.ends_with("Test") || word.ends_with("Tests"))
    }
}
