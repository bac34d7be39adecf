//! `/advise`, `/handoff` and `/pickup`. Each is answered here, so none sends a request.

use anyhow::{Context, Result, anyhow};
use rewarm_session::estimate;

use super::{
    context::HookContext,
    own_compaction, pending_brief,
    pickup::{self, Choice},
    protocol::{Command, Effect},
};
use crate::{
    briefing::Briefing,
    files, locate,
    show::{clipped, printable, wrapped},
    store::{briefs, terminals::Pickup},
    tail::SessionTail,
};

const MOST_RULES_NAMED: usize = 5;

/// An error is an answer too: left unanswered, the command would go to the model.
pub fn answer(context: &HookContext, command: Command, words: &str) -> Effect {
    let shown = |text| Effect::Answer { text };
    let effect = match command {
        Command::Advise => advise(context).map(shown),
        Command::Handoff => handoff(context, words).map(shown),
        Command::Pickup => pick_up(context, words).map(shown),
        Command::Compact if context.can.compacts => {
            own_compaction::asked(context).map(|summary| Effect::Compact { summary: Some(summary) })
        }
        Command::Compact => Err(anyhow!("this harness cannot compact with the brief; {}", context.can.keys.handoff)),
    };
    effect.unwrap_or_else(|error| shown(wrapped(&format!("rewarm: {}", rewarm_handoff::redact(&format!("{error:#}"))))))
}

fn advise(context: &HookContext) -> Result<String> {
    let (mut tail, opening) = match context.tail()?.filter(|tail| !tail.session.last_request().is_empty()) {
        Some(tail) => (tail, String::new()),
        None => {
            let last = locate::newest_in(context.app, Some(context.log.harness), &context.start_folder(), |it| {
                it.id != context.session
            });
            let last = last.context("this session is empty, and this folder has no earlier one")?;
            let tail = SessionTail::read(context.app, &last, &Default::default())?;
            let opening = format!(
                "This session is empty, so this is about the last one in this folder ({}). The keys apply once you \
                 resume it; {}pickup hands it off to this one.",
                clipped(&tail.session.id, 40),
                context.can.sigil,
            );
            (tail, wrapped(&opening) + "\n\n")
        }
    };
    let advice = tail.advise(&context.app.config()?.advisor, context.app.now)?;
    Ok(opening + &context.wording_on_plan(&advice, &tail)?.report(&tail.snapshot, &context.can.keys))
}

fn handoff(context: &HookContext, focus: &str) -> Result<String> {
    context.glance()?.context("this session has nothing to hand off yet")?;
    let Briefing { brief, origin, session } =
        Briefing::write(context.app, &context.log, Some(focus))?.unless_empty()?;
    let path = briefs::save_asked(&context.app.paths, &origin, &brief.text)?;
    pending_brief::arm(context, &context.lock()?, path.clone(), &session)?;

    let model = session.requests().next_back().map_or("", |(_, request)| &request.model);
    let clear = context.can.keys.fresh;
    let mut answer = wrapped(&format!(
        "Brief written, at no cost in tokens. It has {} characters, or about {} tokens:\n{}\nNow {clear} starts a new session with it. You can edit it first.",
        brief.text.chars().count(),
        estimate(brief.text.len(), model),
        context.app.paths.show(&path)
    ));
    let files = crate::hosts::of(context.log.harness).instruction_files(&context.app.paths, &context.start_folder());
    let instructions: String = files.iter().filter_map(|file| files::text_file(file).ok().flatten()).collect();
    let missing = rewarm_handoff::missing_rules(&brief.rules, &instructions);
    if let Some(name) = files.first().and_then(|file| file.file_name()).filter(|_| !missing.is_empty()) {
        answer += &format!("\n\nRules that {} lacks, and would keep for every session:", name.display());
        answer.extend(missing.iter().take(MOST_RULES_NAMED).map(|rule| format!("\n- {}", clipped(rule, 200))));
        if missing.len() > MOST_RULES_NAMED {
            answer += &format!("\n- and {} more, in the brief", missing.len() - MOST_RULES_NAMED);
        }
    }
    Ok(answer)
}

fn pick_up(context: &HookContext, words: &str) -> Result<String> {
    let Choice { taken, elsewhere, others } =
        pickup::choose(context.app, &context.start_folder(), &context.session, words)?;
    context.lock()?.terminal(context.terminal(), |state| {
        state.for_prompt = Some(Pickup { at: context.app.now, brief: taken.path.clone() })
    })?;
    if let Some(origin) = taken.origin.as_ref().filter(|_| context.terminal.is_none()) {
        context.lock()?.terminal(&origin.session, |state| state.for_clear = None)?;
    }
    let mut answer = format!(
        "Your next prompt takes this brief along:\n{}\n{}",
        pickup::describe(context.app, &taken),
        context.app.paths.show(&taken.path)
    );
    answer
        .extend(elsewhere.map(|project| format!("\nIt is from another project: {}", context.app.paths.show(&project))));
    if !others.is_empty() {
        answer += &format!("\n\nThese fit too; {}pickup WORDS takes one instead:", context.can.sigil);
        answer.extend(others.iter().map(|other| format!("\n{}", printable(&pickup::describe(context.app, other)))));
    }
    Ok(answer)
}
