//! Taking a line from the host apart.

const COMMANDS: [&str; 15] = [
    "uci",
    "debug",
    "isready",
    "setoption",
    "register",
    "ucinewgame",
    "position",
    "go",
    "stop",
    "ponderhit",
    "quit",
    "bench",
    "eval",
    "genfens",
    "spsa",
];

/// A line's first word, and the rest.
pub(super) fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

/// `line` from its first command on, as the protocol passes over unknown words; all of it if it has none.
pub(super) fn from_command(line: &str) -> &str {
    let mut rest = line;
    loop {
        match first_word(rest) {
            ("", _) => return line,
            (word, _) if COMMANDS.contains(&word) => return rest,
            (_, after) => rest = after,
        }
    }
}
