//! Parsing the host's lines: their words, `position` and `go`.

use std::iter::Peekable;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, CastlingMode, Chess, Move, Position};

use crate::chess::{Game, parse_fen, parse_fen_as};
use crate::engine::search::{Clock, Limits};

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

/// Reads what follows `position`.
pub(super) fn parse_position(text: &str, castling: CastlingMode) -> Result<Game> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let (setup, moves) =
        words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
    let start = match setup {
        ["startpos"] => Chess::new(),
        ["fen", fields @ ..] => {
            let fen = fields.join(" ");
            let needs_option = castling.is_standard()
                && parse_fen(&fen).is_ok_and(|start| start.castles().mode().is_chess960());
            ensure!(!needs_option, "`{fen}` is a Chess960 position; set UCI_Chess960 first");
            parse_fen_as(&fen, castling)?
        }
        _ => bail!(
            "expected `startpos` or `fen FEN`, and then perhaps `moves`, but found `{}`",
            setup.join(" ")
        ),
    };
    let mut position = start.clone();
    let mut game = Game { start, moves: Vec::new() };
    for (number, word) in moves.iter().enumerate().skip(1) {
        let played = parse_move(&position, word).with_context(|| format!("move {number} of the list"))?;
        position.play_unchecked(played);
        game.moves.push(played);
    }
    Ok(game)
}

/// Reads a legal move in UCI's notation.
fn parse_move(position: &Chess, word: &str) -> Result<Move> {
    let written = word.to_ascii_lowercase().parse::<UciMove>().ok();
    written
        .and_then(|written| written.to_move(position).ok())
        .ok_or_else(|| anyhow!("`{word}` is not a legal move"))
}

const KEYWORDS: [&str; 12] = [
    "searchmoves",
    "ponder",
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
    "infinite",
];

/// `go mate N` alone gives up this many plies beyond the mate's length, which allows for reductions.
const MATE_SLACK_PLIES: u32 = 16;

/// A `go` as the host wrote it.
#[derive(Debug, Default)]
pub(super) struct Go {
    pub(super) infinite: bool,
    pub(super) ponder: bool,
    /// What could not be understood.
    pub(super) warnings: Vec<String>,
    /// All the limits that do not depend on the position.
    limits: Limits,
    time: ByColor<Option<Duration>>,
    increment: ByColor<Duration>,
    moves_to_go: Option<u32>,
    search_moves: Vec<String>,
}

impl Go {
    /// Always succeeds, because the host is waiting for a move whatever it wrote.
    pub(super) fn parse(text: &str) -> Self {
        let mut go = Self::default();
        go.limits.started = Some(Instant::now());
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            match word {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                "searchmoves" => {
                    go.search_moves.extend(std::iter::from_fn(|| operand(&mut words).map(String::from)))
                }
                _ if KEYWORDS.contains(&word) => go.set(word, operand(&mut words)),
                _ => go.warnings.push(format!("go: `{word}` is unknown, and ignored")),
            }
        }
        if !go.warnings.is_empty() && !go.infinite && !go.has_limit() {
            // A mistyped limit must not turn into no limit.
            go.limits.depth = Some(1);
        }
        go
    }

    /// A negative number counts as zero: a clock that has run out.
    fn set(&mut self, keyword: &str, operand: Option<&str>) {
        let number = operand.and_then(|text| text.parse::<f64>().ok()).filter(|number| number.is_finite());
        let number = number.unwrap_or_else(|| {
            self.warnings.push(format!("go: `{keyword}` needs a number, and 0 is used"));
            0.0
        });
        let time = Duration::from_millis(number as u64);
        match keyword {
            "wtime" => self.time.white = Some(time),
            "btime" => self.time.black = Some(time),
            "winc" => self.increment.white = time,
            "binc" => self.increment.black = time,
            "movetime" => self.limits.movetime = Some(time),
            "movestogo" => self.moves_to_go = Some(number as u32),
            "depth" => self.limits.depth = Some(number as u32),
            "mate" => self.limits.mate = Some(number as u32),
            _ => self.limits.nodes = Some(number as u64),
        }
    }

    /// Whether the search has a limit, pondering aside.
    pub(super) fn has_limit(&self) -> bool {
        !self.infinite && (self.has_budget() || self.limits.mate.is_some())
    }

    fn has_budget(&self) -> bool {
        let Limits { depth, nodes, movetime, .. } = self.limits;
        depth.is_some() || nodes.is_some() || movetime.or(self.time.white).or(self.time.black).is_some()
    }

    /// The limits in `position`. Moves that are not legal there are added to the warnings.
    pub(super) fn limits(&mut self, position: &Chess) -> Limits {
        let mut limits = self.limits.clone();
        let us = position.turn();
        // Given only the other side's clock, that is the best guess at ours.
        let remaining = self.time[us].or(self.time[!us]).filter(|_| !self.infinite);
        limits.clock = remaining.map(|remaining| Clock {
            remaining,
            increment: self.increment[us],
            moves_to_go: self.moves_to_go,
        });
        if !self.has_budget() && !self.infinite {
            limits.depth = limits.mate.map(|moves| moves.saturating_mul(2).saturating_add(MATE_SLACK_PLIES));
        }
        for text in &self.search_moves {
            match parse_move(position, text) {
                Ok(played) => limits.search_moves.push(played),
                Err(error) => self.warnings.push(format!("go searchmoves: {error}")),
            }
        }
        limits
    }
}

/// The next word, unless it starts another part of the command.
fn operand<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Option<&'a str> {
    words.next_if(|word| !KEYWORDS.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(text: &str) -> Limits {
        Go::parse(text).limits(&Chess::new())
    }

    #[test]
    fn clocks_come_in_any_order_and_may_be_negative_or_missing() {
        let remaining = |text| limits(text).clock.unwrap().remaining.as_millis();
        assert_eq!(remaining("btime 5 wtime 700 binc 1"), 700);
        assert_eq!(remaining("wtime -30 btime 1000"), 0);
        assert_eq!(remaining("btime 900"), 900);
        assert_eq!(limits("wtime 9 winc 3 binc 4").clock.unwrap().increment.as_millis(), 3);
    }

    #[test]
    fn search_moves_end_at_the_next_keyword() {
        let limits = limits("searchmoves e2e4 d2d4 depth 3");
        assert_eq!((limits.search_moves.len(), limits.depth), (2, Some(3)));
    }

    #[test]
    fn a_mistyped_limit_still_ends() {
        for text in ["depth", "depth x", "dept 5", "movetime nan"] {
            let go = Go::parse(text);
            assert!(go.has_limit() && !go.warnings.is_empty(), "{text}");
        }
        assert!(!Go::parse("").has_limit());
    }
}
