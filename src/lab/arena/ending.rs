//! How games end: by the rules, by adjudication, or by forfeit.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, Color, EnPassantMode, Position};

use crate::chess::Game;
use crate::lab::player::ForfeitReason;

/// Why a game ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    Checkmate,
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
    AdjudicatedWin,
    AdjudicatedDraw,
    MoveLimit,
    Crash,
    Hang,
    IllegalMove,
    Time,
}

impl From<ForfeitReason> for Ending {
    fn from(reason: ForfeitReason) -> Self {
        match reason {
            ForfeitReason::Crash => Self::Crash,
            ForfeitReason::Hang => Self::Hang,
            ForfeitReason::IllegalMove => Self::IllegalMove,
            ForfeitReason::Time => Self::Time,
        }
    }
}

impl Ending {
    /// The value of PGN's `Termination` tag.
    pub(super) fn termination(self) -> &'static str {
        match self {
            Self::AdjudicatedWin | Self::AdjudicatedDraw | Self::MoveLimit => "adjudication",
            Self::Crash | Self::Hang => "abandoned",
            Self::IllegalMove => "rules infraction",
            Self::Time => "time forfeit",
            _ => "normal",
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::Repetition => "threefold repetition",
            Self::FiftyMoves => "fifty-move rule",
            Self::InsufficientMaterial => "insufficient material",
            Self::AdjudicatedWin => "adjudicated win",
            Self::AdjudicatedDraw => "adjudicated draw",
            Self::MoveLimit => "move limit",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::IllegalMove => "illegal move",
            Self::Time => "out of time",
        })
    }
}

/// The positions of a game so far.
#[derive(Default)]
pub(crate) struct Repetitions(Vec<Zobrist64>);

impl Repetitions {
    /// Where `game` stands, how it got there, and whether the rules end it there.
    pub(crate) fn of(game: &Game) -> (Chess, Self, Option<Ending>) {
        let mut position = game.start.clone();
        let mut history = Self::default();
        for &played in &game.moves {
            history.0.push(position.zobrist_hash(EnPassantMode::Legal));
            position.play_unchecked(played);
        }
        let ending = history.reach(&position);
        (position, history, ending)
    }

    /// Adds the next position, and says whether the rules end the game there.
    pub(crate) fn reach(&mut self, position: &Chess) -> Option<Ending> {
        let key = position.zobrist_hash(EnPassantMode::Legal);
        self.0.push(key);
        if position.legal_moves().is_empty() {
            Some(if position.is_check() { Ending::Checkmate } else { Ending::Stalemate })
        } else if position.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.halfmoves() >= 100 {
            Some(Ending::FiftyMoves)
        } else {
            (self.0.iter().filter(|&&seen| seen == key).count() >= 3).then_some(Ending::Repetition)
        }
    }
}

/// Whether `side` could still give mate, with any help. Forced moves are followed a short way.
pub(super) fn can_mate(position: &Chess, side: Color) -> bool {
    fn within(plies: u32, position: &Chess, side: Color) -> bool {
        if position.is_checkmate() {
            return position.turn() != side;
        }
        let after = |&played| {
            let mut next = position.clone();
            next.play_unchecked(played);
            within(plies - 1, &next, side)
        };
        !position.has_insufficient_material(side) && (plies == 0 || position.legal_moves().iter().any(after))
    }
    within(6, position, side)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    #[test]
    fn a_side_can_mate_only_with_the_means() {
        for (fen, can) in [
            ("8/8/4k3/8/8/8/3Q4/4K3 w - - 0 1", false),
            ("8/8/4kn2/8/8/8/3Q4/4K3 w - - 0 1", false),
            ("8/8/4kb2/8/8/8/3R4/4K3 w - - 0 1", false),
            // White's own pawn can wall the king in.
            ("8/8/4kn2/8/8/8/3P4/4K3 w - - 0 1", true),
            ("8/4p3/4k3/8/8/8/3Q4/4K3 w - - 0 1", true),
            // White must take the last piece.
            ("7k/8/8/8/8/8/1q5P/K7 w - - 0 1", false),
        ] {
            assert_eq!(can_mate(&parse_fen(fen).unwrap(), Color::Black), can, "{fen}");
        }
    }

    #[test]
    fn the_rules_end_a_game_at_the_right_move() {
        for (fen, moves, ending) in [
            ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", Ending::Checkmate),
            ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra7", Ending::FiftyMoves),
            ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", Ending::Stalemate),
            ("7k/6R1/8/8/8/8/8/KB6 b - - 0 1", "Kxg7", Ending::InsufficientMaterial),
            ("7k/8/8/8/8/8/8/KR6 w - - 0 1", "Rc1 Kh7 Rb1 Kh8 Rc1 Kh7 Rb1 Kh8", Ending::Repetition),
        ] {
            let mut position = parse_fen(fen).unwrap();
            let mut history = Repetitions::default();
            for text in moves.split(' ') {
                assert_eq!(history.reach(&position), None);
                position.play_unchecked(parse_move(&position, text).unwrap());
            }
            assert_eq!(history.reach(&position), Some(ending));
        }
    }
}
