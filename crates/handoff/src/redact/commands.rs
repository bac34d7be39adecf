//! Passwords that are known by their place: in a connection string, after a program's option, or in a pipe.

use std::ops::Range;

use super::{
    REACH, after, before,
    cues::listed,
    place, run,
    value::{Look, Value, is_letter, is_stand_in, look},
};

/// The password in `user:password@host`, or the token in `scheme://token@host`. The `@` stands at `at`.
pub fn before_host(text: &str, at: usize) -> Option<Range<usize>> {
    let (line, host) = (before(text, at), after(text, at + 1));
    let word = line.rsplit(|c: char| !c.is_ascii_graphic() || "\"'`".contains(c)).next()?;
    let (login, in_url) = word.rsplit_once("://").map_or((word, false), |it| (it.1, true));
    let is_oracle = word.contains(":thin:") || line.contains("sqlplus ");
    let Some((user, password)) = login.split_once(if is_oracle { '/' } else { ':' }) else {
        return (in_url && !login.contains('/') && look(login, true) >= Look::Hash).then(|| place(text, login));
    };
    let is_secret = if in_url || is_oracle || host.starts_with("tcp(") || host.starts_with("unix(") {
        let is_port = password[run(password, char::is_numeric)..].starts_with('/');
        !(is_stand_in(password) || listed("password", password) || is_port || (in_url && user.contains('/')))
    } else {
        let is_host = host.starts_with(is_letter) && !host.starts_with("sha256") && !matches!(user, "mailto" | "npm");
        is_host && user.ends_with(is_letter) && !password.contains([':', '/']) && look(password, false) >= Look::Weak
    };
    is_secret.then(|| place(text, password))
}

/// The password that follows `option`, in the command whose program is named at `name`.
pub fn argument(text: &str, name: Range<usize>, option: &str) -> Option<Range<usize>> {
    let near = &text[name.start..text.floor_char_boundary(name.start + REACH)];
    let end = near.match_indices('\n').map(|it| it.0).find(|at| !near[..*at].ends_with('\\'));
    let (program, line) = (&text[name.clone()], &near[..end.unwrap_or(near.len())]);
    let is_option = |at: &usize| line[..*at].ends_with(' ') && !line[at + option.len()..].starts_with('-');
    let at = line.match_indices(option).map(|it| it.0).find(is_option)?;
    let rest = &line[at + option.len()..];
    let is_inside_word = before(text, name.start).trim_end_matches("un").ends_with(|c| is_letter(c) || c == '.');
    // With these, a word after a space is a database or a file.
    let is_prompted = ["mysql", "mariadb", "7z ", "rar"].contains(&program) && rest.starts_with(' ');
    if is_inside_word || is_prompted || line[..at].contains(['|', ';', '&', '`']) {
        return None;
    }
    let mut words = rest.trim_start_matches('=').split_whitespace().take_while(|it| !it.starts_with(['|', '&', '>']));
    let word = if matches!(option, "-b" | "add_user" | "/user") { words.skip(1).last() } else { words.next() };
    let value = Value::at(text, place(text, word?).start).text;
    let password = if matches!(option, "-u" | "--user" | "-U") { value.split_once([':', '%'])?.1 } else { value };
    let is_port = password.split(':').all(|number| number.parse::<u16>().is_ok());
    let is_given = password.len() > 2 && !password.starts_with('-') && !is_stand_in(password) && !is_port;
    is_given.then(|| place(text, password))
}

/// The last of several arguments, which start at `at`, if it is a string that looks like a password.
pub fn last_string(text: &str, at: usize) -> Option<Range<usize>> {
    let line = after(text, at);
    let last = line[..line.find("\")").or_else(|| line.find("')"))?].rsplit_once(',')?.1.trim_start();
    let value = Value::quoted(text, place(text, last).start)?;
    (look(value.text, true) >= Look::Weak).then(|| value.place(text))
}

/// What `echo`, `printf` or `<<<` feeds to the command that reads a password at `at`.
pub fn piped(text: &str, at: Range<usize>) -> Option<Range<usize>> {
    let echoed = || {
        let (source, _) = before(text, at.start + 1).rsplit_once('|')?;
        let (_, arguments) = source.rsplit_once("echo ").or_else(|| source.rsplit_once("printf "))?;
        let word = arguments.split_whitespace().find(|word| !word.starts_with('-') && !word.contains("%s"))?;
        // Inside quotes, these marks end no command.
        let start = place(text, word).start;
        let end = Value::quoted(text, start).map_or(start, |string| string.next);
        let outside = [place(text, arguments).start..start, end..place(text, arguments).end];
        outside.into_iter().all(|it| text.get(it).is_some_and(|it| !it.contains([';', '|']))).then_some(word)
    };
    let is_exact = !text[at.clone()].starts_with("sudo") || text[at.clone()].ends_with('S');
    let fed = after(text, at.end).split_once("<<<").map(|it| it.1.trim_start()).or_else(echoed).filter(|_| is_exact)?;
    let value = Value::at(text, place(text, fed).start).text.trim_end_matches("\\n");
    let password = value.split_once(':').filter(|_| text[at].eq("chpasswd")).map_or(value, |it| it.1);
    (password.len() >= 3 && !is_stand_in(password)).then(|| place(text, password))
}
