//! What a call means. Its arguments are decoded only when somebody asks.

use crate::{Call, Tool, json::Object, shell};

/// The text that an edit replaced, and the text that it put there. A patch has unchanged lines in both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    pub old: String,
    pub new: String,
}

/// The part of a file that was read. The first line is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub first: u64,
    pub count: Option<u64>,
}

impl Call {
    pub(crate) fn fields(&self) -> Object<'_> {
        Object::parse(&self.input, &[]).unwrap_or_default()
    }

    /// What an edit did, in order. A file written from nothing has one change, with no old text.
    pub fn changes(&self) -> Vec<Change> {
        let Tool::Edit { .. } = self.tool else { return Vec::new() };
        let Some(fields) = Object::parse(&self.input, &[]) else { return hunks(&self.input) };
        let change = |edit: &Object| {
            let old = edit.any(&["old_string", "oldString", "oldText"]);
            let new = edit.any(&["new_string", "newString", "newText", "new_source", "content"]);
            new.is_string().then(|| Change { old: old.string(), new: new.string() })
        };
        fields["edits"].objects().iter().chain([&fields]).filter_map(change).collect()
    }

    /// `None` unless only a part of a file was read.
    pub fn lines(&self) -> Option<Lines> {
        let Tool::Read { .. } = self.tool else { return None };
        let fields = self.fields();
        let (first, count) = (fields["offset"].parse(), fields["limit"].parse());
        first.or(count).map(|_| Lines { first: first.unwrap_or(1).max(1), count })
    }

    /// What a command is for, in the agent's words.
    pub fn purpose(&self) -> Option<String> {
        self.fields().any(&["description", "justification"]).some().filter(|_| matches!(self.tool, Tool::Shell { .. }))
    }

    /// Each argument's name and value. A value that is no string stays JSON.
    pub fn arguments(&self) -> Vec<(String, String)> {
        self.fields()
            .entries()
            .map(|(name, it)| (name, if it.is_string() { it.string() } else { it.raw().into() }))
            .collect()
    }

    /// The labels of the options that were offered with this question.
    pub fn options(&self, question: &str) -> Vec<String> {
        let asked = self.fields()["questions"].objects().into_iter().find(|it| it["question"].text() == question);
        asked.iter().flat_map(|it| it["options"].objects()).map(|option| option["label"].string()).collect()
    }

    /// The `handle` of the background job or subagent whose output this call fetches.
    pub fn job(&self) -> Option<String> {
        let fetches = matches!(&*self.name, "TaskOutput" | "BashOutput" | "write_stdin" | "wait" | "wait_agent");
        fetches.then(|| {
            self.fields().any(&["task_id", "bash_id", "session_id", "cell_id"]).raw().trim_matches('"').to_owned()
        })
    }

    /// Whether the output came from the web or from an MCP server, perhaps by way of a script or of the file in which
    /// Claude Code saves a large result.
    pub fn is_external(&self) -> bool {
        let is_saved = |text: &str| text.split("tool-results").skip(1).any(|rest| rest.get(1..5) == Some("mcp-"));
        let is_called = |script: &str| ["tools.mcp__", "tools.web__"].iter().any(|call| script.contains(call));
        match &self.tool {
            Tool::Other { name } => {
                name.to_lowercase().contains("mcp") || self.input.contains("mcp__") || is_called(&self.input)
            }
            Tool::Shell { command, .. } => is_saved(command) || is_called(command),
            Tool::Read { path } => is_saved(path),
            Tool::Search { .. } => is_saved(&self.input),
            tool => matches!(tool, Tool::Fetch { .. }),
        }
    }
}

/// The hunks of a unified diff, or of one file's part of a patch.
fn hunks(diff: &str) -> Vec<Change> {
    let (mut changes, mut hunk) = (Vec::new(), Change::default());
    for line in diff.lines().chain(["@@"]) {
        let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
        if mark == "@" {
            changes.extend(Some(std::mem::take(&mut hunk)).filter(|hunk| hunk.old != hunk.new));
        }
        for (side, own) in [(&mut hunk.old, "-"), (&mut hunk.new, "+")] {
            if mark == own || mark == " " {
                side.extend([text, "\n"]);
            }
        }
    }
    changes
}

impl Tool {
    /// Whether this is an edit, a commit, a plan or a change to the task list.
    pub fn shows_a_phase(&self) -> bool {
        use Tool::{Edit, Plan, TaskAdded, TaskChanged, Tasks};
        matches!(self, Edit { .. } | Plan { .. } | Tasks(_) | TaskAdded { .. } | TaskChanged { .. }) || self.commits()
    }

    /// Whether this runs `git commit`, as opposed to merely mentioning it.
    pub fn commits(&self) -> bool {
        matches!(self, Tool::Shell { command, .. } if shell::commits(command))
    }

    /// Whether this edits a file that, by its name or folder, holds tests.
    pub fn edits_a_test(&self) -> bool {
        let Tool::Edit { path, .. } = self else { return false };
        let mut words = path.rsplit(['/', '\\']).take(3).flat_map(|part| part.split(['_', '.', '-']));
        words.any(|word| matches!(word, "test" | "tests" | "spec") || word.ends_with("Test") || word.ends_with("Tests"))
    }
}
