//! Where the work broke off, what is still owed, and what comes next.

use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Tool, ToolStatus};

use super::{
    Writer,
    checks::{Verdict, checks_in},
    progress::LOOK_BACK,
};
use crate::{
    page::Section,
    remarks::{closing_question, offers, upshot},
    shell::{commands, without_filter},
    story::{Action, Ending, Occasion},
    text::{clean, clip, code, line, quoted},
};

const LOOK_AGAIN: &str = "Next: look there again, then make the change or give the answer that this was leading to.";

/// The items of the section, in order.
pub(super) enum Place {
    Ending,
    Planning,
    Person,
    Agent,
    Thought,
    Next,
    Unchecked,
    Unused,
    Task,
    List,
    Plan,
    Checks,
    Commits,
    Offer,
    Uncommitted,
    Background,
}

impl Writer<'_> {
    pub(super) fn note(&mut self, place: Place, item: String) {
        self.page.put(Section::PickUp, place as usize, item);
    }

    pub(super) fn where_to_pick_up(&mut self) {
        let Some(latest) = self.story.latest.map(|at| &self.story.messages[at]) else { return };
        let state = match self.story.ending {
            Ending::Unanswered if latest.asks() => "The latest request is unanswered. Start with it.",
            Ending::Unanswered => "Nothing has been done on the latest request yet. Start with it.",
            Ending::MidTurn => {
                "The latest request is unfinished: the log ends in mid-turn. Carry on without waiting to be asked, and \
                 redo nothing that is done."
            }
            Ending::Interrupted => "The person interrupted the last step. Do not resume it unless they ask.",
            Ending::Replied => {
                "The agent spoke last, as shown above. Unless that leaves something open, the next move is the person's."
            }
        };
        self.note(Place::Ending, state.to_owned());
        if self.story.planning {
            let mode =
                "The session was in plan mode: put a plan to the person, and change no code until they accept it.";
            self.note(Place::Planning, mode.to_owned());
        }
    }

    /// Says again, in one place, the last moves of an open turn, and what follows from them.
    pub(super) fn last_moves(&mut self) {
        let story = self.story;
        if story.ending != Ending::MidTurn {
            return;
        }
        if let Some(message) =
            story.messages.last().filter(|it| it.place > story.turn_start() && story.now - it.place < 8)
            && !message.text.is_empty()
        {
            let words = quoted(&clip(&clean(&message.text), 240));
            self.note(Place::Person, format!("The person last said:\n  {words}"));
        }
        if let Some(step) = story.said_before(usize::MAX).filter(|step| step.place > story.turn_start())
            && let Some(intent) = clean(&step.said).lines().last()
        {
            self.note(Place::Agent, format!("The agent last said: {}", clip(intent, 240)));
        }
        let mut upshots = story.thoughts.iter().rev().take(3).map(|thought| upshot(&clean(thought), 3));
        if let Some(thought) = upshots.find(|upshot| !upshot.is_empty()) {
            self.note(Place::Thought, format!("It last thought, to itself: {}", clip(&thought, 400)));
        }
        let turn = story.turn().flat_map(|step| step.actions.iter().rev().copied());
        let turn: Vec<Action> = turn.filter(|action| !action.is_bookkeeping()).take(LOOK_BACK).collect();
        self.next_move(&turn);
        self.unchecked_edits(&turn);
    }

    /// What the last action of the `turn`, which is given newest first, calls for.
    fn next_move(&mut self, turn: &[Action]) {
        let Some(last) = turn.first() else { return };
        let did = self.action(last, 240);
        let last_check = turn.iter().take_while(|it| it.edited().is_none()).find(|it| !checks_in(it).is_empty());
        let next = match (last.tool, last_check.and_then(|check| Some((Verdict::of(check)?, self.rerun(check)?)))) {
            (Tool::Edit { .. }, _) if last.outcome.is_none() => {
                "Look at the file: if the edit is there, go on, and if not, make it.".to_owned()
            }
            (Tool::Read { .. } | Tool::Search { .. }, _) if last.outcome.is_none() => LOOK_AGAIN.to_owned(),
            _ if last.outcome.is_none() && !checks_in(last).is_empty() => {
                "Next: run that again, and fix what it reports.".to_owned()
            }
            _ if last.outcome.is_none() => {
                "Next: repeat it, unless it changes something and already took effect.".to_owned()
            }
            (_, Some((Verdict::Failed, command))) => {
                format!("Next: fix the failure of {command}, which nothing has mended yet, and run it again.")
            }
            (_, Some((Verdict::Unclear, command))) if !checks_in(last).is_empty() => {
                format!("A filter may have hidden a failure. Next: run {command} unfiltered, then the step after it.")
            }
            (_, Some((Verdict::Passed | Verdict::EndsWell, _))) if !checks_in(last).is_empty() => {
                "It shows no failure. Next: the step after it.".to_owned()
            }
            _ if !last.went_through() => "Next: deal with that.".to_owned(),
            (Tool::Read { .. } | Tool::Search { .. }, _) => LOOK_AGAIN.to_owned(),
            (Tool::Edit { .. }, _) => "That edit is applied.".to_owned(),
            (Tool::Delegate { .. }, _) if Verdict::of(last).is_some() => {
                "The report came and is unused: `recall` has it.".to_owned()
            }
            _ => String::new(),
        };
        self.note(Place::Next, format!("Its last action: {did}. {next}").trim_end().to_owned());
    }

    /// The command of an action, without what only trims its output.
    fn rerun(&self, action: &Action) -> Option<String> {
        let Tool::Shell { command, .. } = action.tool else { return None };
        Some(self.command(without_filter(&clean(command)), 200))
    }

    fn unchecked_edits(&mut self, turn: &[Action]) {
        let edited = turn.iter().take_while(|action| checks_in(action).is_empty()).filter_map(Action::edited);
        let edited: IndexSet<&str> = edited.filter(|path| !path.ends_with(".md")).collect();
        let Some(last) = edited.first() else { return };
        let how = if last.ends_with(".sh") {
            // No test suite covers a script: it is checked by being run.
            let name = last.rsplit('/').next().unwrap_or(last);
            let runs = |action: &Action| match action.tool {
                Tool::Shell { command, .. } => commands(command).iter().any(|it| it.job.contains(name)),
                _ => false,
            };
            let run = self.story.actions().take(LOOK_BACK).find(runs).and_then(|action| self.rerun(&action));
            run.or_else(|| Some(code(self.files.relative(last), 120)))
        } else {
            self.usual_check(turn)
        };
        let names: Vec<&str> = edited.iter().map(|path| self.files.short(path)).collect();
        let how = how.map(|command| format!(". Once the change is whole, run {command}")).unwrap_or_default();
        let names = line(&names.join(", "), 200);
        self.note(Place::Unchecked, format!("Edited for this request, and not built or tested since: {names}{how}"));
    }

    /// The check that this `turn` has yet to get through, or else the one that is run most often.
    fn usual_check(&self, turn: &[Action]) -> Option<String> {
        let is_check = |action: &Action| !checks_in(action).is_empty();
        let is_open = |action: &Action| !matches!(Verdict::of(action), Some(Verdict::Passed | Verdict::EndsWell));
        if let Some(open) = turn.iter().find(|it| is_check(it)).filter(|it| is_open(it)) {
            return self.rerun(open);
        }
        let mut runs: IndexMap<String, usize> = IndexMap::new();
        for command in self.story.actions().take(LOOK_BACK).filter(is_check).take(12).filter_map(|it| self.rerun(&it)) {
            *runs.entry(command).or_default() += 1;
        }
        runs.into_iter().rev().max_by_key(|(_, count)| *count).map(|(command, _)| command)
    }

    /// What the agent last offered to do, if the talk has since gone on without any edit.
    pub(super) fn open_offer(&mut self) {
        let story = self.story;
        let mut since_edit =
            story.steps.iter().rev().take(30).take_while(|it| it.actions.iter().all(|it| it.edited().is_none()));
        let Some(step) = since_edit.find(|step| offers(&step.said)) else { return };
        let mut answers = story.messages.iter().skip_while(|message| message.place < step.place);
        // An offer that was just made is on the page, and one that was taken up is no longer open.
        if answers.next().is_some_and(|answer| answer.place < story.turn_start() && !answer.leans_on_reply())
            && let Some(offer) = closing_question(&clean(&step.said))
        {
            self.note(Place::Offer, format!("The agent's last offer, with no edit since: {}", clip(&offer, 320)));
        }
    }

    pub(super) fn loose_ends(&mut self) {
        self.commit_put_off();
        for (at, (handle, tool)) in self.story.running.iter().enumerate().rev().take(3) {
            let item =
                format!("In the background, with no end seen ({}): {}", line(handle, 40), self.describe(tool, 70));
            self.page.put(Section::PickUp, Place::Background as usize + at, item);
        }
    }

    /// A commit that the person stopped only to ask something is easily forgotten once the talk moves on.
    fn commit_put_off(&mut self) {
        let story = self.story;
        let Some(commit) = story.actions().take(LOOK_BACK).find(|action| action.tool.commits()) else { return };
        let stopped = matches!(commit.outcome.map(|outcome| &outcome.status), Some(ToolStatus::Refused { .. }));
        let mut questions = story.messages.iter().rev().filter(|message| message.asks());
        let is_clean = self.options.git.is_some_and(|git| git.changes.is_empty());
        if stopped
            && !is_clean
            && questions.any(|it| matches!(it.occasion, Occasion::Refusal(tool) if std::ptr::eq(tool, commit.tool)))
        {
            let what = self.describe(commit.tool, 130);
            self.note(
                Place::Uncommitted,
                format!("Loose end: a commit was put off for a question, and has not been made since ({what})."),
            );
        }
    }
}
