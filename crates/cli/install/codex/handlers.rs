//! rewarm's handlers in Codex. Codex ties its trust to a handler's text and place, so rewarm's come after the person's
//! own, are mended where they stand, and change only when they must.

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    config,
    hooks_file::{ARGUMENTS, Handler, HooksFile},
};
use crate::{
    files,
    install::{Checkup, Job},
    paths::Paths,
    setup::{self, Settings},
};

const EVENTS: [&str; 5] = ["UserPromptSubmit", "SessionStart", "Stop", "PreCompact", "SessionEnd"];
/// The events at which rewarm puts text before the model.
const CONTEXT_EVENTS: [&str; 2] = ["UserPromptSubmit", "SessionStart"];
/// The field that says past how many tokens Codex cuts the middle out of that text. With 0 it cuts nothing.
const LIMIT: &str = "additionalContextLimit";
const DEFAULT_LIMIT: usize = 2_500;
/// The limit in handlers that rewarm 0.1.0 wrote.
const CONTEXT_LIMIT: usize = 8_000;
const BYTES_PER_TOKEN: usize = 4;
/// In seconds. Codex allows no more at the end of a session.
const TIMEOUT: usize = 3;

/// The most text that the installed handlers pass whole, or `None` if they pass any amount.
pub fn context_bytes(paths: &Paths) -> Option<usize> {
    bytes_passed(HooksFile::both(paths).into_iter().flat_map(|file| file.handlers(paths).unwrap_or_default()))
}

fn bytes_passed(handlers: impl Iterator<Item = Handler>) -> Option<usize> {
    let limits: Vec<_> = handlers
        .filter(|handler| handler.names_rewarm() && CONTEXT_EVENTS.contains(&&*handler.event))
        .map(|handler| handler.fields[LIMIT].as_u64().map_or(DEFAULT_LIMIT, |tokens| tokens as usize))
        .collect();
    // With none in these files, the hook was set up by hand somewhere else, and its limit cannot be known.
    let tokens = if limits.is_empty() { CONTEXT_LIMIT } else { limits.into_iter().filter(|&it| it > 0).min()? };
    Some(tokens.saturating_mul(BYTES_PER_TOKEN))
}

/// Leaves one handler of rewarm's for each event. One that is missing gets `command`.
fn mend_handlers(paths: &Paths, settings: &mut Settings, program: &str, command: &str) -> Result<()> {
    for event in EVENTS {
        let mut own = Handler::all_in(paths, &settings.value);
        own.retain(|handler| handler.is_own() && handler.event == event);
        let takes_context = CONTEXT_EVENTS.contains(&event);
        let Some((first @ Handler { own: Some(old), .. }, copies)) = own.split_first() else {
            let mut handler = json!({"type": "command", "command": command, "timeout": TIMEOUT});
            if takes_context {
                handler[LIMIT] = json!(0);
            }
            settings.push(&format!("/hooks/{event}"), json!({"hooks": [handler]}))?;
            continue;
        };
        copies.iter().rev().try_for_each(|copy| copy.remove(settings))?;
        first.set(settings, "command", old.running(program)?.into())?;
        // Any other limit is the person's choice.
        if takes_context && [Value::Null, CONTEXT_LIMIT.into()].contains(&first.fields[LIMIT]) {
            first.set(settings, LIMIT, json!(0))?;
        }
    }
    Ok(())
}

/// Copies rewarm's handlers from the other file as the person left them, for the events that have none here.
fn bring_over(paths: &Paths, settings: &mut Settings, from: &[Handler]) -> Result<()> {
    let here = Handler::all_in(paths, &settings.value);
    let is_missing = |moved: &&Handler| !here.iter().any(|it| it.is_own() && it.event == moved.event);
    for moved in from.iter().filter(|handler| handler.is_own()).filter(is_missing) {
        settings.push(&format!("/hooks/{}", moved.event), moved.as_group())?;
    }
    Ok(())
}

fn take_back(job: &mut Job, file: &HooksFile) -> Result<()> {
    let paths = job.paths;
    let before = file.handlers(paths).unwrap_or_default();
    job.take_back("the hooks", &file.path, file.syntax, |settings| {
        let handlers = Handler::all_in(paths, &settings.value);
        handlers.iter().rev().filter(|handler| handler.is_own()).try_for_each(|own| own.remove(settings))
    })?;
    let after = file.handlers(paths).unwrap_or_default();
    if before.iter().filter(|handler| !handler.is_own()).zip(&after).any(|(old, new)| old.place != new.place) {
        job.say("hooks of your own have moved up in their lists, so Codex skips them until you trust them again");
    }
    Ok(())
}

/// Codex warns at each start if both files have hooks, so rewarm's go where the person's are.
fn belong_in_toml([json, toml]: &[HooksFile; 2], [in_json, in_toml]: &[Vec<Handler>; 2]) -> bool {
    let has = |handlers: &[Handler], own: bool| handlers.iter().any(|handler| handler.is_own() == own);
    if files::is_read_only(&toml.path) {
        has(in_toml, true)
    } else if files::is_read_only(&json.path) && has(in_json, true) {
        false
    } else if has(in_toml, false) != has(in_json, false) {
        has(in_toml, false)
    } else {
        has(in_toml, true) && !has(in_json, true)
    }
}

pub fn install(job: &mut Job, program: &str) -> Result<()> {
    let (paths, files) = (job.paths, HooksFile::both(job.paths));
    let handlers = [files[0].handlers(paths)?, files[1].handlers(paths)?];
    let (chosen, other) = if belong_in_toml(&files, &handlers) { (1, 0) } else { (0, 1) };
    let old = handlers.iter().flatten().find_map(|handler| handler.own.as_ref());
    let command = old.map_or_else(|| setup::shell_command(program, ARGUMENTS), |old| old.running(program))?;
    let HooksFile { path, syntax } = &files[chosen];
    job.edit("hooks set", path, *syntax, |settings| {
        bring_over(paths, settings, &handlers[other])?;
        mend_handlers(paths, settings, program, &command)
    })?;
    if handlers[other].iter().any(Handler::is_own) {
        take_back(job, &files[other])?;
    }
    if !handlers[other].iter().all(Handler::is_own) {
        job.say(format!("{} has hooks too, and Codex warns when both files do", paths.show(&files[other].path)));
    }
    if handlers.iter().flatten().any(|handler| handler.names_rewarm() && !handler.is_own()) {
        job.say("a hook of your own runs rewarm as well; it is kept, so rewarm runs twice at that event");
    }
    Ok(())
}

pub fn uninstall(job: &mut Job) -> Result<()> {
    HooksFile::both(job.paths).map(|file| take_back(job, &file)).into_iter().collect()
}

pub fn checkup(paths: &Paths) -> Checkup {
    let (files, mut checkup) = (HooksFile::both(paths), Checkup::default());
    let handlers = files.each_ref().map(|file| {
        file.handlers(paths).inspect_err(|error| checkup.problems.push(format!("{error:#}"))).unwrap_or_default()
    });
    let right_file = &files[usize::from(belong_in_toml(&files, &handlers))];
    for (file, handlers) in files.iter().zip(&handlers) {
        let Some(own) = handlers.iter().find_map(|handler| handler.own.as_ref()) else { continue };
        let (program, shown) = (own.program.to_string_lossy(), paths.show(&file.path));
        checkup.outdated |= Settings::read(&file.path, file.syntax).is_ok_and(|mut settings| {
            let before = settings.value.clone();
            mend_handlers(paths, &mut settings, &program, "").is_ok() && settings.value != before
        });
        if file.is_refused() {
            let why = "it takes no comments and no byte order mark there, so remove them";
            checkup.problems.push(format!("Codex runs no hook in {shown}: {why}"));
        }
        if file.path != right_file.path {
            let right = paths.show(&right_file.path);
            checkup.problems.push(format!("the hooks in {shown} belong in {right}; run `rewarm install codex`"));
        }
        (checkup.connection, checkup.program) = (Some(format!("hooks in {shown}")), Some(program.into_owned()));
    }
    let switch = config(paths).and_then(|config| config.get("features")?.get("hooks")?.as_bool());
    if checkup.connection.is_some() && switch == Some(false) {
        checkup.problems.push("hooks = false is set under [features] in its config.toml, so no hook runs".into());
    }
    checkup
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_installed_limit_counts() {
        let paths = Paths::find().unwrap();
        let passed = |limits: [Value; 2]| {
            let [start, prompt] = limits.map(|it| json!([{"hooks": [{"command": "/x/rewarm hook codex", LIMIT: it}]}]));
            let hooks = json!({"hooks": {"SessionStart": start, "UserPromptSubmit": prompt}});
            bytes_passed(Handler::all_in(&paths, &hooks).into_iter())
        };
        assert_eq!(passed([json!(0), json!(0)]), None);
        assert_eq!(passed([json!(0), json!(8_000)]), Some(32_000));
        assert_eq!(passed([json!(8_000), Value::Null]), Some(10_000));
        assert_eq!(bytes_passed(std::iter::empty()), Some(32_000));
    }
}
