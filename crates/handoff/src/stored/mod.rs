//! Finds briefs in a session, and reads one back with whatever the person has written into it.

mod edits;
mod first_release;

use std::{ops::Range, sync::LazyLock};

use indexmap::IndexSet;
use memchr::memmem::Finder;
use rewarm_session::{Event, EventKind, Harness, Prompt, Session};

pub use self::edits::{Edits, note_digests};
use crate::{
    layout::{EDITED, END, GAP, HEADINGS, Kind, LABELS, RECORD, REPORT, SOURCES, Section, Step, TITLES, UNTIL},
    text::CUT,
};

/// The entries of a brief, without their marks.
pub fn steps(brief: &str) -> Vec<Step<'static>> {
    let (mut steps, mut section) = (Vec::<Step>::new(), Section::Opening);
    // `open` is the entry that marked lines continue, also after a line that the person put in its middle.
    let (mut open, mut fence) = (None::<usize>, None);
    for line in first_release::translate(brief).lines().map(str::trim_end) {
        let indented = line.strip_prefix("  ");
        if let Some(step) = open.map(|at| &mut steps[at]) {
            let is_fence = indented.is_some_and(|it| it.len() >= 3 && it.bytes().all(|byte| byte == b'`'));
            if is_fence && step.kind.margin().is_none() && fence.is_none_or(|it| it == line) {
                fence = fence.xor(Some(line));
                continue;
            }
            let quoted = step.kind.margin().and_then(|margin| line.strip_prefix(margin));
            let fenced = fence.and(indented.or(line.is_empty().then_some("")));
            if let Some(words) = quoted.or(fenced).or(indented.filter(|it| *it == CUT)) {
                step.text.to_mut().extend([words, "\n"]);
                continue;
            }
        }
        let heading = HEADINGS.iter().find(|(_, heading)| *heading == line);
        if heading.is_some() || line == END {
            (section, open, fence) = (heading.map_or(Section::Conversation, |it| it.0), None, None);
        } else if let Some(step) = marked(line) {
            (open, fence) = (Some(steps.len()), None);
            steps.push(Step { section, ..step });
        } else if !line.is_empty() && !is_header(line) {
            let has_own_words = matches!(section, Section::Pinned | Section::Focus);
            let section = if has_own_words { section } else { Section::Conversation };
            if !steps.last().is_some_and(|last| (last.section, last.kind) == (section, Kind::Added)) {
                steps.push(Step { section, ..Step::said(Kind::Added, "") });
            }
            let last = steps.len() - 1;
            steps[last]
                .text
                .to_mut()
                .extend([line.strip_prefix(EDITED).or(line.strip_prefix("> ")).unwrap_or(line), "\n"]);
        }
    }
    steps
}

/// The entry that a line starts.
fn marked(line: &str) -> Option<Step<'static>> {
    if let Some(lead) = line.strip_prefix(RECORD) {
        let kind = if lead.starts_with(REPORT) { Kind::Report } else { Kind::Record };
        Some(Step { kind, lead: lead.to_owned().into(), ..Step::default() })
    } else if line.starts_with(GAP) && line.ends_with(']') {
        let mut counts = line.split(' ').filter_map(|word| word.parse::<u32>().ok()).map(|it| it as usize);
        Some(Step::said(Kind::Gap(counts.next()?, counts.next().unwrap_or(0)), ""))
    } else {
        LABELS.iter().find(|(_, label)| *label == line).map(|(kind, _)| Step::said(*kind, ""))
    }
}

/// What a brief quotes, without the wording that all briefs share. Of a record's first line, which is mostly rewarm's,
/// that leaves the command and whatever looks like a path or an id.
pub fn quoted(brief: &str) -> String {
    let is_name = |word: &&str| !word.trim_matches(|it: char| !it.is_alphanumeric()).chars().all(char::is_alphabetic);
    let steps = steps(brief);
    let entries = steps.iter().filter(|step| step.section != Section::Opening);
    let words = entries.flat_map(|step| {
        let commands = step.lead.split('`').skip(1).step_by(2);
        step.lead.split(' ').filter(is_name).chain(commands).chain([&*step.text])
    });
    words.collect::<Vec<_>>().join("\n")
}

pub fn is_header(line: &str) -> bool {
    let is_time = |time: &str| time.parse::<jiff::Timestamp>().is_ok();
    TITLES.contains(&line) || sources(line).next().is_some() || line.strip_prefix(UNTIL).is_some_and(is_time)
}

pub fn field<'a>(brief: &'a str, name: &str) -> Option<&'a str> {
    brief.lines().take(20).find_map(|line| line.strip_prefix(name))
}

/// The sessions behind a brief, newest first.
pub fn sources(brief: &str) -> impl Iterator<Item = (Harness, &str)> {
    // An id ends up in a file search and on a command line.
    let is_plain = |id: &str| id.len() <= 80 && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
    let all = field(brief, SOURCES).unwrap_or_default().split(", ").filter_map(|source| source.split_once(' '));
    all.filter(move |(_, id)| is_plain(id)).filter_map(|(harness, id)| Some((harness.parse().ok()?, id)))
}

/// Where the first brief or reminder lies in `text`.
pub fn locate(text: &str) -> Option<Range<usize>> {
    static TITLE_END: LazyLock<Finder> = LazyLock::new(|| Finder::new(" from rewarm"));
    let start = TITLE_END.find_iter(text.as_bytes()).find_map(|at| {
        let (before, rest) = text.split_at(at + TITLE_END.needle().len());
        let title = TITLES.into_iter().find(|title| before.ends_with(title))?;
        (rest.starts_with(['\r', '\n']) && field(rest, SOURCES).is_some()).then(|| before.len() - title.len())
    })?;
    let end = text[start..].find(&format!("\n{END}")).map_or(text.len(), |at| start + at + 1 + END.len());
    Some(start..end)
}

/// The briefs in a text, and what is left of the text without them.
pub fn split(mut text: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut briefs, mut rest) = (Vec::new(), Vec::new());
    while let Some(brief) = locate(text) {
        rest.push(&text[..brief.start]);
        briefs.push(&text[brief.clone()]);
        text = &text[brief.end..];
    }
    rest.push(text);
    (briefs, rest)
}

/// `brief` with what the person wrote into `edited`, unless it has that already, just before its end mark.
pub fn with_edits_of(brief: &str, edited: &str) -> String {
    let known: String = notes(brief).into_iter().map(|step| step.text).collect();
    with_notes(brief, notes(edited).into_iter().filter(|step| !known.contains(&*step.text)))
}

/// What the person wrote into a brief. The next goal is for that brief alone.
pub fn notes(brief: &str) -> Vec<Step<'static>> {
    steps(brief).into_iter().filter(|it| it.kind == Kind::Added && it.section != Section::Focus).collect()
}

fn with_notes(brief: &str, notes: impl IntoIterator<Item = Step<'static>>) -> String {
    let new: String = notes.into_iter().map(|step| format!("{}\n{}\n", step.section.heading(), step.print())).collect();
    let (body, end) = brief.split_at(brief.rfind(&format!("\n{END}")).map_or(brief.len(), |at| at + 1));
    [body, &new, end].concat()
}

/// The briefs that the person or a hook gave to a session, each with the number of its event. What a tool printed is
/// never among them.
pub fn given(events: &[Event]) -> Vec<(usize, &str)> {
    // With these words a harness wraps what a command, a job or another agent printed.
    let relays = ["stdout", "stderr", "output", "result", "notification", "teammate", "subagent", "shell"];
    let is_relayed = |wrapper: &str| relays.iter().any(|word| wrapper.to_lowercase().contains(word));
    let (mut found, mut tools_ran) = (Vec::new(), false);
    for (at, event) in events.iter().enumerate() {
        tools_ran |= matches!(event.kind, EventKind::Call(_));
        tools_ran &= !matches!(event.kind, EventKind::Prompt(_) | EventKind::Compaction(_));
        let (briefs, rest) = match &event.kind {
            EventKind::Prompt(Prompt { text, .. }) if opens_with_brief(&text.body) => split(&text.body),
            EventKind::Supplied(text) | EventKind::Summary(text) => split(&text.body),
            EventKind::Injected(text) if !tools_ran => split(&text.body),
            _ => continue,
        };
        let is_trusted = |_: &&str| !matches!(event.kind, EventKind::Injected(_)) || !is_relayed(rest[0]);
        found.extend(briefs.into_iter().take_while(is_trusted).map(|brief| (at, brief)));
    }
    found
}

/// Most prompts are shorter than a brief's opening. Long pastes can be most of a log, so only their start is searched.
fn opens_with_brief(prompt: &str) -> bool {
    prompt.len() > 200 && locate(&prompt[..prompt.floor_char_boundary(16_000)]).is_some()
}

/// The sessions behind the briefs that were given to this one, newest first, through the whole chain.
pub fn ancestors(session: &Session) -> Vec<(Harness, String)> {
    let all: IndexSet<_> = given(&session.events).into_iter().rev().flat_map(|(_, brief)| sources(brief)).collect();
    all.into_iter().filter(|(_, id)| *id != session.id).map(|(harness, id)| (harness, id.to_owned())).collect()
}
