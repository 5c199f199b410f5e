//! Whose score or result a number is.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, Color};

/// For whom a positive score is good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    pub(crate) const NAMES: [&str; 4] = ["white", "mover", "opponent", "black"];

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether this mover's labels have the other sign than White's.
    pub(in crate::data) fn negates(self, mover: Color) -> bool {
        match self {
            Self::White => false,
            Self::Mover => mover.is_black(),
            Self::Opponent => mover.is_white(),
            Self::Black => true,
        }
    }

    /// The perspective that gives the labels of these movers the other sign than this one does.
    pub(super) fn flipped_for(self, movers: ByColor<bool>) -> Self {
        match Color::ALL.map(|mover| self.negates(mover) != movers[mover]) {
            [false, false] => Self::White,
            [false, true] => Self::Mover,
            [true, false] => Self::Opponent,
            [true, true] => Self::Black,
        }
    }
}

impl fmt::Display for Perspective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["White's", "the mover's", "the opponent's", "Black's"][*self as usize])
    }
}
