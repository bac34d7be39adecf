//! The word lists, and the search for places where a secret may be near.

use std::{ops::Range, sync::LazyLock};

use foldhash::{HashMap, HashSet};

use super::shapes::Shape;

/// How surely a word names a secret.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rank {
    Hint,
    Key,
    Password,
}

#[derive(Clone, Copy)]
pub enum Cue {
    Word(Rank),
    Token(Shape),
    KeyBlock,
    /// A program, and its option that takes a password.
    Program(&'static str),
    /// Part of a command that reads a password from its input.
    Pipe,
    /// A function whose last argument is a password.
    Call,
}

const PROGRAMS: &str = "mysql -p,mariadb -p,mongo -p,sqlcmd -P,bcp -P,isql -P,sshpass -p,login -p,redis-cli -a,curl -u,\
    curl --user,ldap -w,zip -P,7z+ -p,rar -p,openssl -k,smbclient -U,mosquitto -P,ipmitool -P,cqlsh -p,htpasswd -b,\
    rabbitmqctl add_user,net+use /user";
const CALLS: &str = "login(,auth(,auth=(,credential(,credentials(,connection(,authenticate(,jwt.sign(";
const PIPES: &str =
    "sudo -S,sudo -kS,-stdin,chpasswd,| passwd,--with-token,kinit,cryptsetup,--passphrase-fd,secret set,secret put";

/// Each word of words.txt, after the name of its list.
fn words() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../data/words.txt").split("\n[").skip(1).flat_map(|list| {
        let name = list.split(']').next().unwrap_or_default();
        list.lines().skip(1).flat_map(str::split_ascii_whitespace).map(move |word| (name, word))
    })
}

/// Whether `word` is in one of the lists of words.txt, in either case.
pub fn listed(list: &str, word: &str) -> bool {
    static WORDS: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| words().collect());
    word.len() < 16 && WORDS.contains(&(list, &word.to_ascii_lowercase()))
}

/// Whether `text` holds a technical term with digits, such as `sha256`.
pub fn has_term(text: &str) -> bool {
    static TERMS: LazyLock<Vec<&str>> = LazyLock::new(|| words().filter(|it| it.0 == "term").map(|it| it.1).collect());
    let lower = text.to_ascii_lowercase();
    TERMS.iter().any(|term| lower.contains(term))
}

/// Cues by a hash of their first three bytes. An automaton would take longer to build than most texts take to search.
struct Index {
    is_used: Vec<bool>,
    cues: HashMap<u16, Vec<(String, Cue)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let ranks = [("hint", Rank::Hint), ("key", Rank::Key), ("password", Rank::Password)];
    let telling = words().filter_map(|(list, word)| Some((word, Cue::Word(ranks.iter().find(|it| it.0 == list)?.1))));
    let programs = PROGRAMS.split(',').filter_map(|it| it.split_once(' ')).map(|it| (it.0, Cue::Program(it.1)));
    let tokens = Shape::all().map(|shape| (shape.prefix, Cue::Token(shape)));
    let pipes = PIPES.split(',').map(|it| (it, Cue::Pipe)).chain(CALLS.split(',').map(|it| (it, Cue::Call)));
    let mut index = Index { is_used: vec![false; 1 << 16], cues: HashMap::default() };
    for (text, cue) in tokens.chain([("-----BEGIN", Cue::KeyBlock)]).chain(programs).chain(pipes).chain(telling) {
        let text = text.replace('+', " ");
        let start = hash(text.bytes().take(3).fold(0, slide));
        index.is_used[usize::from(start)] = true;
        index.cues.entry(start).or_default().push((text, cue));
    }
    index
});

/// The last three bytes, without their case.
fn slide(window: u32, byte: u8) -> u32 {
    (window << 8 | u32::from(byte)) & 0x005f_5f5f
}

fn hash(window: u32) -> u16 {
    (window.wrapping_mul(0x9e37_79b1) >> 16) as u16
}

/// Where each cue stands, in the order of the text. The case of ASCII letters is ignored.
pub fn all(text: &str) -> Vec<(Range<usize>, Cue)> {
    let (index, bytes, mut found, mut window) = (&*INDEX, text.as_bytes(), Vec::new(), 0);
    for (last, byte) in bytes.iter().enumerate() {
        window = slide(window, *byte);
        if index.is_used[usize::from(hash(window))]
            && let Some(at) = last.checked_sub(2)
        {
            let fits =
                |word: &str| bytes.get(at..at + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()));
            found.extend(
                index.cues[&hash(window)].iter().filter(|it| fits(&it.0)).map(|it| (at..at + it.0.len(), it.1)),
            );
        }
    }
    found
}
