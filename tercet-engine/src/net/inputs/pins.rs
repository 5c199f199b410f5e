//! Pieces that alone stand between a slider and a king or queen.

use shakmaty::{Bitboard, Square, attacks};

use super::side::{BISHOP, QUEEN, ROOK, Side};
use super::{Bits, InputSet};

pub(super) const SET: InputSet =
    InputSet { name: "pins", version: 1, planes: 3, bits: Bits::Squares, most_active: 8 + 8 + 15 };

/// Our pieces that are pinned to our king; theirs that can uncover a check on it; and any piece of ours
/// that shields a queen of ours from a bishop or rook.
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let occupied = us.occupied | them.occupied;
    let [bishops, rooks, queens] = [BISHOP, ROOK, QUEEN].map(|role| them.pieces[role]);
    let of_king = blockers(us.king, bishops | queens, rooks | queens, occupied);
    let mut of_queens = Bitboard::EMPTY;
    for queen in us.pieces[QUEEN] {
        of_queens |= blockers(queen, bishops, rooks, occupied);
    }
    [of_king & us.occupied, of_king & them.occupied, of_queens & us.occupied]
}

#[inline(always)]
fn blockers(target: Square, diagonal: Bitboard, straight: Bitboard, occupied: Bitboard) -> Bitboard {
    let diagonal = diagonal & attacks::bishop_attacks(target, Bitboard::EMPTY);
    let mut blockers = Bitboard::EMPTY;
    for slider in diagonal | (straight & attacks::rook_attacks(target, Bitboard::EMPTY)) {
        let between = attacks::between(target, slider) & occupied;
        blockers |= if between.more_than_one() { Bitboard::EMPTY } else { between };
    }
    blockers
}
