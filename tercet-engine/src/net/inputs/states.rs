//! Whether each piece is loose, hanging or under attack.

use shakmaty::Bitboard;

use super::set::{Bits, InputSet};
use super::side::{BISHOP, KNIGHT, PAWN, ROLES_BUT_KING, ROOK, Side};

pub(super) const SET: InputSet = InputSet {
    name: "states",
    version: 1,
    planes: STATES * ROLES_BUT_KING,
    bits: Bits::Squares,
    // A piece is in one state at most.
    most_active: 15,
};

const LOOSE: usize = 0;
const HANGING: usize = 1;
const HELD: usize = 2;
const STATES: usize = 3;

/// Plane `3 * role + state` holds the squares of our pieces of that role, from pawn to queen, in that state.
///
/// | state | the piece is |
/// |---|---|
/// | 0, loose | neither defended nor attacked |
/// | 1, hanging | attacked while it is undefended, or attacked by a cheaper piece |
/// | 2, held | attacked, but defended, and no attacker is cheaper |
///
/// A piece that is defended and not attacked is in no plane.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let undefended = !us.attacked;
    let attacked_by_cheaper = attacked_by_cheaper(them);

    let mut planes = [Bitboard::EMPTY; SET.planes];
    for role in 0..ROLES_BUT_KING {
        let pieces = us.pieces[role];
        let attacked = pieces & them.attacked;
        let hanging = attacked & (undefended | attacked_by_cheaper[role]);
        planes[STATES * role + LOOSE] = pieces & undefended & !attacked;
        planes[STATES * role + HANGING] = hanging;
        planes[STATES * role + HELD] = attacked & !hanging;
    }
    planes
}

/// For each role, the squares that `them` attack with a cheaper one. A knight and a bishop are worth the same.
#[inline(always)]
fn attacked_by_cheaper(them: &Side) -> [Bitboard; ROLES_BUT_KING] {
    let below_pawn = Bitboard::EMPTY;
    let below_minor = them.attacks[PAWN];
    let below_rook = below_minor | them.attacks[KNIGHT] | them.attacks[BISHOP];
    let below_queen = below_rook | them.attacks[ROOK];
    [below_pawn, below_minor, below_minor, below_rook, below_queen]
}
