//! A set of embedded files that is written into a harness's folder, and taken out again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::files;

pub struct Bundle {
    pub folder: PathBuf,
    /// Each file's path in `folder` and its text. The first one tells whose they are, by holding `MARK`.
    pub files: &'static [(&'static str, &'static str)],
    /// The JSON string that stands for the binary's path in those texts.
    pub placeholder: &'static str,
}

pub const MARK: &str = "Installed by rewarm";

impl Bundle {
    pub fn is_installed(&self) -> bool {
        files::text_file(&self.folder.join(self.files[0].0))
            .is_ok_and(|text| text.is_some_and(|text| text.contains(MARK)))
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

    pub fn write(&self, program: &str) -> Result<()> {
        self.check()?;
        let program = serde_json::to_string(program)?;
        for (name, text) in self.files {
            let (path, text) = (self.folder.join(name), text.replace(self.placeholder, &program));
            // A harness reloads a plugin whose files change.
            if files::text_file(&path).ok().flatten().as_ref() != Some(&text) {
                files::replace(&path, text.as_bytes(), |_| Ok(()))?;
            }
        }
        Ok(())
    }

    /// The binary that the installed files call.
    pub fn program(&self) -> Option<String> {
        let (name, template) = self.files.iter().find(|(_, text)| text.contains(self.placeholder))?;
        let lead = template.split(self.placeholder).next()?.lines().last()?.trim_start();
        let installed = files::text_file(&self.folder.join(name)).ok()??;
        let mut strings =
            installed.split(lead).skip(1).map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next());
        strings.find_map(|string| string?.ok().filter(|path: &String| Path::new(path).is_absolute()))
    }

    /// Whether the installed files are the ones that this release would write.
    pub fn is_current(&self) -> bool {
        let program = serde_json::json!(self.program().unwrap_or_default()).to_string();
        self.files.iter().all(|(name, text)| {
            files::text_file(&self.folder.join(name)).ok().flatten() == Some(text.replace(self.placeholder, &program))
        })
    }

    /// Removes the files, and the folders below `top` that this leaves empty. Says whether there were any.
    pub fn remove(&self, top: &Path) -> Result<bool> {
        if !self.is_installed() {
            return Ok(false);
        }
        for (name, _) in self.files.iter().rev() {
            let path = self.folder.join(name);
            if path.exists() {
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
            let mut above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top) && *folder != top);
            _ = above.try_for_each(fs::remove_dir);
        }
        Ok(true)
    }
}
