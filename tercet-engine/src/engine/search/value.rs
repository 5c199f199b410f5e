//! Inside a search a value is a [`Score`]'s centipawns, bare for the sake of arithmetic.

use crate::engine::eval::Score;

pub(super) const DRAW: i32 = Score::DRAW.0;
pub(super) const MATE: i32 = Score::MATE.0;
pub(super) const INFINITE: i32 = MATE + 1;
/// A tablebase win at the root: more than any evaluation, less than any mate.
pub(super) const TABLEBASE_WIN: i32 = Score::MAX_EVAL.0 + 1_000;

/// The value of being mated `ply` plies from the root.
pub(super) const fn mated_at(ply: usize) -> i32 {
    Score::mated_in(ply as i32).0
}

/// Whether `value` is a mate or a tablebase result, for either side.
pub(super) const fn is_decisive(value: i32) -> bool {
    value.abs() > Score::MAX_EVAL.0
}
