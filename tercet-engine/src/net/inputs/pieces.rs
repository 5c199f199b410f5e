//! Where the pieces stand: the 768 inputs of the published method.

use shakmaty::Bitboard;

use super::side::Side;
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "pieces", version: 1, planes: 6, bits: Bits::Squares, most_active: 16 };

/// Pawns, knights, bishops, rooks, queens and the king.
#[inline(always)]
pub(super) fn planes(us: &Side, _: &Side) -> [Bitboard; SET.planes] {
    us.pieces
}
