//! Names for projects that can be shown to a colleague: no home folder, and no user name.
//!
//! This works on the text of paths, since a log may come from another kind of system.

use foldhash::HashMap;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The project that a work tree belongs to, where the work tree is kept inside it.
pub(crate) fn without_worktree(folder: &str) -> &str {
    let marks = ["/.claude/worktrees/", "/.worktrees/", r"\.claude\worktrees\", r"\.worktrees\"];
    marks.iter().find_map(|mark| folder.split_once(mark)).map_or(folder, |(project, _)| project)
}

/// A different name for each folder: its own, with its parent's or a number where that is needed.
pub(super) fn names(folders: &[&str], home: Option<&str>, with_parents: bool) -> Vec<String> {
    let steps: Vec<Vec<String>> = folders.iter().map(|folder| safe_steps(folder, home)).collect();
    let mut namesakes: HashMap<_, usize> = HashMap::default();
    steps.iter().for_each(|steps| *namesakes.entry(steps.last()).or_default() += 1);
    let mut given: HashMap<String, usize> = HashMap::default();
    let name = |steps: &Vec<String>| {
        let is_number = steps.last().is_some_and(|last| last.parse::<u32>().is_ok());
        let shown = if with_parents && (is_number || namesakes[&steps.last()] > 1) { 2 } else { 1 };
        let name = steps[steps.len().saturating_sub(shown)..].join("/");
        let times = given.entry(name.clone()).or_default();
        *times += 1;
        if *times > 1 { format!("{name} ({times})") } else { name }
    };
    steps.iter().map(name).collect()
}

/// The steps of the path below a home folder. Elsewhere any but the last could be a person's name.
fn safe_steps(folder: &str, home: Option<&str>) -> Vec<String> {
    let steps: Vec<&str> = folder.split(SEPARATORS).filter(|step| !step.is_empty()).collect();
    let user = home.and_then(|home| home.split(SEPARATORS).rfind(|step| !step.is_empty()));
    let is_home = |&place: &usize| match place.checked_sub(1).map(|above| steps[above]) {
        _ if user == Some(steps[place]) => true,
        Some(above) => above == "home" || above.eq_ignore_ascii_case("users"),
        None => steps[place] == "root",
    };
    let (shown, owner) = match ((0..steps.len()).find(is_home), steps.len()) {
        (_, 0) => return vec!["no project".to_owned()],
        (Some(home), all) if home + 1 == all => return vec!["home folder".to_owned()],
        (Some(home), _) => (&steps[home + 1..], Some(steps[home])),
        (None, all) => (&steps[all - 1..], user),
    };
    let safe = |step: &&str| [owner, user].iter().flatten().fold(without_path(step, owner).to_owned(), without_name);
    shown.iter().map(safe).map(without_address).collect()
}

/// Only a whole word is the name: `ann` is in `Ann-forks`, and not in `planner`.
fn without_name(mut step: String, name: &&str) -> String {
    let (lower, name) = (step.to_ascii_lowercase(), name.to_ascii_lowercase());
    for (at, _) in lower.rmatch_indices(&name) {
        let end = at + name.len();
        if !lower[..at].ends_with(char::is_alphabetic) && !lower[end..].starts_with(char::is_alphabetic) {
            step.replace_range(at..end, "…");
        }
    }
    step
}

/// A cloud drive's folder is named after its account, as in `GoogleDrive-ann@example.com`.
fn without_address(step: String) -> String {
    let is_address = |(_, domain): (&str, &str)| domain.starts_with(char::is_alphabetic) && domain.contains('.');
    if step.split_once('@').is_some_and(is_address) { "…".to_owned() } else { step }
}

/// Claude Code names folders of its own after whole paths, as in `-Users-ann-shop`.
fn without_path<'a>(step: &'a str, user: Option<&str>) -> &'a str {
    let slug = format!("-{}", user.unwrap_or("/").replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    match step.split_once(&slug).filter(|_| step.starts_with('-') || step.contains("--Users")) {
        Some((_, rest)) if rest.len() > 1 => &rest[rest.ceil_char_boundary(1)..],
        Some(_) => "…",
        None => step,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_shows_a_user() {
        let named = [
            ("/home/mrivera/clients/shop", "clients/shop"),
            (r"C:\Users\mrivera\old\shop", "old/shop"),
            ("/Users/mrivera/shop", "shop"),
            ("/srv/mrivera/shop", "shop (2)"),
            ("/mnt/c/Users/mrivera/", "home folder"),
            ("/net/people/zoe", "home folder (2)"),
            ("/home/mrivera/code/mrivera/blog", "blog"),
            (r"c:\users\frank", "home folder (3)"),
            ("/tmp/claude/-net-people-zoe-wiki", "wiki"),
            ("", "no project"),
            ("/Users/mrivera/MRivera-forks/7", "…-forks/7"),
            ("/Users/mrivera/GoogleDrive-maria@example.com/8", "…/8"),
            ("/home/ann/ann.github.io", "….github.io"),
            ("/home/ann/planner", "planner"),
        ];
        assert_eq!(names(&named.map(|it| it.0), Some("/net/people/zoe"), true), named.map(|it| it.1));
    }
}
