//! The steps that installers share. Each one notes what it did, for the person to read.

use std::path::Path;

use anyhow::Result;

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
        bundle.write(program)?;
        self.say(format!("{} written to {}", bundle.kind, self.paths.show(&bundle.folder)));
        Ok(())
    }

    pub fn remove(&mut self, bundle: &Bundle) -> Result<()> {
        if bundle.remove()? {
            self.say(format!("removed {}", self.paths.show(&bundle.folder)));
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
        let backup = setup::rewrite(self.paths, path, |text| Settings::edit(text, syntax, edit))?;
        self.say(format!("{done} in {}", self.paths.show(path)));
        self.lines.extend(backup.map(|backup| format!("the old settings are in {}", self.paths.show(&backup))));
        Ok(())
    }

    /// Takes `what` out of a harness's settings. A file that never names rewarm is not parsed, so it may be damaged.
    pub fn take_back(
        &mut self,
        what: &str,
        path: &Path,
        syntax: Syntax,
        edit: impl Fn(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        let names_rewarm = |text: String| ["rewarm", "statusline", "hook codex"].iter().any(|it| text.contains(it));
        if files::text_file(path)?.is_some_and(names_rewarm)
            && setup::take_back(self.paths, path, |text| Settings::edit(text, syntax, &edit))?
        {
            self.say(format!("removed {what} from {}", self.paths.show(path)));
        }
        Ok(())
    }
}
