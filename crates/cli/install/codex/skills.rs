//! `$advise`, `$handoff` and `$pickup`. They live in Codex's own folder, since other agents read `~/.agents/skills`
//! and would list them to the model. A skill of the person's own keeps its name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::home;
use crate::{
    files,
    hosts::in_and_above,
    install::Job,
    paths::Paths,
    setup::{self, Bundle, embedded},
};

const POLICY: (&str, &str) = ("agents/openai.yaml", embedded!("codex/openai.yaml"));
const SKILLS: [(&str, &[(&str, &str)]); 3] = [
    ("advise", &[("SKILL.md", embedded!("codex/advise/SKILL.md")), POLICY]),
    ("handoff", &[("SKILL.md", embedded!("codex/handoff/SKILL.md")), POLICY]),
    ("pickup", &[("SKILL.md", embedded!("codex/pickup/SKILL.md")), POLICY]),
];

pub fn bundles(paths: &Paths) -> [(&'static str, Bundle); 3] {
    SKILLS.map(|(name, files)| {
        let folder = home(paths).join(format!("skills/rewarm-{name}"));
        (name, Bundle { kind: "skill", home: home(paths), folder, files })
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

pub fn install(job: &mut Job) -> Result<()> {
    for (name, bundle) in bundles(job.paths) {
        if is_taken(job.paths, None, name) {
            // If two skills share a name, Codex runs neither.
            bundle.remove()?;
            job.say(format!("your own ${name} is kept; rewarm's is $rewarm:{name}"));
        } else {
            job.write(&bundle, "")?;
        }
    }
    Ok(())
}

pub fn are_current(paths: &Paths) -> bool {
    bundles(paths).iter().all(|(name, bundle)| bundle.is_current() || is_taken(paths, None, name))
}
