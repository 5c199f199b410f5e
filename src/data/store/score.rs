//! What the 16 bits of a stored score mean. It is White's, and belongs to a position.

use shakmaty::Color;

/// A score up to this size is centipawns. Any larger one is a won or lost position.
pub(crate) const MAX_CENTIPAWNS: i16 = 20_000;
/// A win of unknown length.
const WIN: i16 = 30_000;
/// Mate on the board. A mate in N moves is N less.
const MATE: i16 = 32_000;
const LONGEST_MATE: u32 = 999;
/// A position without a score.
pub(super) const NONE: i16 = i16::MIN;

/// What Stockfish and its tools write for no score.
pub(in crate::data) const VALUE_NONE: i16 = 32_002;

/// Programs write huge numbers for wins, each its own.
pub(in crate::data) fn centipawns(value: i32) -> i16 {
    if value.unsigned_abs() <= MAX_CENTIPAWNS as u32 { value as i16 } else { WIN * value.signum() as i16 }
}

/// A stored score as centipawns, which are infinite for a won or lost position.
pub(in crate::data) fn as_number(score: i16) -> f64 {
    if score.abs() <= MAX_CENTIPAWNS { score.into() } else { f64::INFINITY.copysign(score.into()) }
}

/// The score of the side that mates in this many moves.
pub(in crate::data) fn mate_in(moves: u32) -> i16 {
    if moves <= LONGEST_MATE { MATE - moves as i16 } else { WIN }
}

/// The inverse of [`mate_in`], for a score of either sign.
pub(in crate::data) fn moves_to_mate(score: i32) -> Option<u32> {
    (MATE as u32).checked_sub(score.unsigned_abs()).filter(|&moves| moves <= LONGEST_MATE)
}

/// A score of our search, which counts its mates in plies from the same top.
pub(super) fn from_search(score: i16) -> i16 {
    match moves_to_mate(score.into()) {
        Some(plies) => mate_in(plies.div_ceil(2)) * score.signum(),
        None => centipawns(score.into()),
    }
}

/// A score in another engine's training data, which counts mates as our search does.
pub(in crate::data) fn from_engine(score: i16) -> Option<i16> {
    (score != VALUE_NONE).then(|| from_search(score))
}

/// The inverse of [`from_engine`], for White's score with this side to move.
pub(in crate::data) fn to_engine(score: i16, turn: Color) -> i16 {
    let Some(moves) = moves_to_mate(score.into()) else { return score };
    let plies = (2 * moves).saturating_sub(((score > 0) == turn.is_white()).into());
    mate_in(plies) * score.signum()
}
