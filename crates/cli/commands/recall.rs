use std::io::Write;

use anyhow::{Result, bail};
use jiff::tz::TimeZone;
use rewarm_session::Detail;

use crate::{
    app::App,
    chain::{Chain, behind_a_brief},
    locate::Target,
    show::printable,
};

/// Find what a brief or a summary left out, in this session and the ones that handed off to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewarm recall rounds_half_even failed")]
pub struct Args {
    /// What to look for, in prompts, replies, edits and tool output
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
        let session = log.conversation(Detail::Everything)?;
        let Chain { mut sessions, gone, .. } = Chain::behind(app, &log, &session, Detail::Everything, usize::MAX);
        for id in gone {
            eprintln!("rewarm: the log of session {} is gone, so it is not searched", printable(&id));
        }
        sessions.insert(0, session);
        let searched = sessions.len();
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
