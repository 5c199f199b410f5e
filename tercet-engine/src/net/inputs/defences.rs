//! Which role defends which of its own pieces.

use shakmaty::Bitboard;

use super::side::Side;
use super::{InputSet, attacks};

pub(super) const SET: InputSet = InputSet { name: "defences", version: 1, ..attacks::SET };

#[inline(always)]
pub(super) fn planes(us: &Side, _: &Side) -> [Bitboard; SET.planes] {
    attacks::hits(us, us)
}
