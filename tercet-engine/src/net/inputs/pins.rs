//! Pieces that alone stand between a slider (a bishop, rook or queen) and a king or queen.

use shakmaty::{Bitboard, Square, attacks};

use super::set::{Bits, InputSet};
use super::side::{BISHOP, QUEEN, ROOK, Side};

pub(super) const SET: InputSet = InputSet {
    name: "pins",
    version: 1,
    planes: 3,
    bits: Bits::Squares,
    // Eight lines lead to a king, and any of our pieces may shield a queen.
    most_active: 8 + 8 + 15,
};

/// | plane | the squares of |
/// |---|---|
/// | 0 | our pieces that are pinned to our king |
/// | 1 | their pieces that would uncover a check on our king by moving off the line |
/// | 2 | our pieces that shield a queen of ours from a bishop or a rook |
#[inline(always)]
pub(super) fn planes(us: &Side, them: &Side) -> [Bitboard; SET.planes] {
    let occupied = us.occupied | them.occupied;
    let bishops = them.pieces[BISHOP];
    let rooks = them.pieces[ROOK];
    let queens = them.pieces[QUEEN];

    let king_blockers = lone_blockers(us.king, bishops | queens, rooks | queens, occupied);
    let mut queen_blockers = Bitboard::EMPTY;
    for queen in us.pieces[QUEEN] {
        queen_blockers |= lone_blockers(queen, bishops, rooks, occupied);
    }

    let pinned_to_king = king_blockers & us.occupied;
    let discoverers = king_blockers & them.occupied;
    let pinned_to_queen = queen_blockers & us.occupied;
    [pinned_to_king, discoverers, pinned_to_queen]
}

/// The pieces of either side that stand alone between `target` and a slider that aims at it. The `diagonal`
/// sliders move as a bishop does, and the `straight` ones as a rook does.
#[inline(always)]
fn lone_blockers(target: Square, diagonal: Bitboard, straight: Bitboard, occupied: Bitboard) -> Bitboard {
    let aiming_diagonally = diagonal & attacks::bishop_attacks(target, Bitboard::EMPTY);
    let aiming_straight = straight & attacks::rook_attacks(target, Bitboard::EMPTY);

    let mut blockers = Bitboard::EMPTY;
    for slider in aiming_diagonally | aiming_straight {
        let between = attacks::between(target, slider) & occupied;
        blockers |= if between.more_than_one() { Bitboard::EMPTY } else { between };
    }
    blockers
}
