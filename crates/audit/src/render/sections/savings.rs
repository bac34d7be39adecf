//! What other choices would have saved, and what rewarm did save.

use std::time::Duration;

use jiff::tz::TimeZone;
use rewarm_economics::{Action, Autopilot, Usd, spoken};

use super::Item;
use crate::{
    Currency, Origin, Recommendation, Report, SavedBy, Saving, SettingTrials,
    render::names::Names,
    settings::grouped,
    stats::share,
    words::{Table, UNKNOWN, count, figure, known, local, rough_percent},
};

pub const ABOUT_CHOICES: &str = "Each row replays the same work with one choice. A reset is a compaction or a new \
                                 session. It loses detail, which is not priced. A plan that counts cache reads lightly may gain less.";
pub const ABOUT_SAVED: &str = "The requests after each reset are set against the same work without it, less the cost \
                               of caching the new context and an estimate for reading files again.";
pub const NOTHING_TO_DO: &str = "No change of setting or habit would have saved 1% more.";

pub fn recommendation(currency: Currency, bill: Usd, it: &Recommendation) -> Item {
    Item::new(currency, (it.saved, bill), it.modelled, &it.action, &it.explanation)
}

/// Each setting, after the `others` choices.
pub fn choices(currency: Currency, bill: Usd, others: &[(&str, Saving)], trials: &SettingTrials) -> Table {
    let mut table = Table::new(&["choice", "saves", "share", "resets added", "sessions dearer"]);
    let amounts = |saved| [currency.figure(saved), rough_percent(share(saved, bill))];
    let mut row = |name: String, it: Saving| {
        if it.saved != Usd::ZERO {
            table.row(name, amounts(it.saved).into_iter().chain([it.resets, it.sessions_dearer].map(grouped)));
        }
    };
    others.iter().for_each(|&(name, saving)| row(name.to_owned(), saving));
    let autopilot = trials.autopilot;
    for (setting, saving) in [(Autopilot::Cold, autopilot.cold), (Autopilot::Full, autopilot.full)] {
        row(format!("autopilot {setting}{}", if autopilot.set == setting { " (now set)" } else { "" }), saving);
    }
    for found in &trials.auto_compact {
        let harness = if trials.auto_compact.len() > 1 { format!("{}: ", found.harness) } else { String::new() };
        if let Some((now, as_set)) = found.now.zip(found.as_set) {
            row(format!("{harness}auto-compact at {now} (now set)"), as_set);
        }
        if found.now != Some(found.best) {
            row(format!("{harness}auto-compact at {}", found.best), found.all);
        }
    }
    if let Some(tiers) = &trials.tiers {
        let [used, other] = [tiers.used_seconds, tiers.other_seconds].map(|ttl| spoken(Duration::from_secs(ttl)));
        let cells = amounts(tiers.saved).into_iter().chain([UNKNOWN; 2].map(str::to_owned));
        table.row(format!("cache for {other}, not {used}"), cells);
    }
    table
}

pub fn choices_in(report: &Report) -> Table {
    let advice = [
        ("heed rewarm's holds", report.modelled.holds_only),
        ("heed holds and notes", report.modelled.advice),
        ("hand off at commits and plans", report.modelled.split_at_boundaries),
    ];
    choices(report.currency, report.bill(), &advice, &report.trials)
}

pub fn saved(report: &Report) -> Option<String> {
    let (saved, spell) = (&report.saved, |amount: Usd| report.currency.spell(Usd(amount.0.abs())));
    let losses: Vec<Usd> = saved.each.iter().filter_map(|it| it.saved).filter(|&it| it < Usd::ZERO).collect();
    let compactions = saved.each.iter().filter(|it| it.action == Action::Compact).count();
    let kinds = [(compactions, "compaction"), (saved.resets - compactions, "new session")];
    let kinds: Vec<_> = kinds.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    let resets = format!("{} that rewarm made or advised", kinds.join(" and "));
    let lost = match losses.len() {
        some if some == 0 || some == saved.resets => String::new(),
        some => format!(" That includes {some} that lost {}.", spell(losses.into_iter().sum())),
    };
    match saved.each.iter().find_map(|it| it.saved) {
        _ if saved.resets == 0 => None,
        None => Some(format!("{resets} cannot be priced.")),
        _ if saved.cost < Usd::ZERO => {
            Some(format!("{resets} cost about {} more than carrying on.", spell(saved.cost)))
        }
        _ => Some(format!("{resets} saved about {}.{lost}", spell(saved.cost))),
    }
}

pub fn resets(report: &Report, shown: &[SavedBy], names: &Names, zone: &TimeZone) -> Table {
    let mut table = Table::new(&["when", "session", "saved", "reset", "context", "requests"]).with_words(&[1, 3]);
    for it in shown {
        let by = match it.by {
            Origin::Autopilot => "autopilot",
            Origin::Person => "by you",
            Origin::Hold | Origin::Note => "advised",
        };
        let cells = [
            names.session(&it.session),
            figure(report.currency, it.saved),
            format!("{}, {by}", it.action),
            format!("{} → {}", it.context_before, known(it.context_after)),
            grouped(it.requests_after),
        ];
        table.row(local(it.at, zone), cells);
    }
    table
}

pub fn holds(report: &Report) -> Option<String> {
    let holds = &report.holds;
    let answers = [
        (holds.followed, "followed"),
        (holds.reset_otherwise, "met with another reset"),
        (holds.carried_on, "overridden"),
        (holds.unknown, "with no answer seen"),
    ];
    let answers: Vec<_> = answers.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
    (holds.shown > 0).then(|| format!("rewarm held {}: {}.", count(holds.shown, "prompt"), answers.join(", ")))
}
