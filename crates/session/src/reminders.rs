//! What the harness told the model that still holds, and would be lost with the history.

use crate::{EventKind, Session, Tool, ToolStatus};

/// In bytes. Claude Code gives the skills about this much room after a summary of its own.
const SKILLS_ROOM: usize = 100_000;

struct Topic<'a> {
    name: &'a str,
    /// Each with its place in the events. A later one may only add to the first.
    texts: Vec<(usize, &'a str)>,
    /// After a compaction the harness starts each topic over.
    is_stated_anew: bool,
}

impl Session {
    /// The reminders, the skills and the plan in force that stand before the row `kept_from`.
    pub fn reminders(&self, kept_from: Option<&str>) -> Vec<String> {
        let is_first_kept = |row: Option<&str>| row.is_some() && row == kept_from;
        let kept = self.events.iter().position(|event| is_first_kept(event.row.as_deref())).unwrap_or(usize::MAX);
        let told = self.topics().into_iter().flat_map(|topic| topic.texts).map(|(at, text)| (at, text.to_owned()));
        told.chain(self.skills()).chain(self.plan()).filter(|(at, _)| *at < kept).map(|(_, text)| text).collect()
    }

    fn topics(&self) -> Vec<Topic<'_>> {
        let mut topics: Vec<Topic> = Vec::new();
        for (at, event) in self.events.iter().enumerate() {
            match &event.kind {
                EventKind::Compaction(_) => topics.iter_mut().for_each(|topic| topic.is_stated_anew = true),
                // A file of rules is a topic under its path, and the logged text is then out of date.
                EventKind::Call(call) if let Tool::Edit { path, .. } = &call.tool => {
                    topics.retain(|it| it.name != path)
                }
                EventKind::Reminder { topic, text: None } => topics.retain(|earlier| earlier.name != topic),
                EventKind::Reminder { topic: name, text: Some(text) } => {
                    let topic = match topics.iter().position(|topic| topic.name == name) {
                        Some(place) => &mut topics[place],
                        None => topics.push_mut(Topic { name, texts: Vec::new(), is_stated_anew: false }),
                    };
                    let starts_over = std::mem::take(&mut topic.is_stated_anew);
                    if !text.is_empty() {
                        topic.texts.retain(|(_, earlier)| !starts_over && earlier != text);
                        topic.texts.push((at, text));
                    }
                }
                _ => {}
            }
        }
        topics
    }

    /// The last plan that the person accepted.
    fn plan(&self) -> Option<(usize, String)> {
        let accepts = |kind: &EventKind, id: &str| match kind {
            EventKind::ToolResult(result) => result.call == id && result.status == ToolStatus::Done,
            _ => false,
        };
        self.events.iter().enumerate().rev().find_map(|(at, event)| {
            let EventKind::Call(call) = &event.kind else { return None };
            let Tool::Plan { text } = &call.tool else { return None };
            let heading = "The person accepted this plan earlier in the session. It may be done by now.";
            self.events[at..]
                .iter()
                .any(|later| accepts(&later.kind, &call.id))
                .then(|| (at, format!("{heading}\n\n{text}")))
        })
    }

    /// The last text of each skill, and of as many as fit, the latest first.
    fn skills(&self) -> Vec<(usize, String)> {
        let (mut skills, mut names, mut room) = (Vec::new(), Vec::new(), SKILLS_ROOM);
        for (at, event) in self.events.iter().enumerate().rev() {
            if let EventKind::Skill { name, text } = &event.kind
                && !names.contains(&name)
                && let Some(left) = room.checked_sub(text.body.len())
            {
                room = left;
                names.push(name);
                let heading =
                    format!("The skill {name} was loaded earlier in this session. This is no call to run it again.");
                skills.push((at, format!("{heading}\n\n{}", text.body)));
            }
        }
        skills
    }
}
