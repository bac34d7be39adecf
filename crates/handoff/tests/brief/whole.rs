//! Whole outputs, kept as snapshots so that any change to them is reviewed.

use insta::assert_snapshot;
use rewarm_handoff::{End, Git, Options, brief, fit, summary};
use rewarm_session::{EventKind, Prompt, Task, TaskStatus, Tool, ToolStatus};

use crate::script::Script;

const TAX: &str = "use crate::ledger::Ledger;

/// The tax on an invoice, in cents.
pub fn tax_on(invoice: &Invoice) -> i64 {
    let exact = invoice.net_cents * invoice.rate_permille;
    exact / 1_000
}
";

fn session() -> Script {
    let mut script = Script::asking("Port billing to the ledger API. Never touch migrations/, it is generated.");
    let survey = Tool::Delegate { description: "Survey the callers".into(), background: false };
    script.call(
        survey,
        ToolStatus::Done,
        "Every report calls post_entry in src/ledger.rs.\nOnly tax_on rounds by itself.",
    );
    let answer = ToolStatus::Answered(vec![("Keep the old API for one release?".into(), "No, remove it".into())]);
    script.call(Tool::Ask { questions: Vec::new() }, answer, "");
    let plan = "# Port billing\n1. Convert the reports.\n2. Round taxes half to even.";
    script.call(Tool::Plan { text: plan.into() }, ToolStatus::Done, "").routine(60);
    let task = |subject: &str, status| Task { subject: subject.into(), status };
    let tasks = vec![task("Convert the reports", TaskStatus::Done), task("Round taxes", TaskStatus::Started)];
    script.prompt("Now the taxes. Staging has DB_PASSWORD=hunter2Hunter2.").call(
        Tool::Tasks(tasks),
        ToolStatus::Done,
        "",
    );
    let noise = "src/report.rs: no rounding here\n".repeat(99);
    script.run(
        "rg round",
        ToolStatus::Done,
        &format!("{noise}src/money.rs: fn half_even(exact: i64, unit: i64)\n{noise}"),
    );
    script.read("src/tax.rs", TAX).reply("The division truncates.");
    script.replace("src/tax.rs", "exact / 1_000", "round_to(exact, 1_000)");
    script.push(EventKind::Prompt(Prompt { mid_turn: true, ..Prompt::typed("Credit notes too, please.") }));
    script.push(EventKind::Request(Box::default()));
    script.run("cargo test tax", ToolStatus::Failed, "test rounds_a_tie ... FAILED\n  left: 13\n right: 12");
    script
}

#[test]
fn at_each_size() {
    let git = Git {
        root: "/repo".into(),
        branch: Some("ledger".into()),
        commits: vec!["3f2a9c1 Convert the reports".into()],
        changes: vec![" M src/tax.rs".into()],
    };
    for size in [2_000, 9_500, 45_000] {
        let made = brief(&session().0, &Options { limit: Some(size), git: Some(&git), ..Options::default() });
        assert_snapshot!(format!("brief_{size}"), &*made.text);
    }
}

#[test]
fn in_its_other_uses() {
    let options = Options { limit: Some(3_000), end: End::BeforeLastExchange, ..Options::default() };
    assert_snapshot!("summary", summary(&session().0, &options).text());
    assert_snapshot!("reminder", session().reminder().unwrap());
    assert_snapshot!("shortened", fit(&session().brief(), 3_000, None));
}
