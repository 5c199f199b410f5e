//! How many squares each piece can go to.

use shakmaty::Bitboard;

use super::flags::flag;
use super::set::{Bits, InputSet};
use super::side::{BISHOP, KNIGHT, PAWN, QUEEN, ROLES, ROOK, Side};

pub(super) const SET: InputSet =
    InputSet { name: "mobility", version: 1, planes: 2, bits: Bits::Flags, most_active: 15 };

/// By role, the flag for a piece with no squares. Each further square has the next flag.
const FIRST_FLAG: [usize; ROLES] = {
    let mut first = [0; ROLES];
    first[KNIGHT] = 0;
    first[BISHOP] = 9;
    first[ROOK] = 23;
    first[QUEEN] = 38;
    first
};
const LAST_FLAG: usize = 63;

/// A piece's mobility is the number of squares that it attacks, but for those that hold a piece of ours or
/// that an enemy pawn attacks. Plane 0 has a flag on if one of our pieces has that role and mobility, and
/// plane 1 has the same flag on if a second one does.
///
/// | flags | for a |
/// |---|---|
/// | 0-8 | knight with 0 to 8 squares |
/// | 9-22 | bishop with 0 to 13 |
/// | 23-37 | rook with 0 to 14 |
/// | 38-63 | queen with 0 to 25 or more |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let usable = !us.occupied & !them.attacks[PAWN];

    let mut once = Bitboard::EMPTY;
    let mut twice = Bitboard::EMPTY;
    for officer in &us.officers {
        let mobility = (officer.attacks & usable).count();
        let its_flag = flag((FIRST_FLAG[officer.role] + mobility).min(LAST_FLAG));
        twice |= once & its_flag;
        once |= its_flag;
    }
    [once, twice]
}
