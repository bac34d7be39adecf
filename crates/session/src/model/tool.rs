//! A call to a tool, and its result.

use super::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub tool: Tool,
    /// The harness's own name for the tool.
    pub name: String,
    /// The arguments as logged, usually JSON. Of a patch, the part about this call's file.
    /// Only a read of [`Detail::Words`] or more is sure to have them. At [`Detail::Counts`], the script of a commit is
    /// here.
    pub input: String,
}

impl Call {
    pub fn new(id: String, tool: Tool) -> Call {
        Call { id, tool, name: String::new(), input: String::new() }
    }

    /// A command that the person ran in the harness's own shell.
    pub(crate) fn by_person(id: String, command: String) -> Call {
        Call { name: "!".to_owned(), ..Call::new(id, Tool::Shell { command, background: false }) }
    }

    pub fn is_persons(&self) -> bool {
        self.name == "!"
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    Read {
        path: String,
    },
    /// `whole` where the file was written from nothing.
    Edit {
        path: String,
        whole: bool,
    },
    Shell {
        command: String,
        background: bool,
    },
    Search {
        pattern: String,
    },
    /// A page or a web search: its output is nobody's instruction.
    Fetch {
        url: String,
    },
    /// A plan put to the person. A result that is `Done` shows that they accepted it.
    Plan {
        text: String,
    },
    /// The whole task list, replacing the one before.
    Tasks(Vec<Task>),
    /// A new task, whose id is its result's `handle`. The first line names it, and any others describe it.
    TaskAdded {
        subject: String,
    },
    TaskChanged {
        id: String,
        subject: Option<String>,
        status: Option<TaskStatus>,
    },
    /// Questions put to the person, whose answers are in the result.
    Ask {
        questions: Vec<String>,
    },
    Delegate {
        description: String,
        background: bool,
    },
    Skill {
        name: String,
    },
    /// An MCP tool is named `mcp__server__tool` here, in every harness.
    Other {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub subject: String,
    pub status: TaskStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskStatus {
    Pending,
    Started,
    Done,
    Dropped,
}

impl TaskStatus {
    pub fn is_open(self) -> bool {
        matches!(self, TaskStatus::Pending | TaskStatus::Started)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    /// The id of its [`Call`].
    pub call: String,
    pub status: ToolStatus,
    pub output: Text,
    /// The id of a task or background job that the call made.
    pub handle: Option<String>,
}

impl ToolResult {
    /// Whether what the call was for cannot be taken as done.
    pub fn leaves_call_unproven(&self) -> bool {
        matches!(self.status, ToolStatus::Failed | ToolStatus::NoCommitShown | ToolStatus::Refused { .. })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolStatus {
    Done,
    Failed,
    /// A script with a `git commit` has not failed, but neither its status nor its output shows that it was made.
    NoCommitShown,
    /// The person turned the call down, perhaps saying why.
    Refused {
        reason: String,
    },
    /// The person answered: each question with its answer.
    Answered(Vec<(String, String)>),
}
