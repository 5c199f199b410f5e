//! Which role defends which of its own pieces.

use shakmaty::Bitboard;

use super::attacks;
use super::set::InputSet;
use super::side::Side;

pub(super) const SET: InputSet = InputSet { name: "defences", version: 1, ..attacks::SET };

/// As in `attacks`, but the targets are our own pieces. Plane `5 * defender + target` holds the squares of our
/// pieces of the second role that our pieces of the first defend. So plane 1 has our knights that a pawn defends.
#[inline(always)]
pub(super) fn planes(us: &Side, _them: &Side) -> [Bitboard; SET.planes] {
    attacks::by_attacker_and_target(us, us)
}
