//! Builds a session one event at a time.

use rewarm_handoff::{Options, brief};
use rewarm_session::{Call, Event, EventKind, Harness, Prompt, Session, Tool, ToolResult, ToolStatus};

pub struct Script(pub Session);

impl Script {
    pub fn new(id: &str) -> Script {
        Script(Session { project: Some("/repo".to_owned()), ..Session::new(Harness::ClaudeCode, id) })
    }

    pub fn asking(prompt: &str) -> Script {
        let mut script = Script::new("s1");
        script.prompt(prompt);
        script
    }

    pub fn push(&mut self, kind: EventKind) -> &mut Script {
        self.0.events.push(Event::new(Default::default(), kind));
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Script {
        self.push(EventKind::Prompt(Prompt::typed(text)))
    }

    pub fn reply(&mut self, text: &str) -> &mut Script {
        self.push(EventKind::Reply(text.into()))
    }

    pub fn call(&mut self, tool: Tool, status: ToolStatus, output: &str) -> &mut Script {
        let id = format!("call{}", self.0.events.len());
        self.push(EventKind::Call(Call::new(id.clone(), tool)));
        self.push(EventKind::ToolResult(ToolResult { call: id, status, output: output.into(), handle: None }))
    }

    pub fn run(&mut self, command: &str, status: ToolStatus, output: &str) -> &mut Script {
        self.call(Tool::Shell { command: command.to_owned(), background: false }, status, output)
    }

    pub fn edit(&mut self, path: &str) -> &mut Script {
        self.call(Tool::Edit { path: format!("/repo/{path}"), whole: false }, ToolStatus::Done, "")
    }

    /// Turns that are of no interest, to crowd the page.
    pub fn routine(&mut self, turns: usize) -> &mut Script {
        for turn in 0..turns {
            self.prompt(&format!("Now convert report number {turn} to the new call and check its totals."));
            self.edit(&format!("src/report{turn}.rs")).reply("Converted.");
        }
        self
    }

    pub fn brief(&self) -> String {
        brief(&self.0, &Options::default()).text
    }
}

/// The lines under the heading that starts with `heading`.
pub fn section<'a>(brief: &'a str, heading: &str) -> &'a str {
    brief.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default()
}

#[track_caller]
pub fn assert_holds(text: &str, wanted: &[&str]) {
    for wanted in wanted {
        assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
    }
}
