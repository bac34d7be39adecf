//! `$advise`, `$handoff` and `$pickup`. They live in Codex's own folder, since other agents read `~/.agents/skills`
//! and would list them to the model. A skill of the person's own keeps its name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::home;
use crate::{
    app::App,
    files,
    hosts::in_and_above,
    paths::Paths,
    setup::{self, Bundle, embedded},
};

const POLICY: (&str, &str) = ("agents/openai.yaml", embedded!("codex/openai.yaml"));
const SKILLS: [(&str, &[(&str, &str)]); 3] = [
    ("advise", &[("SKILL.md", embedded!("codex/advise/SKILL.md")), POLICY]),
    ("handoff", &[("SKILL.md", embedded!("codex/handoff/SKILL.md")), POLICY]),
    ("pickup", &[("SKILL.md", embedded!("codex/pickup/SKILL.md")), POLICY]),
];

fn bundles(paths: &Paths) -> [(&'static str, Bundle); 3] {
    SKILLS.map(|(name, files)| {
        let folder = home(paths).join(format!("skills/rewarm-{name}"));
        (name, Bundle { folder, files, placeholder: setup::PLACEHOLDER })
    })
}

/// Whether a skill that is not rewarm's has this name, for the person or in `project`.
pub fn is_taken(paths: &Paths, project: Option<&Path>, name: &str) -> bool {
    let mut roots: Vec<PathBuf> = vec![home(paths).join("skills"), paths.home.join(".agents/skills")];
    roots.extend(project.into_iter().flat_map(|folder| in_and_above(folder, &[".agents/skills", ".codex/skills"])));
    let mut skills = roots.iter().flat_map(fs::read_dir).flatten().flatten();
    skills.any(|skill| {
        let Ok(Some(text)) = files::text_file(&skill.path().join("SKILL.md")) else { return false };
        let named =
            text.lines().find_map(|line| line.strip_prefix("name:")).map(|it| it.trim().trim_matches(['"', '\'']));
        named.map_or(skill.file_name() == name, |named| named == name) && !text.contains(setup::MARK)
    })
}

pub fn install(app: &App) -> Result<Vec<String>> {
    let (mut done, mut written) = (Vec::new(), Vec::new());
    for (name, bundle) in bundles(&app.paths) {
        if is_taken(&app.paths, None, name) {
            // Codex takes a name that two skills share for neither.
            bundle.remove(&home(&app.paths))?;
            done.push(format!("your own ${name} is kept; rewarm's is $rewarm:{name}"));
        } else {
            bundle.write("")?;
            written.push(format!("${name}"));
        }
    }
    if !written.is_empty() {
        let folder = app.paths.show(&home(&app.paths).join("skills"));
        done.insert(0, format!("{} written to {folder}", written.join(", ")));
    }
    Ok(done)
}

pub fn uninstall(app: &App) -> Result<Vec<String>> {
    let removed = bundles(&app.paths).map(|(_, bundle)| setup::remove(&app.paths, &bundle, &home(&app.paths)));
    Ok(removed.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

pub fn are_current(paths: &Paths) -> bool {
    bundles(paths).iter().all(|(name, bundle)| bundle.is_current() || is_taken(paths, None, name))
}
