//! The general rule: a telling word, and near it a value that looks like a secret.
//!
//! The surer the word and the closer the tie, the less the value needs to look like one.

use std::ops::Range;

use super::{
    MARK, after, before,
    cues::{self, Cue, Rank, listed},
    generated, place, run,
    value::{Look, Value, is_generated, is_letter, is_path, look},
};

/// How a value is joined to its name.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Tie {
    /// Later in the sentence.
    Near,
    /// The next word or argument, or a table's cell.
    Beside,
    /// After "is" or its like.
    Told,
    Assigned,
    /// Assigned where even a bare word is data: `NAME=word`, `--name word`.
    Literal,
}

/// The whole identifier that holds a telling word.
pub struct Name<'a> {
    pub text: &'a str,
    pub at: Range<usize>,
    pub rank: Rank,
    /// Whether it is sure enough to give away a value made of plain words.
    sure: bool,
}

/// The secrets that the telling word at `word` gives away.
pub fn secrets(text: &str, word: Range<usize>, rank: Rank) -> Vec<Range<usize>> {
    let Some(name) = Name::around(text, word, rank) else { return Vec::new() };
    let following = || match name.following() {
        found if name.rank == Rank::Hint => found,
        found => generated::password(text, name.at.end, found),
    };
    let mut found = name.column().unwrap_or_else(|| following().or_else(|| name.preceding()).into_iter().collect());
    found.extend(name.below());
    found
}

/// Whether the telling word at `word` makes a secret of `answer`.
pub fn asks_for(text: &str, word: Range<usize>, rank: Rank, answer: &str) -> bool {
    let least = |name: Name| if name.sure && name.rank == Rank::Password { Look::Weak } else { Look::Strong };
    let name = Name::around(text, word, rank).filter(|it| it.rank > Rank::Hint && !text[it.at.end..].starts_with('='));
    name.is_some_and(|name| look(answer, true) >= least(name) || is_generated(answer))
}

pub fn in_name(c: char) -> bool {
    is_letter(c) || c == '_' || c == '-'
}

/// The words of `snake_case`, `camelCase` or a phrase.
pub fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    let chunks = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && (*a < b'a' || *b >= b'a'));
    chunks.filter(|part| part[0].is_ascii_alphabetic()).filter_map(|part| str::from_utf8(part).ok())
}

impl<'a> Name<'a> {
    fn around(text: &'a str, word: Range<usize>, mut rank: Rank) -> Option<Self> {
        let found = text[word.clone()].trim_matches(|c: char| c.is_ascii_punctuation() || c == ' ');
        let word = place(text, found);
        let (head, tail) = (before(text, word.start), after(text, word.end));
        let (prefix, suffix) = (&head[head.trim_end_matches(in_name).len()..], &tail[..run(tail, in_name)]);
        let is_camel = found.starts_with(char::is_uppercase) && prefix.ends_with(char::is_lowercase);
        let glued = found.len() < 5 && prefix.ends_with(char::is_alphabetic) && !is_camel && !head.ends_with("\\n");
        let rest = suffix.strip_prefix(['s', 'S']).unwrap_or(suffix);
        let goes_on = rest
            .starts_with(|c: char| c.is_ascii_lowercase() || c.is_uppercase() && !found.ends_with(char::is_lowercase));
        if found.is_ascii() && (glued || goes_on) {
            return None;
        }
        let previous =
            parts(&head[head.floor_char_boundary(head.len().saturating_sub(16))..]).next_back().unwrap_or_default();
        if parts(rest).any(|part| listed("about", part)) || (listed("public", previous) && rank < Rank::Password) {
            return None;
        }
        let is = |word: &str| found.eq_ignore_ascii_case(word);
        let shouted = prefix.len() > 1 && !found.contains(char::is_lowercase);
        let granted = is("key") && listed("grants", previous);
        if granted || (is("key") && shouted) {
            rank = if previous.eq_ignore_ascii_case("secret") { Rank::Password } else { Rank::Key };
        }
        // These are also a test's result and everyday words.
        let doubtful = (is("pass") || is("clave") || is("creds")) && !shouted && !prefix.starts_with("--");
        let last = found.is_ascii() && (rest.len() < suffix.len() || (rest.contains(char::is_alphabetic) && !shouted));
        let sure = (rank == Rank::Password || granted || (shouted && !is("key"))) && !doubtful && !last;
        let at = word.start - prefix.len()..word.end + suffix.len();
        (!is("pass") || found != "PASS" || shouted || tail.starts_with('=')).then_some(Name { text, at, rank, sure })
    }

    /// Goes word by word through the rest of the sentence or statement.
    fn following(&self) -> Option<Range<usize>> {
        let (text, lead, mut at) = (self.text, before(self.text, self.at.start), self.at.end);
        // `direct` holds while only punctuation, types and words like "value" have come after the name.
        let (mut previous, mut direct, mut assigned, mut wrapped) = ("", true, false, false);
        for step in 0..if self.rank == Rank::Hint { 4 } else { 12 } {
            let (gap, value) = next_value(text, at)?;
            let word = if value.quoted { value.text } else { &value.text[..run(value.text, in_name)] };
            let (breaks, assigns) = (gap.contains('\n') || gap.contains("\\n"), assigns(gap));
            let parted = gap.contains([',', ';', '。']) || gap.contains(". ");
            let is_line_number = breaks && text[value.next..].starts_with(['\t', '→']);
            let is_filler = listed("filler", word) || is_line_number;
            let is_field = is_filler && direct && (breaks || word.starts_with(['v', 'V', 'd']));
            let opens_block = (step == 0 && lead.starts_with("##")) || (direct && assigned && wrapped);
            let is_over = (breaks && !assigns && !opens_block) || (parted && (assigned || !gap.contains(',')));
            let is_part = step == 0 && [".", "/", "@"].contains(&gap);
            let is_inner_name = gap.contains('{') && value.quoted && !is_filler && text[value.next..].starts_with(':');
            if (is_over && !is_field) || is_part || is_inner_name || text[value.start..].starts_with(MARK) {
                return None;
            }
            let is_typed = assigned && step <= 3 && gap.ends_with(" = ");
            let is_labelled = (assigns && !assigned && !parted) || !gap.is_ascii() || gap.contains('/');
            let tie = match () {
                () if step == 0 && self.takes_literal(gap) => Tie::Literal,
                () if breaks && !lead.trim_matches([' ', '-', '"']).is_empty() => Tie::Beside,
                () if previous == "type" => Tie::Near,
                () if (direct && assigns && !parted) || is_typed => Tie::Assigned,
                () if direct && value.quoted && (gap == " " || self.takes_argument(gap, &value)) => Tie::Assigned,
                () if listed("link", previous) || gap.contains(['是', '为', '為', 'は', '는', '은']) => Tie::Told,
                () if direct && assigned && !parted => Tie::Told,
                () if direct || is_labelled => Tie::Beside,
                () => Tie::Near,
            };
            let is_setting =
                (breaks || parted || !direct) && value.text[word.len()..].trim_end_matches('=').starts_with('=');
            let is_about = || parts(word).next_back().is_some_and(|it| listed("about", it));
            let is_header =
                step == 0 && gap == ": " && self.is_cookie(&value) && after(text, value.next).starts_with("; ");
            if is_header || (!is_filler && !is_setting && self.gives_away(&value, tie)) {
                return Some(self.extent(&value));
            } else if let Some(phrase) = (tie == Tie::Assigned).then(|| self.bare_phrase(value.start)).flatten() {
                return Some(phrase);
            } else if !is_filler && (wrapped || breaks || is_about()) {
                return None;
            }
            let is_done = (value.quoted && (assigned || assigns || is_filler)) || is_path(value.text);
            at = if is_done { value.next } else { value.start + run(value.text, in_name) };
            at = text.ceil_char_boundary(at.max(value.start + 1));
            let is_string_prefix = word.len() <= 2 && text[at..].starts_with(['"', '\'']);
            (previous, direct) = (word, direct && (is_filler || is_string_prefix));
            (assigned, wrapped) = (assigned || (step == 0 && assigns), wrapped || breaks);
        }
        None
    }

    /// As in `NAME=word`, `--name word` or a line of a netrc file.
    fn takes_literal(&self, gap: &str) -> bool {
        let is_netrc = || before(self.text, self.at.start).contains("machine ");
        gap == "=" || (gap == " " && (self.text[self.at.start..].starts_with("--") || is_netrc()))
    }

    /// As in `setName("value")`, `.name("value")` or `define("NAME", "value")`.
    fn takes_argument(&self, gap: &str, value: &Value) -> bool {
        let (lead, name) = (&self.text[..self.at.start], &self.text[self.at.clone()]);
        let is_setter = matches!(parts(name).next(), Some("set" | "with" | "Set" | "With")) || lead.ends_with('.');
        let is_pair = gap.contains(',') && (lead.ends_with("(\"") || lead.ends_with("('"));
        (is_pair || (is_setter && gap == "(")) && self.text[value.next..].starts_with(')')
    }

    /// A cookie header is secret to its end.
    fn extent(&self, value: &Value) -> Range<usize> {
        let place = value.place(self.text);
        let is_cookie = self.is_cookie(value);
        place.start..place.end + run(&self.text[place.end..], |c| is_cookie && !"\n\"'`\\".contains(c))
    }

    fn is_cookie(&self, value: &Value) -> bool {
        self.text[self.at.clone()].eq_ignore_ascii_case("cookie") && value.text.contains('=')
    }

    /// Several bare words that fill the rest of a setting's line.
    fn bare_phrase(&self, at: usize) -> Option<Range<usize>> {
        let line = self.sure.then(|| after(self.text, at).trim_end())?;
        let is_word = |it: &str| it.len() > 2 && it.bytes().all(|it| it.is_ascii_lowercase()) && !listed("prose", it);
        (line.matches(' ').count() >= 3 && line.split(' ').all(is_word)).then(|| place(self.text, line))
    }

    /// As in "use … as the admin password".
    fn preceding(&self) -> Option<Range<usize>> {
        let words = (self.rank > Rank::Hint).then(|| before(self.text, self.at.start))?.rsplit(' ').take(6);
        let is_loose = |word: &str| matches!(word, "for" | "#" | "//");
        let mut words = words.filter(|word| !word.is_empty()).skip_while(|it| !listed("link", it) && !is_loose(it));
        let (link, word) = (words.next()?, words.next()?);
        let value = Value::at(self.text, place(self.text, word).start);
        if is_loose(link) && !(value.quoted && matches!(look(value.text, true), Look::Strong | Look::Random)) {
            return None;
        }
        let is_name = look(value.text, value.quoted) == Look::Weak && word.contains(['.', '`']);
        (!is_name && self.gives_away(&value, Tie::Beside)).then(|| value.place(self.text))
    }

    pub fn gives_away(&self, value: &Value, tie: Tie) -> bool {
        // Most words are settled here, which saves time.
        if tie < Tie::Told && value.text.len() < 12 && value.text.bytes().skip(1).all(|it| it.is_ascii_lowercase()) {
            return false;
        }
        let (text, is_password) = (value.text, self.sure && self.rank == Rank::Password);
        let is_string = value.quoted && !self.text[..value.start].ends_with('`');
        let is_data = value.quoted || (tie == Tie::Literal && !self.text[value.next..].starts_with([',', ')', '}']));
        let is_name = || text.contains('_') || text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_numbered = || text.trim_end_matches(char::is_numeric).len() + 1 == text.len();
        match (look(text, value.quoted), tie) {
            (Look::Harmless, _) => false,
            (Look::Random, _) => tie > Tie::Near || self.rank > Rank::Hint,
            (Look::Hash, _) if self.rank == Rank::Hint => tie >= Tie::Told && text.len() >= 32 && !text.contains('-'),
            (Look::Hash, _) => tie > Tie::Near || (is_password && is_string),
            (Look::Strong, _) => tie > Tie::Near || is_password,
            (_, _) if self.rank == Rank::Hint => false,
            // A variable such as `password2`.
            (Look::Weak, _) if !is_data && is_numbered() && tells(text) => false,
            (Look::Weak, Tie::Near) => is_password && text.len() >= 6 && !is_name() && is_string,
            (Look::Weak, Tie::Beside) => is_password && text.len() >= 6 && !is_name(),
            (Look::Weak, _) => self.sure || (text.len() >= 6 && text.contains(char::is_numeric) && !is_name()),
            (_, _) if !self.sure || tie < Tie::Told => false,
            (Look::Number, _) => text.len() >= if is_password { 4 } else { 10 },
            (Look::Words, _) if is_password => self.is_passphrase(value, tie, is_data),
            (Look::Words, _) => is_data && text.len() >= 8 && text.chars().all(char::is_alphabetic) && !tells(text),
        }
    }

    /// Whether plain words that are tied to a password's name are its value, and not a message, a variable or a type.
    fn is_passphrase(&self, value: &Value, tie: Tie, is_data: bool) -> bool {
        let (text, rest) = (value.text, after(self.text, value.next).trim_start());
        let is_lower = text.len() >= 6 && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let is_prose = || tells(text) || text.split(' ').any(|it| listed("prose", it));
        let in_environment = tie == Tie::Literal && !self.text[self.at.clone()].contains(char::is_lowercase);
        match () {
            () if !text.is_ascii() || text.ends_with([':', '.']) || listed("about", text) => false,
            () if text.contains(' ') => !(text.starts_with(char::is_uppercase) && is_prose()),
            () if text.contains(char::is_numeric) && text.matches(char::is_alphabetic).count() > 2 => true,
            () if tells(text) => in_environment && !text.contains('_'),
            () if is_data => tie > Tie::Told || !self.text[..value.start].ends_with('`'),
            () if tie == Tie::Told => is_lower && text.matches('-').count() >= 3,
            () => is_lower && (rest.is_empty() || rest.starts_with(['#', '|', '<'])),
        }
    }
}

/// Whether `text` holds a telling word itself.
fn tells(text: &str) -> bool {
    cues::all(text).iter().any(|(_, cue)| matches!(cue, Cue::Word(_)))
}

pub fn assigns(gap: &str) -> bool {
    let is_cell = gap.contains("||") || (gap.contains('|') && !gap.starts_with(['"', '\'']));
    (gap.contains([':', '=', '：']) && !gap.contains("::")) || gap.starts_with('>') || gap.contains("<-") || is_cell
}

/// The punctuation from `at` on, and the value after it.
pub fn next_value(text: &str, at: usize) -> Option<(&str, Value<'_>)> {
    text[at..].char_indices().take(80).find_map(|(offset, c)| {
        let (start, gap) = (at + offset, &text[at..at + offset]);
        // A quote right after a word closes it, unless the word is a string's prefix.
        let closes = (offset == 0 && !text[..at].ends_with([' ', 'b', 'r', 'f', 'N'])) || gap == "\\";
        let is_sign =
            ("$#".contains(c) && offset > 0) || ("!@%^&*+/~._<{-".contains(c) && gap.ends_with([' ', '=', ':']));
        let leads = is_sign && text[start + 1..].starts_with(|c: char| is_letter(c) || "{(!@#$%^&".contains(c));
        let is_bare = (is_letter(c) && !gap.ends_with('\\')) || leads || text[start..].starts_with(MARK);
        let quoted = if closes || is_letter(c) { None } else { Value::quoted(text, start) };
        Some((gap, quoted.or_else(|| is_bare.then(|| Value::bare(text, start)))?))
    })
}
