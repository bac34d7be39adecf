//! Writes a Claude Code transcript row by row, on a clock of its own.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::{Value, json};

pub struct Transcript {
    pub id: String,
    pub path: PathBuf,
    pub folder: PathBuf,
    pub clock: Timestamp,
    pub model: &'static str,
    /// `1h` or `5m`.
    pub tier: &'static str,
    pub(super) rows: u32,
}

impl Transcript {
    pub fn new(home: &Path, folder: &Path, id: &str) -> Transcript {
        let slug = folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        Transcript {
            id: id.to_owned(),
            path: home.join(".claude/projects").join(slug).join(format!("{id}.jsonl")),
            folder: folder.to_owned(),
            clock: "2027-01-04T08:00:00Z".parse().unwrap(),
            model: "claude-opus-5-6",
            tier: "1h",
            rows: 0,
        }
    }

    pub fn wait(&mut self, time: Duration) -> &mut Transcript {
        self.clock += time;
        self
    }

    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        File::options().append(true).create(true).open(&self.path).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn row(&mut self, kind: &str, fields: Value) -> &mut Transcript {
        self.rows += 1;
        self.clock += Duration::from_secs(1);
        let uuid = |row: u32| (row > 0).then(|| format!("{}-{row}", self.id));
        let mut row = json!({
            "type": kind, "uuid": uuid(self.rows), "parentUuid": uuid(self.rows - 1), "timestamp": self.clock,
            "sessionId": self.id, "cwd": self.folder,
        });
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.append(format!("{row}\n"));
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Transcript {
        let fields = json!({"message": {"content": text}, "origin": {"kind": "human"}, "promptId": format!("turn-{}", self.rows)});
        self.row("user", fields)
    }

    /// A response after which the context is `context`.
    pub fn respond(&mut self, context: u64, block: Value) -> &mut Transcript {
        let usage = json!({
            "input_tokens": 0, "cache_read_input_tokens": context - 1_100, "cache_creation_input_tokens": 1_000,
            "output_tokens": 100, "cache_creation": {format!("ephemeral_{}_input_tokens", self.tier): 1_000},
        });
        let id = format!("msg-{}-{}", self.id, self.rows);
        self.row("assistant", json!({"message": {"id": id, "model": self.model, "content": [block], "usage": usage}}))
    }

    pub fn reply(&mut self, context: u64) -> &mut Transcript {
        self.respond(context, json!({"type": "text", "text": "That is done."}))
    }

    /// A tool call, and its result: `Err` for a failure.
    pub fn call(&mut self, context: u64, name: &str, input: Value, result: Result<&str, &str>) -> &mut Transcript {
        let id = format!("call-{}-{}", self.id, self.rows);
        self.respond(context, json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        let (Ok(output) | Err(output)) = result;
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": result.is_err()});
        self.row("user", json!({"message": {"content": [block]}}))
    }

    pub fn edit(&mut self, context: u64, name: &str) -> &mut Transcript {
        self.call(context, "Edit", json!({"file_path": self.folder.join(name)}), Ok(""))
    }

    /// A prompt, an edit and a reply.
    pub fn turn(&mut self, prompt: &str, context: u64) -> &mut Transcript {
        self.prompt(prompt).edit(context, "src/billing.rs").reply(context)
    }

    pub fn compact(&mut self) -> &mut Transcript {
        self.row(
            "system",
            json!({"subtype": "compact_boundary", "compactMetadata": {"trigger": "manual", "postTokens": 9_000}}),
        );
        self.row("user", json!({"isCompactSummary": true, "message": {"content": "The first report is ported."}}))
    }

    /// What a hook handed to the model.
    pub fn supplied(&mut self, text: &str) -> &mut Transcript {
        self.row("attachment", json!({"attachment": {"type": "hook_additional_context", "content": [text]}}))
    }
}
