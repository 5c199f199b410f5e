//! The `go` command.

use std::iter::Peekable;
use std::time::{Duration, Instant};

use shakmaty::{ByColor, Chess, Position};

use super::position::parse_move;
use crate::engine::search::{Clock, Limits};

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
    pub(super) complaints: Vec<String>,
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
                _ => go.complaints.push(format!("go: `{word}` is unknown, and ignored")),
            }
        }
        if !go.complaints.is_empty() && !go.infinite && !go.ends_unasked() {
            // A mistyped limit must not turn into no limit.
            go.limits.depth = Some(1);
        }
        go
    }

    /// A negative number counts as zero: a clock that has run out.
    fn set(&mut self, keyword: &str, operand: Option<&str>) {
        let number = operand.and_then(|text| text.parse::<f64>().ok()).filter(|number| number.is_finite());
        let number = number.unwrap_or_else(|| {
            self.complaints.push(format!("go: `{keyword}` needs a number, and 0 is used"));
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
    pub(super) fn ends_unasked(&self) -> bool {
        !self.infinite && (self.has_budget() || self.limits.mate.is_some())
    }

    fn has_budget(&self) -> bool {
        let Limits { depth, nodes, movetime, .. } = self.limits;
        depth.is_some() || nodes.is_some() || movetime.or(self.time.white).or(self.time.black).is_some()
    }

    /// The limits in `position`. Moves that are not legal there are added to the complaints.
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
                Err(error) => self.complaints.push(format!("go searchmoves: {error}")),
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
            assert!(go.ends_unasked() && !go.complaints.is_empty(), "{text}");
        }
        assert!(!Go::parse("").ends_unasked());
    }
}
