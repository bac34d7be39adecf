//! `$advise`, `$handoff` and `$pickup`. They live in Codex's own folder, since other agents read `~/.agents/skills`
//! and would list them to the model. A skill of the person's own keeps its name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::home;
use crate::{
    adapters::in_and_above,
    app::App,
    hook::{bridge, slash::Slash},
    paths::Paths,
    setup::{self, Bundle, embedded},
    typed,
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
        (name, Bundle { folder, files, placeholder: bridge::PLACEHOLDER })
    })
}

/// Whether a skill that is not rewarm's has this name, for the person or in `project`.
fn is_taken(paths: &Paths, project: Option<&Path>, name: &str) -> bool {
    let mut roots: Vec<PathBuf> = vec![home(paths).join("skills"), paths.home.join(".agents/skills")];
    roots.extend(project.into_iter().flat_map(|folder| in_and_above(folder, &[".agents/skills", ".codex/skills"])));
    let mut skills = roots.iter().flat_map(fs::read_dir).flatten().flatten();
    skills.any(|skill| {
        let Ok(Some(text)) = typed::text_file(&skill.path().join("SKILL.md")) else { return false };
        let named =
            text.lines().find_map(|line| line.strip_prefix("name:")).map(|it| it.trim().trim_matches(['"', '\'']));
        named.map_or(skill.file_name() == name, |named| named == name) && !text.contains(setup::MARK)
    })
}

/// The command that a prompt starts with, and the words after it. `$rewarm:advise` is always rewarm's.
pub fn command<'a>(paths: &Paths, project: &Path, prompt: &'a str) -> Option<(Slash, &'a str)> {
    let prompt = prompt.trim().strip_prefix('$')?;
    let (name, words) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let command = match name.strip_prefix("rewarm:") {
        Some(name) => Slash::named(name),
        None => Slash::named(name).filter(|_| !is_taken(paths, Some(project), name)),
    };
    Some((command?, words))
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
    let removed = bundles(&app.paths).map(|(_, bundle)| setup::remove(app, &bundle, &home(&app.paths)));
    Ok(removed.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

pub fn are_current(paths: &Paths) -> bool {
    bundles(paths).iter().all(|(name, bundle)| bundle.is_current() || is_taken(paths, None, name))
}
