//! `/advise`, `/handoff` and `/pickup`. Each is answered here, so none sends a request.

use anyhow::{Context, Result};
use rewarm_economics::Way;
use serde::Deserialize;

use super::{Visit, carry};
use crate::{
    briefing::Briefing,
    files, locate,
    pickup::{self, Choice},
    show::{clipped, printable, wrapped},
    store::{briefs, terminals::Pickup},
    survey::Survey,
};

const MOST_RULES_NAMED: usize = 5;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Slash {
    Advise,
    Handoff,
    Pickup,
}

impl Slash {
    pub fn named(name: &str) -> Option<Slash> {
        Slash::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }

    /// An error is an answer too: left unanswered, the command would go to the model.
    pub fn answer(self, visit: &Visit, words: &str) -> String {
        let answer = match self {
            Slash::Advise => advise(visit),
            Slash::Handoff => handoff(visit, words),
            Slash::Pickup => pick_up(visit, words),
        };
        answer.unwrap_or_else(|error| wrapped(&format!("rewarm: {}", rewarm_handoff::redact(&format!("{error:#}")))))
    }
}

fn advise(visit: &Visit) -> Result<String> {
    let (mut survey, opening) = match visit.survey()?.filter(|survey| !survey.last_request().is_empty()) {
        Some(survey) => (survey, String::new()),
        None => {
            let last =
                locate::newest_in(visit.app, Some(visit.log.harness), &visit.folder, |it| it.id != visit.session);
            let survey = Survey::take(&last.context("this session is empty, and this folder has no earlier one")?)?;
            let opening = format!(
                "This session is empty, so this is about the last one in this folder ({}). The keys apply once you \
                 resume it; {}pickup hands it off to this one.",
                clipped(&survey.session.id, 40),
                visit.adapter().sigil(),
            );
            (survey, wrapped(&opening) + "\n\n")
        }
    };
    let advice = survey.advise(&visit.advisor()?, visit.app.now)?;
    Ok(opening + &visit.shown(&advice)?.report(&survey.snapshot, &|way| visit.adapter().keys(way)))
}

fn handoff(visit: &Visit, focus: &str) -> Result<String> {
    visit.glance()?.context("this session has nothing to hand off yet")?;
    let Briefing { brief, origin, session } = Briefing::asked(&visit.log, Some(focus))?;
    let path = briefs::save_asked(&visit.app.paths, &origin, &brief.text)?;
    carry::arm(visit, path.clone(), &session)?;

    let clear = visit.adapter().keys(Way::Fresh).unwrap_or_default();
    let mut answer = wrapped(&format!(
        "Brief written, at no cost in tokens:\n{}\nNow {clear} starts a new session with it. You can edit it first.",
        visit.app.paths.show(&path)
    ));
    let files = crate::hosts::of(visit.log.harness).instruction_files(&visit.app.paths, &visit.folder);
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

fn pick_up(visit: &Visit, words: &str) -> Result<String> {
    let Choice { taken, others } = pickup::choose(visit.app, &visit.folder, &visit.session, words)?;
    visit.in_terminal(|waiting| waiting.for_prompt = Some(Pickup { at: visit.app.now, brief: taken.path.clone() }))?;
    let mut answer = format!(
        "Your next prompt takes this brief along:\n{}\n{}",
        pickup::describe(visit.app, &taken),
        visit.app.paths.show(&taken.path)
    );
    if !others.is_empty() {
        answer += &format!("\n\nThese fit too; {}pickup WORDS takes one instead:", visit.adapter().sigil());
        answer.extend(others.iter().map(|other| format!("\n{}", printable(&pickup::describe(visit.app, other)))));
    }
    Ok(answer)
}
