use rewarm_audit::{MissCause, Settings};
use rewarm_session::{Changed, EventKind, Purpose, Service, Tokens, Usage};

use crate::script::*;

/// The misses when a session of 100k goes on as `then` says.
fn causes(then: impl FnOnce(&mut Script) -> &mut Script) -> Vec<MissCause> {
    let report = audit([&*then(Script::new("s").cold(100_000))], &units());
    report.misses.iter().flat_map(|misses| vec![misses.cause; misses.excess.count]).collect()
}

#[test]
fn each_miss_has_one_cause() {
    assert_eq!(causes(|s| s.wait(2 * HOUR).prompt().cold(100)), [MissCause::Away]);
    assert_eq!(causes(|s| s.wait(2 * HOUR).event(EventKind::Restarted).prompt().cold(100)), [MissCause::Away]);
    assert_eq!(causes(|s| s.calls(&["AskUserQuestion"]).wait(2 * HOUR).cold(100)), [MissCause::Away]);
    assert_eq!(causes(|s| s.prompt().warm(100).wait(2 * HOUR).cold(100)), [MissCause::SlowTool]);
    assert_eq!(causes(|s| s.event(EventKind::Restarted).prompt().cold(100)), [MissCause::Resume]);
    assert_eq!(causes(|s| s.wait(10 * MINUTE).prompt().cold(100)), [MissCause::Unexplained]);
    let switched = causes(|s| {
        s.model = "claude-sonnet-4-6";
        s.prompt().cold(100)
    });
    assert_eq!(switched, [MissCause::ModelSwitch]);
}

#[test]
fn a_change_in_the_log_or_the_providers_word_names_the_cause() {
    let changed = |what| causes(|s| s.event(EventKind::Changed(what)).prompt().cold(100));
    assert_eq!(changed(Changed::Tools), [MissCause::ToolsChanged]);
    assert_eq!(changed(Changed::Setting), [MissCause::SettingChanged]);
    assert_eq!(causes(|s| s.calls(&["ToolSearch"]).cold(100)), [MissCause::ToolsChanged]);
    assert_eq!(causes(|s| s.cold(100).amend(|it| it.service = Service::Fast)), [MissCause::SettingChanged]);
    assert_eq!(causes(|s| s.work(usage(15_000, 60_000, 400))), [MissCause::HistoryChanged]);
    let upgraded = causes(|s| s.event(EventKind::Restarted).event(EventKind::Changed(Changed::Version)).cold(100));
    assert_eq!(upgraded, [MissCause::Upgrade]);
    for (reason, cause) in [
        ("tools_changed", MissCause::ToolsChanged),
        ("system_changed", MissCause::SystemChanged),
        ("messages_changed", MissCause::HistoryChanged),
        ("previous_message_not_found", MissCause::Unexplained),
        ("unavailable", MissCause::Unexplained),
    ] {
        assert_eq!(causes(|s| s.cold(100).amend(|it| it.miss_reason = Some(reason.into()))), [cause], "{reason}");
    }
}

#[test]
fn a_change_explains_only_the_next_request_and_not_an_expired_cache() {
    assert_eq!(causes(|s| s.calls(&["ToolSearch"]).warm(100).cold(100)), [MissCause::Unexplained]);
    assert_eq!(causes(|s| s.calls(&["ToolSearch"]).wait(2 * HOUR).prompt().cold(100)), [MissCause::Away]);
    let short_tier = Usage { cache_write_1h: Tokens::ZERO, ..usage(100_000, 100, 400) };
    assert_eq!(causes(|s| s.work(short_tier).wait(20 * MINUTE).prompt().cold(100)), [MissCause::Away]);
}

#[test]
fn an_unexplained_miss_is_shown_and_has_no_remedy() {
    let report = audit([&*Script::new("s").cold(100_000).cold(100)], &units());
    assert!(report.findings.is_empty() && report.recommendations.is_empty());
    assert!(words(&report).contains("lost once for no logged reason, 90,000 units"), "{}", words(&report));
}

#[test]
fn rebuilds_pastes_rewinds_and_subagents_are_no_misses() {
    assert_eq!(causes(|s| s.compact().work(usage(0, 50_000, 400))), []);
    assert_eq!(causes(|s| s.prompt().warm(300_000)), []);
    assert_eq!(causes(|s| s.prompt().work(usage(40_000, 100, 400))), []);
    assert_eq!(causes(|s| s.request(Purpose::Subagent("a".to_owned()), usage(0, 20_000, 400)).warm(100)), []);
}

#[test]
fn a_provider_with_no_cache_has_no_misses() {
    let mut script = Script::new("s");
    script.model = "gpt-5.5";
    (1..4).for_each(|n| _ = script.work(Usage { input: Tokens(n * 30_000), ..Usage::default() }));
    assert_eq!(audit([&script], &units()).sessions[0].misses, 0);
}

#[test]
fn a_miss_costs_the_rewrite_less_the_read() {
    let short_tier = |written| Usage { cache_write_1h: Tokens::ZERO, ..usage(0, written, 400) };
    let mut script = Script::new("s");
    script.model = "claude-sonnet-4-6";
    script.work(short_tier(100_000)).wait(10 * MINUTE).prompt().work(short_tier(103_000));
    let report = audit([&script], &Settings::default());
    assert_cost(report.misses[0].excess.cost, 0.345);
    assert!(report.findings.iter().any(|finding| finding.kind == "cold-return"));
    assert!(report.findings.is_sorted_by(|a, b| a.worth >= b.worth));
}

#[test]
fn a_subagent_pays_for_what_it_carries_above_the_ceiling() {
    let mut script = Script::new("s");
    let agent = || Purpose::Subagent("a".to_owned());
    script.cold(33_000).request(agent(), usage(0, 20_000, 0)).request(agent(), usage(20_000, 50_000, 0));
    let report = audit([&script], &units());
    assert_eq!((report.totals.sessions, report.subagents.count, report.subagents.inherited.count), (1, 1, 0));
    assert_cost(report.subagents.outgrew.cost, 2_000.0);
    assert_eq!(audit([&script], &Settings { worker_ceiling: Tokens(70_000), ..units() }).subagents.outgrew.count, 0);
}

#[test]
fn inherited_history_shows_in_a_subagents_first_request() {
    let mut parent = Script::new("parent");
    parent.cold(30_000).warm(90_000);
    for (first, cost) in [(usage(120_000, 500, 0), 9_000.0), (usage(0, 120_500, 0), 90_000.0)] {
        let mut child = Script { clock: parent.clock, ..Script::new("child") };
        child.work(first).session.parent = Some("parent".to_owned());
        assert_cost(audit([&parent, &child], &units()).subagents.inherited.cost, cost);
    }
}

#[test]
fn the_multiplier_is_measured_where_there_are_enough_requests() {
    let mut script = Script::new("s");
    let thinking = |context, output| Usage { reasoning: Tokens(output - 100), ..usage(context, 100, output) };
    (0..30).for_each(|_| _ = script.work(thinking(50_000, 200)));
    (0..29).for_each(|_| _ = script.work(thinking(200_000, 600)));
    assert_eq!(audit([&script], &units()).output.multiplier, None);
    let output = audit([&*script.work(thinking(200_000, 600))], &units()).output;
    assert_eq!((output.multiplier, output.reasoning_multiplier, output.by_context.len()), (Some(3.0), Some(5.0), 2));
}
