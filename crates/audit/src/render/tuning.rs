//! What `tune` found, for the terminal.

use rewarm_economics::Params;

use super::{
    details::section,
    sections::{gaps, savings},
    summary::{items, joined},
};
use crate::{
    AutoCompact, Fit, Recommendation, Tuning,
    stats::share,
    trials::WORTH_A_CHANGE,
    words::{Table, count, model_name, paragraph, rough_percent},
};

const ABOUT_POLICIES: &str = "`expected-cost` is rewarm's own advice, and `rule-of-thumb` compacts any large context \
    after a break. A hold stops a prompt to ask. A phase boundary is a commit, an accepted plan or a finished task list.";

/// `present` are the parameters that the advice has now.
pub fn tuning(tuning: &Tuning, present: &Params) -> String {
    let (history, trials) = (&tuning.history, &tuning.trials);
    let choices = savings::choices(tuning.currency, history.bill, &[], trials);
    let mut parts = vec![paragraph("", &scope(tuning)), what_to_do(tuning, present)];
    parts.push(section("What each setting would have saved", &choices, savings::ABOUT_CHOICES));
    if history.enough {
        parts.extend(trials.auto_compact.iter().map(auto_compact));
        if trials.auto_compact.is_empty() {
            let needed = history.sessions_needed;
            parts.push(format!("No auto-compact setting yet: it takes {needed} sessions of one harness.\n"));
        }
        parts.push(section("What following advice would have saved", &policies(tuning), ABOUT_POLICIES));
        parts.push(tuning.advice.map_or("Too few prompts to fit the advice.\n".to_owned(), |fit| advice(fit, present)));
    }
    parts.extend(gaps::with_paths(&tuning.unpriced, &tuning.problems).iter().map(|line| paragraph("", line)));
    joined(parts)
}

fn scope(Tuning { history, currency, .. }: &Tuning) -> String {
    if history.enough {
        let (sessions, bill) = (count(history.all_sessions, "session"), currency.spell(history.bill));
        return format!("Replayed your {sessions}, which cost {bill}. Every saving below is modelled on all of them.");
    }
    format!(
        "Too little history: tuning needs {} priced sessions that passed {} tokens, and found {}. Nothing was changed. \
         `rewarm curve` gives a projection meanwhile.",
        history.sessions_needed, history.floor, history.sessions
    )
}

fn what_to_do(tuning: &Tuning, present: &Params) -> String {
    let caveat = |fit: Fit| match fit.reasoning_multiplier == present.reasoning_multiplier {
        true => "",
        false => " Its `reasoning_multiplier` also changes every saving that is modelled from then on.",
    };
    // A fit may win by its fewer resets alone, and cost more.
    let saves = |fit: &Fit| fit.recommended && fit.saved >= tuning.history.bill * WORTH_A_CHANGE;
    let fitted = tuning.advice.filter(|fit| saves(fit) && !tuning.applied).map(|fit| Recommendation {
        kind: "fit",
        action: "Run `rewarm tune --apply`".to_owned(),
        explanation: "It fits rewarm's advice to how you work. The saving is beyond that of the advice as set."
            .to_owned()
            + caveat(fit),
        saved: fit.saved,
        modelled: true,
    });
    let all = tuning.recommendations.iter().chain(&fitted);
    let all: Vec<_> = all.map(|it| savings::recommendation(tuning.currency, tuning.history.bill, it)).collect();
    match (all.is_empty(), tuning.history.enough) {
        (false, _) => format!("What to do now. Each saving is that of one change alone.\n{}", items(&all)),
        (true, true) => "What to do now: nothing. No other setting would have saved 1% more.\n".to_owned(),
        (true, false) => String::new(),
    }
}

fn auto_compact(found: &AutoCompact) -> String {
    let AutoCompact { harness, best, .. } = found;
    let model = model_name(&found.model);
    let now = found
        .now
        .map(|now| format!(" On {model}, which you used last, it is set to compact at {now}."))
        .unwrap_or_default();
    let verdict = if found.recommended { "" } else { " Keep that as it is: a change would gain too little." };
    let mut text = paragraph(
        "",
        &format!(
            "{harness}: {best} did best on your older sessions, and was checked on the newest third.{now}{verdict}"
        ),
    );
    // A command has been given with its recommendation.
    if found.recommended && found.command().is_none() {
        text.extend(found.setting.iter().map(|setting| format!("  → {setting}\n")));
        text.extend(found.remark.iter().map(|remark| paragraph("    ", remark)));
    }
    text
}

fn policies(tuning: &Tuning) -> Table {
    let mut table = Table::new(&["policy", "saves", "share", "resets in all"]);
    for trial in &tuning.policies {
        let (saved, resets) = (trial.gain.saved, trial.gain.resets.to_string());
        table.row(
            trial.tried,
            [tuning.currency.figure(saved), rough_percent(share(saved, tuning.history.bill)), resets],
        );
    }
    table
}

fn advice(fit: Fit, present: &Params) -> String {
    let mut table = Table::new(&["", "requests ahead", "tokens each adds", "and writes", "× as much at 200k"]);
    let Fit { horizon, growth, output, reasoning_multiplier, .. } = fit;
    let fitted = Params { horizon, growth, output, reasoning_multiplier, ..*present };
    for (name, it) in [("as set", present), ("fitted", &fitted)] {
        let (growth, output) = (it.growth.to_string(), it.output.to_string());
        table.row(name, [it.horizon.to_string(), growth, output, it.reasoning_multiplier.to_string()]);
    }
    let verdict = match fit.recommended {
        true => {
            "On the newest third of your sessions the fitted ones do better, with the bother of each reset counted."
        }
        false => "Keep them as set: on the newest third of your sessions the fitted ones do no better.",
    };
    section("What rewarm's advice assumes", &table, verdict)
}
