//! Which role attacks which enemy piece.

use shakmaty::Bitboard;

use super::set::{Bits, InputSet};
use super::side::{ROLES, ROLES_BUT_KING, Side};

pub(super) const SET: InputSet = InputSet {
    name: "attacks",
    version: 1,
    planes: ROLES * ROLES_BUT_KING,
    bits: Bits::Squares,
    // Every role may attack each of fifteen pieces.
    most_active: ROLES * 15,
};

/// There is a plane for each pair of an attacking role and a target's role, and a king is never a target.
/// Plane `5 * attacker + target` holds the squares of their pieces of the second role that our pieces of the
/// first attack. So plane 0 has their pawns that our pawns attack, and plane 9 their queens that our knights do.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    by_attacker_and_target(us, them)
}

/// The pieces of `targets` that `attackers` attack, in the order of [`planes`].
#[inline(always)]
pub(super) fn by_attacker_and_target(attackers: &Side, targets: &Side) -> [Bitboard; SET.planes] {
    let mut planes = [Bitboard::EMPTY; SET.planes];
    for attacker in 0..ROLES {
        for target in 0..ROLES_BUT_KING {
            planes[ROLES_BUT_KING * attacker + target] = attackers.attacks[attacker] & targets.pieces[target];
        }
    }
    planes
}
