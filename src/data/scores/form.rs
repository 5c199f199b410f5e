//! The ways to write a score, and what each of them usually means.

use std::fmt;

use serde::Serialize;
use shakmaty::{ByColor, Color};

/// For whom a positive score is good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Perspective {
    White,
    /// The side whose move has the comment; in a file of positions, the side to move.
    Mover,
    /// The other side than that.
    Opponent,
    Black,
}

impl Perspective {
    pub(crate) const ALL: [Self; 4] = [Self::White, Self::Mover, Self::Opponent, Self::Black];

    pub(crate) fn name(self) -> &'static str {
        ["white", "mover", "opponent", "black"][self as usize]
    }

    /// The point of view from which the scores of these movers have the other sign than White's.
    pub(super) fn negating(movers: ByColor<bool>) -> Self {
        Self::ALL[2 * usize::from(movers.white) + usize::from(movers.black)]
    }

    pub(super) fn negates(self, mover: Color) -> bool {
        self as usize & mover.fold_wb(2, 1) != 0
    }
}

impl fmt::Display for Perspective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["White's", "the mover's", "the opponent's", "Black's"][*self as usize])
    }
}

/// How a score is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::data) enum Form {
    /// TCEC and Chess.com.
    WhiteValue,
    /// Lichess, python-chess and PyChess.
    Eval,
    /// ChessBase.
    EvalInCentipawns,
    /// Tournament managers.
    ScoreAndDepth,
    /// TCEC's first season.
    EarlyTcec,
    PositionLine,
    Epd,
}

impl Form {
    pub(super) fn example(self) -> &'static str {
        match self {
            Self::WhiteValue => "wv=0.31",
            Self::Eval => "[%eval 0.31]",
            Self::EvalInCentipawns => "[%eval 31,15]",
            Self::ScoreAndDepth => "+0.31/15",
            Self::EarlyTcec => "ev=0.31",
            Self::PositionLine => "FEN | 31",
            Self::Epd => "ce 31",
        }
    }

    pub(super) fn usual_viewpoint(self) -> Perspective {
        if matches!(self, Self::ScoreAndDepth | Self::Epd) { Perspective::Mover } else { Perspective::White }
    }

    /// Whether it scores the position after the move, and not the one in which the move was chosen.
    pub(super) fn is_after_move(self) -> bool {
        self == Self::Eval
    }

    /// Whether each engine's own number is passed on, so that the players of a file may differ.
    pub(super) fn is_per_engine(self) -> bool {
        matches!(self, Self::ScoreAndDepth | Self::EarlyTcec)
    }

    /// How many results it takes to overrule the usual point of view in favour of `other`. One game
    /// is enough between the two that writers of this form are known to take.
    pub(super) fn votes_needed(self, other: Perspective) -> u64 {
        match (self, other) {
            (Self::PositionLine | Self::Epd, _) => 10,
            (Self::WhiteValue | Self::Eval, _) | (_, Perspective::Opponent | Perspective::Black) => 5,
            _ => 1,
        }
    }
}
