//! How far the kings are from each passed pawn.

use shakmaty::Bitboard;

use super::flags::flag;
use super::set::{Bits, InputSet};
use super::side::Side;

pub(super) const SET: InputSet = InputSet {
    name: "passers",
    version: 1,
    planes: 2,
    bits: Bits::Flags,
    // Each of eight pawns has a flag in each plane.
    most_active: 2 * 8,
};

/// A king is from 0 to 7 steps from any square.
const DISTANCES: usize = 8;

/// Plane 0 is for our king, and plane 1 for theirs. In each, a passed pawn of ours turns on flag
/// `8 * rank + distance`. The rank is the pawn's, counted from 0 on our side of the board. The distance is the
/// king's, in steps, from the pawn's stop square: the one in front of it.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let mut our_king = Bitboard::EMPTY;
    let mut their_king = Bitboard::EMPTY;
    for stop in us.forward(us.passed_pawns(them)) {
        let pawn_rank = us.color.relative_rank(stop.rank()) as usize - 1;
        let first_flag = DISTANCES * pawn_rank;
        our_king |= flag(first_flag + us.king.distance(stop) as usize);
        their_king |= flag(first_flag + them.king.distance(stop) as usize);
    }
    [our_king, their_king]
}
