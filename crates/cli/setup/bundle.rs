//! A set of embedded files that is written into a harness's folder, and taken out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::files;

pub struct Bundle {
    /// What the harness calls it, such as "plugin".
    pub kind: &'static str,
    /// The harness's own folder, which stays even if it is left empty.
    pub home: PathBuf,
    pub folder: PathBuf,
    /// Each file's path in `folder` and its text. The first one holds [`MARK`], which shows that they are rewarm's.
    pub files: &'static [(&'static str, &'static str)],
}

pub const MARK: &str = "Installed by rewarm";
/// The JSON strings that stand for the binary's path in those texts.
const PLACEHOLDERS: [&str; 2] = [r#""${REWARM}""#, r#""${CLAUDE_PLUGIN_ROOT}/launch.sh""#];

impl Bundle {
    fn installed(&self, name: &str) -> Option<String> {
        files::text_file(&self.folder.join(name)).ok()?
    }

    pub fn is_installed(&self) -> bool {
        self.installed(self.files[0].0).is_some_and(|text| text.contains(MARK))
    }

    /// The files that differ from what this release writes for `program`, with the text that they should have.
    fn outdated(&self, program: &str) -> impl Iterator<Item = (PathBuf, String)> {
        let program = serde_json::json!(program).to_string();
        self.files.iter().filter_map(move |(name, template)| {
            let text = PLACEHOLDERS.iter().fold(template.to_string(), |text, it| text.replace(it, &program));
            (self.installed(name).as_ref() != Some(&text)).then(|| (self.folder.join(name), text))
        })
    }

    /// Fails if any of the files is there and is somebody else's.
    pub fn check(&self) -> Result<()> {
        let taken = |path: &PathBuf| path.symlink_metadata().is_ok();
        let mut paths = self.files.iter().map(|(name, _)| self.folder.join(name)).chain([self.folder.join("SKILL.md")]);
        match paths.find(taken) {
            Some(path) if !self.is_installed() => {
                bail!("{} is not rewarm's: move it away and try again", path.display())
            }
            _ => Ok(()),
        }
    }

    /// Says whether any changed. The others are not touched, since a harness reloads a plugin whose files change.
    pub fn write(&self, program: &str) -> Result<bool> {
        self.check()?;
        self.outdated(program)
            .try_fold(false, |_, (path, text)| files::replace(&path, text.as_bytes(), |_| Ok(())).map(|()| true))
    }

    /// The binary that the installed files call.
    pub fn program(&self) -> Option<String> {
        let (name, before) = self
            .files
            .iter()
            .find_map(|(name, template)| Some((name, PLACEHOLDERS.iter().find_map(|it| template.split_once(it))?.0)))?;
        let (lead, installed) = (before.lines().last()?.trim_start(), self.installed(name)?);
        let mut strings =
            installed.split(lead).skip(1).map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next());
        strings.find_map(|string| string?.ok().filter(|path: &String| Path::new(path).is_absolute()))
    }

    /// Whether the installed files are the ones that this release would write.
    pub fn is_current(&self) -> bool {
        self.outdated(&self.program().unwrap_or_default()).next().is_none()
    }

    /// Removes the files, and the folders that this leaves empty. Says whether there were any.
    pub fn remove(&self) -> Result<bool> {
        if !self.is_installed() {
            return Ok(false);
        }
        for (name, _) in self.files.iter().rev() {
            let path = self.folder.join(name);
            if path.symlink_metadata().is_ok() {
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
            _ = path.ancestors().skip(1).take_while(|folder| *folder != self.home).try_for_each(fs::remove_dir);
        }
        Ok(true)
    }
}
