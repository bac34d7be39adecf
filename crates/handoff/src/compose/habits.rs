//! How work is finished in this session: which checks come before a hand-back, and who commits.

use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Tool, ToolStatus};

use super::{Writer, checks::Verdict, pick_up::Place};
use crate::{
    redact,
    shell::{Stage, commands, pushes},
    story::{Action, Ending, Occasion, Step},
    text::{code, ends, has_phrase},
};

/// How many of the last steps are looked through.
const STEPS: usize = 400;

/// A run with no edit between it and a hand-back or a commit counts as much as this many others.
const CLOSING: usize = 4;

const ASKS_FOR_COMMIT: &str = "commit|committed|push|pr|pull request|merge|rebase|amend|ship|\
    коммит|закоммить|コミット|提交|커밋";

struct Use<'a> {
    stage: Stage,
    job: String,
    script: &'a str,
    weight: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn habits(&mut self) {
        if self.story.actions().any(|action| action.edited().is_some()) {
            self.closing_checks();
            self.who_commits();
        }
    }

    fn closing_checks(&mut self) {
        let since_edit = self.story.actions().take(STEPS).take_while(|action| action.edited().is_none());
        let passed = since_edit.filter(|action| Verdict::of(action).is_some_and(|it| it != Verdict::Failed));
        let passed: IndexSet<String> = passed.filter_map(script).flat_map(commands).map(|it| it.text).collect();
        let usual = self.usual_checks();
        // A task that names the checks is more exact than a habit.
        let mut open_tasks = self.story.tasks.values().filter(|task| task.status.is_open());
        if open_tasks.any(|task| usual.iter().any(|(text, _)| task.subject.contains(text))) {
            return;
        }
        let (mut all, mut owed) = (Vec::new(), Vec::new());
        for (text, usual) in usual {
            // The whole script is redacted first, since a secret's name may stand in another part of it.
            let mut safe = commands(&redact(&ends(usual.script))).into_iter();
            let Some(command) = safe.find(|command| command.job == usual.job) else { continue };
            all.push(code(&command.text, 90));
            owed.extend((!passed.contains(&text)).then(|| code(&command.job, 40)));
        }
        let owed = match owed.len() {
            _ if all.is_empty() => return,
            _ if !self.is_changing_code() => String::new(),
            0 => " All have run since the last edit.".to_owned(),
            count if count == all.len() => " Still to do, once the change is whole.".to_owned(),
            _ => format!(" Still to run: {}.", owed.join(", ")),
        };
        self.note(Place::Checks, format!("This session finishes a change with {}.{owed}", all.join(", then ")));
    }

    fn is_changing_code(&self) -> bool {
        let mut edited = self.story.turn().flat_map(|step| &step.actions).filter_map(Action::edited);
        self.story.ending == Ending::MidTurn && edited.any(|path| !path.ends_with(".md"))
    }

    /// For each stage, the command that most often closed a piece of work.
    fn usual_checks(&self) -> Vec<(String, Use<'a>)> {
        let mut uses: IndexMap<String, Use> = IndexMap::new();
        let (mut closing, mut next_place) = (self.story.ending == Ending::Replied, self.story.now + 1);
        for step in self.story.steps.iter().rev().take(STEPS) {
            // A gap in the places is a message of the person's.
            closing |= std::mem::replace(&mut next_place, step.place) > step.place + 1;
            for action in step.actions.iter().rev() {
                closing = (closing || action.tool.commits()) && action.edited().is_none();
                let Some(script) = script(*action) else { continue };
                for command in commands(script) {
                    let Some(stage) = command.stage() else { continue };
                    let weight = if closing { CLOSING } else { 1 };
                    uses.entry(command.text).or_insert(Use { stage, job: command.job, script, weight: 0 }).weight +=
                        weight;
                }
            }
        }
        let mut usual: Vec<_> = uses.into_iter().filter(|(text, _)| is_whole_suite(text)).collect();
        usual.sort_by_key(|(_, it)| (it.stage, usize::MAX - it.weight));
        usual.dedup_by_key(|(_, it)| it.stage);
        let is_tested = usual.iter().any(|(_, it)| it.stage == Stage::Test);
        usual.retain(|(_, it)| it.stage != Stage::Build || !is_tested);
        usual
    }

    /// Only what happened: a habit is no permission, and a standing instruction overrides it.
    fn who_commits(&mut self) {
        let (mut commits, mut unasked, mut pushed, mut edited_since) = (0, 0, 0, false);
        for step in self.story.steps.iter().rev().take(STEPS) {
            for action in step.actions.iter().rev().filter(|action| action.went_through()) {
                edited_since |= commits == 0 && action.edited().is_some();
                pushed += usize::from(script(*action).is_some_and(pushes));
                if action.tool.commits() {
                    commits += 1;
                    unasked += usize::from(!self.was_asked_to_commit(step));
                }
            }
        }
        let pushes = if pushed == 0 { "never pushed".to_owned() } else { format!("pushes: {pushed}") };
        let when = match unasked {
            _ if commits == 0 => return,
            0 => "when asked",
            _ if unasked * 2 < commits => "mostly when asked",
            _ => "by itself once the checks pass",
        };
        let habit = format!("The agent has been committing {when} (commits: {commits}; {pushes}).");
        // Where git was asked, the workspace tells.
        let open = edited_since && self.options.git.is_none();
        self.note(Place::Commits, habit + if open { " It has not committed its latest edits." } else { "" });
    }

    /// Whether the request behind `step`, a later word of the person's, or the offer that a "yes" took up names a commit.
    fn was_asked_to_commit(&self, step: &Step) -> bool {
        let names_commit = |text: &str| has_phrase(&ends(text).to_lowercase(), ASKS_FOR_COMMIT);
        let messages = &self.story.messages;
        for message in messages[..messages.partition_point(|it| it.place < step.place)].iter().rev() {
            let offer = self.story.said_before(message.place).filter(|_| message.leans_on_reply());
            if names_commit(&message.text) || offer.and_then(|it| it.said.lines().last()).is_some_and(names_commit) {
                return true;
            } else if matches!(message.occasion, Occasion::Prompt) {
                break;
            }
        }
        false
    }
}

/// False for a command that picks out single tests, as a very long one does.
fn is_whole_suite(command: &str) -> bool {
    let narrows = |word: &str| ["-run", "-k", "-t", "--grep", "--filter"].contains(&word) || word.contains("::");
    command.len() <= 80 && !command.split([' ', '=']).any(narrows)
}

/// The script of a shell call that the person let run.
fn script(action: Action<'_>) -> Option<&str> {
    match (action.tool, action.outcome.map(|outcome| &outcome.status)) {
        (_, Some(ToolStatus::Refused { .. })) => None,
        (Tool::Shell { command, .. }, _) => Some(command),
        _ => None,
    }
}
