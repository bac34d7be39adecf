//! Stored briefs on their way to the model.

use std::path::Path;

use anyhow::Result;
use rewarm_handoff::{fit, redact};

use super::{context::HookContext, protocol::Effect};
use crate::{
    show::printable,
    store::briefs::{self, StoredBrief},
};

/// Their texts, and for the person where each is.
#[derive(Default)]
pub struct Delivery {
    texts: Vec<String>,
    notices: Vec<String>,
}

impl Delivery {
    /// The brief as the person left it, with their notes from the session's other briefs. It is redacted again, and
    /// cut to what this harness takes.
    pub fn of(context: &HookContext, path: &Path) -> Result<Delivery> {
        let (paths, brief) = (&context.app.paths, StoredBrief::read(path)?);
        let edits = brief.origin.map(|origin| briefs::edits(paths, origin.log.harness, &origin.session));
        let whole = redact(&edits.unwrap_or_default().added_to(&brief.text));
        let (chars, bytes) = (context.can.supply_chars, (context.can.supply_bytes)(paths));
        let (text, shortened) =
            if whole.encode_utf16().count() <= chars && bytes.is_none_or(|bytes| whole.len() <= bytes) {
                (fit(&whole, chars, bytes), "")
            } else {
                let pointer = format!("· The whole brief is in {}\n", printable(&path.to_string_lossy()));
                let less = |room: usize| room.saturating_sub(pointer.len());
                (fit(&whole, less(chars), bytes.map(less)) + &pointer, " (shortened to fit)")
            };
        let notice = format!("rewarm loaded the brief in {}{shortened}", paths.show(path));
        Ok(Delivery { texts: vec![text], notices: vec![notice] })
    }

    pub fn with_hint(mut self, hint: &str) -> Delivery {
        self.notices.iter_mut().for_each(|notice| *notice += hint);
        self
    }

    pub fn and(self, other: Delivery) -> Delivery {
        Delivery { texts: [self.texts, other.texts].concat(), notices: [self.notices, other.notices].concat() }
    }

    pub fn effects(self) -> Vec<Effect> {
        let supply = (!self.texts.is_empty()).then(|| Effect::Supply { text: self.texts.join("\n") });
        supply.into_iter().chain(self.notices.into_iter().map(|text| Effect::Notify { text })).collect()
    }

    pub fn in_new_session(self) -> Effect {
        let joined = |parts: Vec<String>| (!parts.is_empty()).then(|| parts.join("\n"));
        Effect::NewSession { context: joined(self.texts), notice: joined(self.notices) }
    }
}
