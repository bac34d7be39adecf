//! What `tune` found, for the terminal.

use std::time::Duration;

use rewarm_economics::{Params, spoken};

use super::{
    sections,
    words::{Table, count, paragraph, percent, saves},
};
use crate::{AutoCompact, Currency, Fit, Gain, Tiers, Tuning};

/// `present` are the parameters that the advice has now.
pub fn tuning(tuning: &Tuning, present: &Params) -> String {
    let (history, currency) = (&tuning.history, tuning.currency);
    let mut parts = Vec::new();
    if history.enough {
        parts.push(paragraph(
            "",
            &format!(
                "Replayed your {} that passed {} ({}). Settings are chosen on the older ones and measured on the \
                 newest {}. All savings are modelled, and price no loss of detail.",
                count(history.sessions, "session"),
                history.floor,
                currency.spell(history.cost),
                history.held_out
            ),
        ));
        parts.extend(tuning.auto_compact.iter().map(|found| auto_compact(found, currency)));
        if tuning.auto_compact.is_empty() {
            let needed = history.sessions_needed;
            parts.push(paragraph(
                "",
                &format!("No auto-compact setting yet: it takes {needed} sessions of one harness."),
            ));
        }
        parts.extend(tuning.tiers.map(|found| tiers(found, currency)));
        let mut table = Table::new(&["", "saved", "share", "resets"]);
        for trial in &tuning.policies {
            let Gain { saved, saved_share, resets, .. } = trial.gain;
            table.row(trial.tried, [currency.figure(saved), percent(Some(saved_share)), resets.to_string()]);
        }
        parts.push(format!("Policies, over all these sessions\n{}", table.text()));
        parts.push(
            tuning
                .advice
                .map_or("Too few prompts to fit the advice.\n".to_owned(), |fit| advice(fit, present, currency)),
        );
    } else {
        parts.push(paragraph(
            "",
            &format!(
                "Too little history: tuning needs {} priced sessions that passed {} tokens, and found {}. Nothing \
                 was changed. `rewarm curve` gives a projection meanwhile.",
                history.sessions_needed, history.floor, history.sessions
            ),
        ));
    }
    parts.extend(sections::gaps(&tuning.unpriced, &tuning.problems).iter().map(|line| paragraph("", line)));
    parts.join("\n")
}

fn auto_compact(found: &AutoCompact, currency: Currency) -> String {
    let held_out =
        format!("{} ({})", saves(currency, found.held_out.saved), percent(Some(found.held_out.saved_share.abs())));
    let (harness, best) = (found.harness, found.best);
    let mut text = match found.recommended {
        true => format!("{harness}: compact at {best}. On the held-out sessions that {held_out}."),
        false => format!(
            "{harness}: keep your auto-compact setting. The best other, {best}, {held_out} on the held-out sessions."
        ),
    };
    text = paragraph("", &text);
    text.extend(found.setting.iter().filter(|_| found.recommended).map(|setting| format!("  → {setting}\n")));
    let mut table = Table::new(&["at", "saved", "resets"]);
    for trial in &found.thresholds {
        let share = (trial.gain.saved_share * 100.0).round() as i64;
        table.row(trial.tried, [format!("{share}%"), trial.gain.resets.to_string()]);
    }
    text + &table.turned().text()
}

fn tiers(tiers: Tiers, currency: Currency) -> String {
    let [used, other] = [tiers.used_seconds, tiers.other_seconds].map(|ttl| spoken(Duration::from_secs(ttl)));
    let verdict =
        if tiers.saved_share > 0.0 { format!("{other} would have been cheaper") } else { format!("keep {used}") };
    let (amount, share) = (saves(currency, tiers.saved), percent(Some(tiers.saved_share.abs())));
    paragraph("", &format!("Cache tier: {verdict}. Going from {used} to {other} {amount} ({share})."))
}

fn advice(fit: Fit, present: &Params, currency: Currency) -> String {
    let mut table = Table::new(&["", "horizon", "growth", "output", "multiplier", "saved", "resets"]);
    let Fit { horizon, growth, output, reasoning_multiplier, .. } = fit;
    let fitted = Params { horizon, growth, output, reasoning_multiplier, ..*present };
    for (name, params, gain) in [("as set", present, fit.held_out_as_set), ("fitted", &fitted, fit.held_out)] {
        let cells = [
            params.horizon.to_string(),
            params.growth.to_string(),
            params.output.to_string(),
            params.reasoning_multiplier.to_string(),
            currency.figure(gain.saved),
            gain.resets.to_string(),
        ];
        table.row(name, cells);
    }
    let verdict = match fit.recommended {
        true => "The fitted ones do better, with the bother of each reset counted.",
        false => "Keep them as set: with the bother of each reset counted, the fit does no better.",
    };
    format!("rewarm's parameters, on the held-out sessions\n{}{}", table.text(), paragraph("  ", verdict))
}
