//! Where the pieces stand: the 768 inputs of the published method.

use shakmaty::Bitboard;

use super::set::{Bits, InputSet};
use super::side::{ROLES, Side};

pub(super) const SET: InputSet =
    InputSet { name: "pieces", version: 1, planes: ROLES, bits: Bits::Squares, most_active: 16 };

/// Planes 0 to 5 hold the squares of our pawns, knights, bishops, rooks, queens and king.
#[inline(always)]
pub(super) fn planes(us: &Side, _them: &Side) -> [Bitboard; SET.planes] {
    us.pieces
}
