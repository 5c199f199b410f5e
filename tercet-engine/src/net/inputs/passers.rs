//! How far the kings are from each passed pawn.

use shakmaty::{Bitboard, Square};

use super::side::{Side, flag};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "passers", version: 1, planes: 2, bits: Bits::Flags, most_active: 2 * 8 };

/// A plane for our king and one for theirs. The flag is 8 times the pawn's rank, counted from 0 on our
/// side, plus the king's distance from the square in front of the pawn.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let mut planes = [Bitboard::EMPTY; SET.planes];
    for stop in us.forward(us.passed_pawns(them)) {
        let rank = us.color.relative_rank(stop.rank()) as usize - 1;
        for (plane, king) in planes.iter_mut().zip([us.king, them.king]) {
            *plane |= flag(8 * rank + Square::distance(king, stop) as usize);
        }
    }
    planes
}
