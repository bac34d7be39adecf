use std::io::Write;

use anyhow::{Result, bail};
use jiff::tz::TimeZone;
use rewarm_session::{Detail, Harness, Log};

use crate::{
    app::App,
    locate::{self, Target},
    show::printable,
    store::briefs,
};

/// Find what a brief or a summary left out, in this session and the ones that handed off to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewarm recall rounds_half_even failed")]
pub struct Args {
    /// What to look for, in prompts, replies and tool output
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    target: Target,
    /// How many passages to print at most
    #[arg(long, short = 'n', value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=50))]
    most: u8,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let stored = || self.target.session.as_ref().and_then(|id| behind_a_brief(app, None, id));
        let log = self.target.log(app).or_else(|error| stored().ok_or(error))?;
        let mut sessions = vec![log.conversation(Detail::Everything)?];
        let mut searched = 0;
        while let Some(session) = sessions.get(searched) {
            for (harness, id) in rewarm_handoff::ancestors(session) {
                if sessions.iter().all(|known| known.id != id) {
                    match earlier_log(app, &log, harness, &id).and_then(|log| Ok(log.conversation(Detail::Everything)?))
                    {
                        Ok(earlier) if sessions.iter().any(|known| known.id == earlier.id) => {}
                        Ok(earlier) => sessions.push(earlier),
                        Err(_) => {
                            eprintln!("rewarm: the log of session {} is gone, so it is not searched", printable(&id))
                        }
                    }
                }
            }
            searched += 1;
        }
        let passages = rewarm_handoff::recall(&sessions, &self.words, self.most.into());
        if passages.is_empty() {
            bail!(
                "nothing matches in {searched} session{}: try fewer or other words",
                if searched == 1 { "" } else { "s" }
            );
        }
        for passage in passages {
            let at = passage.at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M");
            writeln!(out, "{at}, {} (session {})", printable(&passage.source), printable(&passage.session))?;
            writeln!(out, "{}\n", textwrap::indent(passage.text.trim_end(), "  "))?;
        }
        Ok(())
    }
}

/// It is where its harness keeps logs, or where its brief says, or beside the log that was named.
fn earlier_log(app: &App, later: &Log, harness: Harness, id: &str) -> Result<Log> {
    let beside = || {
        Some(later.path.with_file_name(format!("{id}.jsonl")))
            .filter(|path| path.parent() == later.path.parent() && path.is_file())
    };
    locate::by_id(app, Some(harness), id).or_else(|error| {
        behind_a_brief(app, Some(harness), id).or_else(|| Some(Log::new(harness, beside()?))).ok_or(error)
    })
}

fn behind_a_brief(app: &App, harness: Option<Harness>, id: &str) -> Option<Log> {
    let mut origins = briefs::list(&app.paths).into_iter().filter_map(|brief| brief.origin);
    let origin =
        origins.find(|origin| origin.session == id && harness.is_none_or(|harness| harness == origin.log.harness))?;
    Some(Log { leaf: None, ..origin.log })
}
