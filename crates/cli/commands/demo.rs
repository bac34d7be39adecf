use std::{io::Write, time::Duration};

use anyhow::Result;
use rewarm_economics::{Advisor, BriefFacts, HostFacts, Lifetime, ONE_HOUR, Snapshot};
use rewarm_session::{Harness, Tokens};

use crate::{
    adapters::claude_code::HELD_PROMPT,
    app::App,
    flow::hold_text,
    show::{advice::AdviceText, wrapped},
};

/// Show a hold and a compaction, for a made-up session
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewarm demo")]
pub struct Args {}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let (model, left) = ("claude-opus-5-6", app.now.checked_sub(Duration::from_mins(74))?);
        let advise = |brief| {
            let (lifetime, facts) = (Lifetime::Expires(ONE_HOUR), HostFacts { brief, ..HostFacts::default() });
            let snapshot = Snapshot::described(Harness::ClaudeCode, model, Tokens(212_400), lifetime, left, &facts);
            Advisor::default().advise(&snapshot, app.now)
        };
        let with_mod = advise(BriefFacts::default());
        let without = advise(BriefFacts { cannot_compact: true, handoff_limit: Some(9_500), ..BriefFacts::default() });
        let units = app.config()?.units;
        let wording = AdviceText::new(&with_mod, units);

        writeln!(out, "An example: after lunch, you send a prompt to a large session on\n{model}. rewarm asks:\n")?;
        writeln!(out, "{}", wrapped(&wording.menu_title()))?;
        for (row, key) in wording.menu().iter().zip(1..) {
            writeln!(out, "  {key}. {}", row.label)?;
        }
        writeln!(out, "\nYou press 3, or have run `rewarm autopilot cold`, and your prompt goes:\n")?;
        writeln!(out, "{}\n\nWhere there are no menus, the hold is text:\n", wrapped(&wording.compacted()))?;
        Ok(writeln!(out, "{}", hold_text(&AdviceText::new(&without, units), &HELD_PROMPT))?)
    }
}
