//! Puts a session, and those that handed off to it, into one row of steps. Nothing here is redacted yet.

use foldhash::{HashMap, HashMapExt, HashSet};
use rewarm_session::{Call, Event, EventKind, Prompt, Session, Tool, ToolResult, ToolStatus};

use crate::{
    calls::went_through,
    layout::{Kind, REMINDER_TITLE, REPORT, SUMMARY_TITLE, Section, Step, UNTIL},
    stored,
    text::{first, fold},
    withheld::{is_withheld, without_output},
};

/// The steps of `events`, which are those of `session` or the first of them.
pub fn steps<'a>(session: &'a Session, events: &'a [Event], earlier: &'a [Session]) -> Vec<Step<'a>> {
    let mut timeline = Timeline { steps: Vec::with_capacity(events.len()), earlier, ..Timeline::default() };
    timeline.read(session, events, true);
    timeline.steps
}

#[derive(Default)]
struct Timeline<'a> {
    steps: Vec<Step<'a>>,
    earlier: &'a [Session],
    /// The ids of the sessions whose steps are here.
    drawn_from: HashSet<&'a str>,
    /// What each subagent in the background was asked, by its handle.
    delegated: HashMap<&'a str, &'a str>,
    /// The handles of background commands whose output stays out. A call that names one fetches that output.
    withheld_jobs: Vec<&'a str>,
}

impl<'a> Timeline<'a> {
    fn read(&mut self, session: &'a Session, events: &'a [Event], is_last: bool) {
        self.drawn_from.insert(&session.id);
        let mut results = HashMap::with_capacity(events.len() / 4);
        for event in events {
            if let EventKind::ToolResult(result) = &event.kind {
                results.insert(result.call.as_str(), &**result);
            }
        }
        // Some models narrate only in their thinking, so its end is kept where the work broke off.
        let turn = (0..events.len()).rev().take_while(|at| !events[*at].starts_turn());
        let thoughts: Vec<usize> =
            turn.filter(|at| matches!(events[*at].kind, EventKind::Thought(_))).take(3).collect();
        let (mut briefs, mut follows_brief) = (stored::given(events).into_iter().peekable(), false);
        let is_summary = |event: &Event| matches!(event.kind, EventKind::Summary(_));
        for (at, event) in events.iter().enumerate() {
            follows_brief &= !matches!(event.kind, EventKind::Compaction(_));
            let holds_brief = briefs.peek().is_some_and(|(place, _)| *place == at);
            while let Some((_, brief)) = briefs.next_if(|(place, _)| *place == at) {
                follows_brief = true;
                self.inherit(brief, is_last);
            }
            match &event.kind {
                EventKind::Prompt(prompt) => self.prompt(prompt, holds_brief),
                EventKind::Reply(text) => self.say(Kind::Reply, &text.body),
                EventKind::Thought(text) if is_last && thoughts.contains(&at) => self.say(Kind::Thought, &text.body),
                // A host may store a brief as several messages, after some that put its own reminders back.
                EventKind::Summary(_)
                    if briefs.peek().is_some_and(|(place, _)| events[at..*place].iter().all(is_summary)) => {}
                EventKind::Summary(text) if !follows_brief => self.say(Kind::Summary, &text.body),
                EventKind::Call(call) => self.call(call, results.get(&*call.id).copied()),
                EventKind::Report { agent, text } => {
                    self.report(self.delegated.get(&**agent).unwrap_or(&""), &text.body)
                }
                // Like a report, it is all that is left of some work.
                EventKind::BranchSummary(text) => {
                    let lead = "A model summarised a branch that the person left".into();
                    self.steps.push(Step { lead, ..Step::said(Kind::Report, &*text.body) });
                }
                EventKind::Interrupted => self.note("The person interrupted."),
                _ => {}
            }
        }
    }

    /// Takes in the work behind a brief: from its own log where that still exists, and else from the brief.
    fn inherit(&mut self, brief: &'a str, is_last: bool) {
        // The rows that a summary was made from are still in the log, also in a fork.
        if brief.starts_with(REMINDER_TITLE) || (brief.starts_with(SUMMARY_TITLE) && !self.steps.is_empty()) {
            return;
        }
        // A hook's text is logged after the prompt that it goes with, but tells of what came before.
        let prompt = self.steps.pop_if(|step| step.kind == Kind::Prompt);
        let source = stored::sources(brief).next().map_or("", |(_, id)| id);
        let is_new = self.drawn_from.insert(source);
        let log = self.earlier.iter().find(|session| is_new && session.id == source);
        if let Some(session) = log {
            let until = stored::field(brief, UNTIL).and_then(|time| time.parse().ok());
            let last = session.events.iter().rposition(|event| until.is_none_or(|until| event.at <= until));
            self.read(session, &session.events[..last.map_or(0, |at| at + 1)], false);
        }
        let has_log = log.is_some() || !(is_new || self.steps.is_empty());
        let mut steps = stored::steps(brief);
        // How things stood is now a part of the history, at the point where that session ended.
        steps.sort_by_key(|step| step.section == Section::State);
        for step in steps {
            let (section, kind) = match (step.section, step.kind) {
                (Section::Focus, _) if is_new => (Section::Conversation, Kind::Prompt),
                // The latest brief holds all that the person added and has not taken out again.
                (section, Kind::Added) if is_last && !self.has_words(&step.text, Some(Kind::Added)) => {
                    (section, Kind::Added)
                }
                (_, Kind::Added) => continue,
                // 0.1.0 listed sentences from messages as rules. One that no message holds was pinned.
                (Section::Pinned, Kind::Prompt) if !has_log => (Section::Conversation, Kind::Prompt),
                (Section::Pinned, Kind::Prompt) if !self.has_words(&step.text, None) => (Section::Pinned, Kind::Added),
                (Section::State, kind)
                    if !has_log || (is_new && (!step.text.is_empty() || step.lead.starts_with("[ ]"))) =>
                {
                    (Section::Conversation, kind)
                }
                (Section::Conversation, kind) if !has_log => (Section::Conversation, kind),
                _ => continue,
            };
            self.steps.push(Step { section, kind, ..step });
        }
        if is_new {
            self.note("The work went on from a brief here.");
        }
        self.steps.extend(prompt);
    }

    /// Whether a step of this kind is `text`, or with no kind, whether any of the person's holds its start.
    fn has_words(&self, text: &str, kind: Option<Kind>) -> bool {
        let start = first(text.split('[').next().unwrap_or_default().trim(), 40);
        self.steps.iter().any(|step| match kind {
            Some(kind) => step.kind == kind && step.text == text,
            None => step.kind.is_persons() && fold(&step.text).contains(start),
        })
    }

    fn say(&mut self, kind: Kind, text: &'a str) {
        self.steps.extend((!text.trim_start().is_empty()).then(|| Step::said(kind, text)));
    }

    fn note(&mut self, lead: &'static str) {
        self.steps.push(Step::record(Section::Conversation, lead, ""));
    }

    fn prompt(&mut self, prompt: &'a Prompt, holds_brief: bool) {
        let (kind, text) = (if prompt.mid_turn { Kind::MidTurn } else { Kind::Prompt }, &*prompt.text.body);
        // A prompt that a hook stopped is sent again.
        let is_repeated = self.steps.last().is_some_and(|last| last.kind.is_persons() && last.text == text);
        if holds_brief {
            stored::split(text).1.into_iter().for_each(|words| self.say(kind, words));
        } else if !is_repeated {
            self.say(kind, text);
        }
    }

    fn report(&mut self, asked: &str, text: &'a str) {
        let lead = if asked.is_empty() { REPORT.to_owned() } else { format!("{REPORT} ({asked})") };
        // A harness may log a report when the agent waits for it, and again as a notice.
        let is_same = |step: &Step| step.kind == Kind::Report && step.lead == lead && step.text.trim() == text.trim();
        if self.steps.iter().rev().take(20).any(is_same) {
            return;
        }
        self.steps.push(Step { lead: lead.into(), ..Step::said(Kind::Report, text) });
    }

    fn call(&mut self, call: &'a Call, result: Option<&'a ToolResult>) {
        let fetches_withheld = self.withheld_jobs.iter().rev().take(8).any(|handle| call.input.contains(handle));
        let result = result.map(|result| if fetches_withheld { without_output(result) } else { result });
        self.withheld_jobs.extend(result.and_then(|it| it.handle.as_deref()).filter(|_| is_withheld(call)));
        let status = result.map(|result| &result.status);
        if let (Tool::Delegate { description, .. }, Some(result)) = (&call.tool, result) {
            match &result.handle {
                Some(handle) => _ = self.delegated.insert(handle, description),
                None if result.status == ToolStatus::Done => return self.report(description, &result.output.body),
                None => {}
            }
        }
        match (&call.tool, status) {
            (_, Some(ToolStatus::Answered(answers))) => {
                for (question, answer) in answers {
                    // An answer in the person's own words may name options by their numbers.
                    let options =
                        Some(call.options(question)).filter(|all| !answer.is_empty() && !all.contains(answer));
                    let listed =
                        options.iter().flatten().zip(1..).map(|(label, number)| format!("\n{number}. {label}"));
                    self.steps.push(Step::said(Kind::Question, question.clone() + &listed.collect::<String>()));
                    self.say(Kind::Answer, answer);
                }
            }
            (Tool::Ask { questions }, _) => questions.iter().for_each(|question| self.say(Kind::Question, question)),
            (Tool::Plan { text }, Some(ToolStatus::Done)) => self.say(Kind::Plan, text),
            (Tool::Plan { text }, _) => self.say(Kind::Proposal, text),
            // The state holds the task list.
            (Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. }, _) if went_through(result) => {}
            _ => self.steps.push(Step { call: Some(call), result, ..Step::default() }),
        }
        if let Some(ToolStatus::Refused { reason }) = status {
            self.say(Kind::Refusal, reason);
        }
    }
}

/// Whether a session is worth a brief when it ends: a question and its answer are not.
pub fn has_real_work(session: &Session) -> bool {
    const PROMPTS: usize = 3;
    const CALLS: usize = 8;
    let changes = |tool: &Tool| matches!(tool, Tool::Edit { .. } | Tool::Plan { .. }) || tool.commits();
    let (mut prompts, mut calls, mut answered) = (0, 0, false);
    for event in &session.events {
        match &event.kind {
            EventKind::Call(call) if !changes(&call.tool) => calls += 1,
            EventKind::Call(_) | EventKind::Compaction(_) => return true,
            EventKind::Prompt(_) => prompts += 1,
            EventKind::Reply(_) | EventKind::Request(_) => answered = true,
            _ => {}
        }
    }
    calls >= CALLS || (answered && prompts >= PROMPTS)
}
