//! How many squares each piece can go to.

use shakmaty::Bitboard;

use super::side::{PAWN, Side, flag};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "mobility", version: 1, planes: 2, bits: Bits::Flags, most_active: 15 };

/// By role, the flag for no squares; each further square has the next.
const FIRST_FLAG: [usize; 5] = [0, 0, 9, 23, 38];
const LAST_FLAG: usize = 63;

/// A square counts if it holds no own piece and no enemy pawn attacks it. The second plane has the
/// flags that two pieces share.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let area = !us.occupied & !them.attacks[PAWN];
    let mut once = Bitboard::EMPTY;
    let mut twice = Bitboard::EMPTY;
    for &(role, attacks) in &us.officers {
        let flag = flag((FIRST_FLAG[role] + (attacks & area).count()).min(LAST_FLAG));
        twice |= once & flag;
        once |= flag;
    }
    [once, twice]
}
