//! Whether each piece is loose, hanging or under attack.

use shakmaty::Bitboard;

use super::side::{BISHOP, KING, KNIGHT, PAWN, ROOK, Side};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "states", version: 1, planes: 3 * KING, bits: Bits::Squares, most_active: 15 };

/// For each role but the king: undefended and left alone; attacked while undefended or by something
/// cheaper; otherwise attacked.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let by_pawns = them.attacks[PAWN];
    let by_minors = by_pawns | them.attacks[KNIGHT] | them.attacks[BISHOP];
    let by_cheaper = [Bitboard::EMPTY, by_pawns, by_pawns, by_minors, by_minors | them.attacks[ROOK]];
    let mut planes = [Bitboard::EMPTY; SET.planes];
    for (role, planes) in planes.as_chunks_mut().0.iter_mut().enumerate() {
        let pieces = us.pieces[role];
        let attacked = us.pieces[role] & them.attacked;
        let hanging = attacked & (!us.attacked | by_cheaper[role]);
        *planes = [pieces & !us.attacked & !attacked, hanging, attacked & !hanging];
    }
    planes
}
