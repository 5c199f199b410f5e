//! Which role attacks which enemy piece.

use shakmaty::Bitboard;

use super::side::{KING, Side};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "attacks", version: 1, planes: 6 * KING, bits: Bits::Squares, most_active: 6 * 15 };

#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    hits(us, them)
}

/// Plane 5 a + v has the pieces of `targets` with role v, the king aside, that role a attacks.
#[inline(always)]
pub(super) fn hits(us: &Side, targets: &Side) -> [Bitboard; SET.planes] {
    let mut planes = [Bitboard::EMPTY; SET.planes];
    for (planes, attacks) in planes.as_chunks_mut::<KING>().0.iter_mut().zip(us.attacks) {
        for (plane, pieces) in planes.iter_mut().zip(targets.pieces) {
            *plane = attacks & pieces;
        }
    }
    planes
}
