//! What the person has written into a session's stored briefs, and what they have taken out again.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{notes, with_notes};
use crate::{
    layout::{Kind, Section, Step},
    redact::redact,
};

/// The person's lines, which every later brief of the session holds. They are redacted.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    lines: Vec<Line>,
    /// The digests of the lines that rewarm carried into a brief, and that the person removed from it.
    taken_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Line {
    is_pinned: bool,
    text: String,
}

impl Edits {
    /// Adds an edited brief that is older than those so far. `written` is its [`note_digests`] from before the edit.
    pub fn and_earlier(mut self, brief: &str, written: &[String]) -> Edits {
        let mut lines = lines_in(&notes(brief));
        let present: Vec<String> = lines.iter().map(Line::digest).collect();
        lines.retain(|line| !self.taken_out.contains(&line.digest()));
        self.taken_out.extend(written.iter().filter(|digest| !present.contains(digest)).cloned());
        self.lines.extend(not_among(&lines, &self.lines));
        self
    }

    /// `brief` with the lines that it lacks, just before its end mark.
    pub fn added_to(&self, brief: &str) -> String {
        with_notes(brief, self.missing_from(&notes(brief)))
    }

    /// Brings a timeline up to date, which has the person's lines as they were when the session was given a brief.
    pub(crate) fn apply(&self, steps: &mut Vec<Step>) {
        for step in steps.iter_mut().filter(|step| step.kind == Kind::Added && !self.taken_out.is_empty()) {
            let kept = Line::all_in(step).into_iter().filter(|line| !self.taken_out.contains(&line.digest()));
            step.text = kept.map(|line| line.text + "\n").collect();
        }
        steps.retain(|step| step.kind != Kind::Added || !step.text.is_empty());
        // At the very end, an old note would pass for the person's latest word.
        let at = steps.iter().rposition(|step| step.kind == Kind::Prompt).unwrap_or(steps.len());
        let missing = self.missing_from(steps);
        steps.splice(at..at, missing);
    }

    fn missing_from(&self, steps: &[Step]) -> Vec<Step<'static>> {
        let missing = not_among(&self.lines, &lines_in(steps));
        let step = |lines: &[Line]| {
            let text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
            let section = if lines[0].is_pinned { Section::Pinned } else { Section::Conversation };
            Step { section, ..Step::said(Kind::Added, text) }
        };
        missing.chunk_by(|a, b| a.is_pinned == b.is_pinned).map(step).collect()
    }
}

/// A digest of each of the person's lines in a brief. Stored with it, they later show which ones were taken out.
pub fn note_digests(brief: &str) -> Vec<String> {
    lines_in(&notes(brief)).iter().map(Line::digest).collect()
}

impl Line {
    fn all_in(step: &Step) -> Vec<Line> {
        let line = |text: &str| Line { is_pinned: step.section == Section::Pinned, text: text.to_owned() };
        redact(&step.text).lines().filter(|text| !text.is_empty()).map(line).collect()
    }

    fn digest(&self) -> String {
        format!("{:016x}", xxh3_64_with_seed(self.text.as_bytes(), self.is_pinned.into()))
    }
}

fn lines_in(steps: &[Step]) -> Vec<Line> {
    steps.iter().filter(|step| step.kind == Kind::Added).flat_map(Line::all_in).collect()
}

/// Each known line stands for only one of `lines`, since a line such as a code fence may rightly come twice.
fn not_among(lines: &[Line], known: &[Line]) -> Vec<Line> {
    let mut unmatched: HashMap<&Line, isize> = HashMap::default();
    known.iter().for_each(|line| *unmatched.entry(line).or_default() += 1);
    let is_new = |line: &&Line| {
        unmatched.get_mut(*line).is_none_or(|count| {
            *count -= 1;
            *count < 0
        })
    };
    lines.iter().filter(is_new).cloned().collect()
}
