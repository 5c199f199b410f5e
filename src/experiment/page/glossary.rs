//! The words of results that a newcomer would not know.

/// What shows that a page uses a term, the term, and the rest of its sentence.
const TERMS: [(&str, &str, &str); 10] = [
    ("material", "material", "is Tercet's own search with an evaluation that only counts the pieces."),
    ("heuristic", "heuristic", "is Tercet's own search with a hand-written evaluation."),
    ("default", "default", "is the net that comes with Tercet."),
    ("random", "random", "plays any legal move."),
    ("nodes=", "nodes", "are the positions that a player may look at for each move."),
    ("depth=", "depth", "is how many half-moves it looks ahead."),
    ("movetime=", "movetime", "is the milliseconds that it has for each move."),
    ("tc=", "tc", "is its clock: the seconds for the game, and those added at each move."),
    ("search=", "search", "names another search than the usual one."),
    (
        "version ",
        "version",
        "is the start of a hash of a player's files, which tells players of one name apart.",
    ),
];

/// Each term that `text` uses, with the rest of the sentence that explains it.
pub(crate) fn glossary(text: &str) -> Vec<[&'static str; 2]> {
    let used = TERMS.into_iter().filter(|(sign, ..)| text.contains(sign));
    used.map(|(_, term, meaning)| [term, meaning]).collect()
}
