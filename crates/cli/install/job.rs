//! The steps that installers share. Each one notes what it did, for the person to read.

use std::path::Path;

use anyhow::Result;
use rewarm_audit::render::plain;
use serde_json::Value;

use crate::{
    files,
    paths::Paths,
    setup::{self, Bundle, Settings, Syntax},
};

pub struct Job<'a> {
    pub paths: &'a Paths,
    pub lines: Vec<String>,
}

impl Job<'_> {
    pub fn say(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn write(&mut self, bundle: &Bundle, program: &str) -> Result<()> {
        let (kind, folder) = (bundle.kind, self.paths.show(&bundle.folder));
        self.say(match bundle.write(program)? {
            true => format!("{kind} written to {folder}"),
            false => format!("{kind} in {folder} is up to date"),
        });
        Ok(())
    }

    pub fn remove(&mut self, bundle: &Bundle) -> Result<()> {
        let folder = self.paths.show(&bundle.folder);
        match (bundle.remove()?, bundle.folder.exists()) {
            (true, false) => self.say(format!("removed {folder}")),
            (true, true) => self.say(format!("removed rewarm's files from {folder}; the rest of that folder is left")),
            (false, true) => self.say(format!("{folder} is left, since it is not marked as rewarm's")),
            (false, false) => {}
        }
        Ok(())
    }

    /// Edits a harness's settings. `done` reads like "status line set".
    pub fn edit(
        &mut self,
        done: &str,
        path: &Path,
        syntax: Syntax,
        edit: impl Fn(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        let mut already = "";
        let backup = setup::rewrite(self.paths, path, |text| {
            Settings::edit(text, syntax, edit).inspect(|new| already = if new.is_none() { " already" } else { "" })
        })?;
        self.say(format!("{done} in {}{already}", self.paths.show(path)));
        self.lines.extend(backup.map(|backup| format!("the old settings are in {}", self.paths.show(&backup))));
        Ok(())
    }

    /// Takes `what` out of a harness's settings, and lists the entries that still name rewarm.
    /// A file that never names rewarm is not parsed, so it may be damaged.
    pub fn take_back(
        &mut self,
        what: &str,
        path: &Path,
        syntax: Syntax,
        edit: impl Fn(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        let names_rewarm = |text: String| ["rewarm", "statusline", "hook codex"].iter().any(|it| text.contains(it));
        if !files::text_file(path)?.is_some_and(|text| names_rewarm(text.to_lowercase())) {
            return Ok(());
        }
        let shown = self.paths.show(path);
        if setup::take_back(self.paths, path, |text| Settings::edit(text, syntax, &edit))? {
            self.say(format!("removed {what} from {shown}"));
        }
        let settings = Settings::read(path, syntax)?.value;
        let mut entries = ["statusLine", "hooks", "plugin", "plugins"].map(|key| strings(&settings[key])).concat();
        entries.retain(|entry| entry.to_lowercase().contains("rewarm"));
        entries.dedup();
        self.lines.extend(entries.iter().map(|entry| format!("your own entry is left in {shown}: {}", plain(entry))));
        Ok(())
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        other => other.as_str().into_iter().collect(),
    }
}
