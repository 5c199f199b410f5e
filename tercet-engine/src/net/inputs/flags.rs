//! Helpers for planes whose bits are numbered facts, and not squares.

use std::ops::RangeInclusive;

use shakmaty::Bitboard;

use super::set::PLANE_BITS;

/// A plane with this flag alone on.
#[inline(always)]
pub(super) fn flag(number: usize) -> Bitboard {
    debug_assert!(number < PLANE_BITS, "a plane has no flag {number}");
    Bitboard(1 << number)
}

/// A plane with this flag on if the fact holds, and otherwise an empty one.
#[inline(always)]
pub(super) fn flag_if(number: usize, holds: bool) -> Bitboard {
    debug_assert!(number < PLANE_BITS, "a plane has no flag {number}");
    Bitboard(u64::from(holds) << number)
}

/// A count as a run of flags, one for each value that is told apart (a one-hot encoding).
///
/// `OneHot::new(24, 1..=6)` takes flags 24 to 29. A count of 1 turns on flag 24, a count of 6 or more turns on
/// flag 29, and a count of 0 turns on none.
#[derive(Clone, Copy)]
pub(super) struct OneHot {
    first_flag: usize,
    least: usize,
    most: usize,
}

impl OneHot {
    pub(super) const fn new(first_flag: usize, counts: RangeInclusive<usize>) -> Self {
        let least = *counts.start();
        let most = *counts.end();
        assert!(first_flag + (most - least) < PLANE_BITS, "the flags do not fit in a plane");
        Self { first_flag, least, most }
    }

    /// A plane with the flag for `count` on.
    #[inline(always)]
    pub(super) fn of(self, count: usize) -> Bitboard {
        // A count below the least is shifted out. A branch on it could not be predicted.
        let from_zero = 1 << count.min(self.most);
        let from_least = from_zero >> self.least;
        Bitboard(from_least << self.first_flag)
    }
}
