//! The request after a compaction with the brief, beside that after the host's own.

use serde_json::json;

use crate::{
    compacting::{self, LAST_PROMPT, LATEST, LINE},
    rig::{OpenCode, Pi, Reply, Request, Rig, SUMMARY_MARK},
    scene::*,
};

const SKILL: &str = ".agents/skills/deploy/SKILL.md";

/// Uses a skill, reads a file that has rules beside it and writes another. So much follows that no host keeps all that.
fn request_after(mut rig: Rig, use_skill: fn(&Rig) -> Reply, compact: fn(&Rig)) -> Request {
    rig.home.write(SKILL, "---\nname: deploy\ndescription: Deploys\n---\nShip it to staging.\n");
    for (name, text) in
        [("AGENTS.md", "Write in English"), ("tax/AGENTS.md", "Taxes are in cents"), ("tax/rates.txt", "19")]
    {
        rig.home.write(&format!("project/{name}"), text);
    }
    rig.start();
    rig.api.queue(use_skill(&rig));
    rig.api.queue(Reply::tool("read", json!({"path": "tax/rates.txt"})));
    rig.api.queue(Reply::tool("write", json!({"path": "totals.txt", "content": "42"})));
    rig.prompt("Get ready");
    rig.api.queue(Reply::Text((0..4_000).map(|row| format!("Row {row} adds up. ")).collect()));
    rig.prompt("Add them up");
    compacting::work(&rig, &|text| rig.prompt(text));
    compact(&rig);
    rig.prompt(DRAFT);
    rig.api.last()
}

fn assert_nothing_is_lost(rig: fn() -> Rig, use_skill: fn(&Rig) -> Reply) {
    let own = request_after(rig(), use_skill, Rig::compact);
    let brief = request_after(rig(), use_skill, |rig| _ = sends_nothing(rig, "/compact brief", LINE));
    let rules = ["Write in English", "Taxes are in cents", "Deploys", "Ship it to staging"];
    let work = [SKILL, "tax/rates.txt", "totals.txt", RULE, HISTORY, LAST_PROMPT, LATEST];
    let kept: Vec<_> = rules.into_iter().chain(work).filter(|text| own.contains(text)).collect();
    assert!(kept.contains(&rules[0]) && own.contains(SUMMARY_MARK), "{:#?}", own.messages());
    assert!(kept.iter().all(|text| brief.contains(text)), "{kept:?} are not all in {:#?}", brief.messages());
    // The two homes differ in their names only.
    let fixed = |request: &Request| ["system", "tools"].map(|key| request.body[key].to_string().len());
    assert_eq!(fixed(&own), fixed(&brief));
}

#[test]
fn in_pi() {
    assert_nothing_is_lost(|| installed(Pi), |rig| Reply::tool("read", json!({"path": rig.home.path(SKILL)})));
}

#[test]
fn in_opencode_2() {
    assert_nothing_is_lost(|| installed(OpenCode::V2), |_| Reply::tool("skill", json!({"id": "deploy"})));
}
