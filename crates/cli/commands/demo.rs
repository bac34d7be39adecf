use std::{io::Write, time::Duration};

use anyhow::Result;
use rewarm_economics::{Advisor, Boundary, BriefFacts, HostFacts, Lifetime, ONE_HOUR, Phase, Snapshot};
use rewarm_session::{Harness, Tokens};

use crate::{adapters::claude_code::HELD_PROMPT, app::App, flow::hold_text, show::advice::AdviceText};

/// Show a hold, for a made-up session
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewarm demo")]
pub struct Args {}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let (model, left) = ("claude-opus-5-6", app.now.checked_sub(Duration::from_mins(74))?);
        // A hold is text where there is no mod, and so no compaction with the brief.
        let brief = BriefFacts { cannot_compact: true, handoff_limit: Some(9_500), ..BriefFacts::default() };
        let (lifetime, facts) = (Lifetime::Expires(ONE_HOUR), HostFacts { brief, ..HostFacts::default() });
        let mut snapshot = Snapshot::described(Harness::ClaudeCode, model, Tokens(212_400), lifetime, left, &facts);
        snapshot.phase = Phase::Boundary(Boundary::Committed);
        let advice = Advisor::default().advise(&snapshot, app.now);
        writeln!(
            out,
            "An example: after lunch, you send a prompt to a large session on\n{model}. Claude Code shows:\n"
        )?;
        Ok(writeln!(out, "{}", hold_text(&AdviceText::new(&advice, app.config()?.units), &HELD_PROMPT))?)
    }
}
