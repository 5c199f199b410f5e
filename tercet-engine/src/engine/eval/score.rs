//! The value of a position.

use std::fmt;
use std::ops::Neg;

/// Centipawns for the side to move. Values beyond [`Score::MAX_EVAL`] are proven wins and losses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub i32);

impl Score {
    /// Neither side is better.
    pub const DRAW: Self = Self(0);
    /// No evaluator goes past this, so that a mate beats any material.
    pub const MAX_EVAL: Self = Self(20_000);
    /// Mate on the board, for the side that gave it.
    pub const MATE: Self = Self(32_000);
    /// Short of a mate or a tablebase, no score that leaves the engine is higher.
    const CAP: i32 = 2_000;
    const LONGEST_MATE_PLIES: i32 = 1_000;

    /// The side to move is mated after `plies` more plies.
    pub const fn mated_in(plies: i32) -> Self {
        Self(plies - Self::MATE.0)
    }

    /// Whole moves to mate as UCI counts them: negative when the side to move is the one mated.
    pub fn moves_to_mate(self) -> Option<i32> {
        let plies = Self::MATE.0 - self.0.abs();
        (plies <= Self::LONGEST_MATE_PLIES).then(|| (plies + 1) / 2 * self.0.signum())
    }

    /// Held within 20 pawns, since the mop-up term's far larger values only serve to rank moves.
    /// Proven wins and losses stay as they are.
    pub fn capped(self) -> Self {
        let is_proven = self.0.abs() > Self::MAX_EVAL.0;
        if is_proven { self } else { Self(self.0.clamp(-Self::CAP, Self::CAP)) }
    }

    /// This score, which is `turn`'s, from White's side.
    pub fn for_white(self, turn: shakmaty::Color) -> Self {
        turn.fold_wb(self, -self)
    }
}

impl Neg for Score {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// Pawns with a sign, or moves to mate: `+0.35`, `-M3`.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.moves_to_mate() {
            Some(moves) => write!(f, "{}M{}", if self.0 < 0 { '-' } else { '+' }, moves.abs()),
            None => write!(f, "{:+.2}", f64::from(self.0) / 100.0),
        }
    }
}
