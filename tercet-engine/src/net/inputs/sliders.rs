//! What a bishop or a rook attacks, by arithmetic on the lines through its square.
//!
//! The usual table of attacks is so large that a net's weights push it out of the cache.

use shakmaty::{Bitboard, Square};

/// The squares of a line that come before a square, and those after it.
#[derive(Clone, Copy)]
struct Line {
    before: u64,
    after: u64,
}

static DIAGONALS: [[Line; 2]; 64] = lines([(1, 1), (-1, 1)]);
static STRAIGHTS: [[Line; 2]; 64] = lines([(1, 0), (0, 1)]);

#[inline(always)]
pub(super) fn bishop_attacks(square: Square, occupied: Bitboard) -> Bitboard {
    let [rising, falling] = DIAGONALS[square as usize];
    rising.attacks(occupied) | falling.attacks(occupied)
}

#[inline(always)]
pub(super) fn rook_attacks(square: Square, occupied: Bitboard) -> Bitboard {
    let [rank, file] = STRAIGHTS[square as usize];
    rank.attacks(occupied) | file.attacks(occupied)
}

impl Line {
    /// Taking the last blocker before the square from the blockers after it flips every bit from the one up to the
    /// first of the others. This is known as the obstruction difference.
    #[inline(always)]
    fn attacks(self, occupied: Bitboard) -> Bitboard {
        let last_before = 1 << (occupied.0 & self.before | 1).ilog2();
        let blockers_after = occupied.0 & self.after;
        let between = blockers_after ^ blockers_after.wrapping_sub(last_before);
        Bitboard(between & (self.before | self.after))
    }
}

/// For each square, the lines along two steps of (files, ranks).
const fn lines(steps: [(i32, i32); 2]) -> [[Line; 2]; 64] {
    const fn line(square: usize, (files, ranks): (i32, i32)) -> Line {
        Line { before: ray(square, -files, -ranks), after: ray(square, files, ranks) }
    }
    let mut lines = [[Line { before: 0, after: 0 }; 2]; 64];
    let mut square = 0;
    while square < 64 {
        lines[square] = [line(square, steps[0]), line(square, steps[1])];
        square += 1;
    }
    lines
}

const fn ray(square: usize, files: i32, ranks: i32) -> u64 {
    let mut squares = 0;
    let mut file = square as i32 % 8 + files;
    let mut rank = square as i32 / 8 + ranks;
    while 0 <= file && file < 8 && 0 <= rank && rank < 8 {
        squares |= 1 << (8 * rank + file);
        file += files;
        rank += ranks;
    }
    squares
}

#[cfg(test)]
mod tests {
    use shakmaty::{Position, attacks};

    use super::*;
    use crate::net::test_positions;

    #[test]
    fn attacks_equal_those_of_the_table() {
        let boards = test_positions::positions().into_iter().map(|position| position.board().occupied());
        for occupied in boards.chain([Bitboard::EMPTY, Bitboard::FULL]) {
            for square in Square::ALL {
                assert_eq!(bishop_attacks(square, occupied), attacks::bishop_attacks(square, occupied));
                assert_eq!(rook_attacks(square, occupied), attacks::rook_attacks(square, occupied));
            }
        }
    }
}
