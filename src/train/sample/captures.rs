//! The moves of a quiescence search, found without a list of all moves.
//!
//! Most positions have none, and sampling spends most of its time learning that. So the attacks of
//! all pieces are first taken at once, with no branch and no table.

use shakmaty::{Bitboard, Chess, File, Position, Rank, Role};

use crate::chess::board::{Generator, PackedMove, gain, pawn_reach, value};

const NOT_A: u64 = !Bitboard::from_file(File::A).0;
const NOT_H: u64 = !Bitboard::from_file(File::H).0;

/// Calls `emit` with each capture and queen promotion that takes more than `least` centipawns, but for
/// some that plainly lose the exchange. Pins are ignored.
#[inline(always)]
pub(super) fn hopeful(position: &Chess, least: i32, mut emit: impl FnMut(PackedMove)) {
    let (board, us) = (position.board(), position.turn());
    let promoting = position.our(Role::Pawn) & us.relative_rank(Rank::Seventh);
    if promoting.any() || position.pseudo_legal_ep_square().is_some() {
        return rare(position, least, &mut emit);
    }
    let mut targets = targets(position);
    for role in [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        targets &= !(board.by_role(role) & Bitboard(if value(role) <= least { !0 } else { 0 }));
    }
    for to in targets {
        for from in board.attacks_to(to, us, board.occupied()) {
            emit(PackedMove::of_piece_on(board, from, to).capturing_on(board));
        }
    }
}

#[cold]
fn rare(position: &Chess, least: i32, emit: &mut dyn FnMut(PackedMove)) {
    Generator::new(position, Bitboard::EMPTY).noisy(|played| {
        if gain(played) > least && played.promotion().is_none_or(|role| role == Role::Queen) {
            emit(played);
        }
    });
}

/// The enemy pieces under attack, less those that only dearer pieces attack and a pawn defends.
#[inline(always)]
fn targets(position: &Chess) -> Bitboard {
    let (board, us) = (position.board(), position.us().0);
    let empty = !board.occupied().0;
    let (diagonal, straight) = (us & board.bishops_and_queens().0, us & board.rooks_and_queens().0);
    let by_minors = knight_attacks(us & board.knights().0)
        | rays::<9>(diagonal, empty, NOT_A, NOT_H)
        | rays::<7>(diagonal, empty, NOT_H, NOT_A);
    let by_others = rays::<1>(straight, empty, NOT_A, NOT_H)
        | rays::<8>(straight, empty, !0, !0)
        | king_attacks(us & board.kings().0);
    let defended = pawn_reach(!position.turn(), position.their(Role::Pawn)).0;
    let (pawns, minors) = (board.pawns().0, (board.knights() | board.bishops()).0);
    let attacked = pawn_reach(position.turn(), Bitboard(us & pawns)).0
        | (by_minors & !(defended & pawns))
        | (by_others & !(defended & (pawns | minors)));
    Bitboard(attacked) & position.them() & !board.kings()
}

/// Slides both ways along a line whose squares are `STEP` apart. A step up may land only on `up`,
/// and one down on `down`, which stops it from wrapping around the board.
#[inline(always)]
fn rays<const STEP: u32>(sliders: u64, empty: u64, up: u64, down: u64) -> u64 {
    let (mut rising, mut open_up, mut falling, mut open_down) = (sliders, empty & up, sliders, empty & down);
    for stride in [STEP, 2 * STEP, 4 * STEP] {
        rising |= open_up & (rising << stride);
        open_up &= open_up << stride;
        falling |= open_down & (falling >> stride);
        open_down &= open_down >> stride;
    }
    ((rising << STEP) & up) | ((falling >> STEP) & down)
}

#[inline(always)]
fn sideways(pieces: u64) -> u64 {
    ((pieces << 1) & NOT_A) | ((pieces >> 1) & NOT_H)
}

#[inline(always)]
fn knight_attacks(knights: u64) -> u64 {
    let (one, two) = (
        sideways(knights),
        ((knights << 2) & NOT_A & (NOT_A << 1)) | ((knights >> 2) & NOT_H & (NOT_H >> 1)),
    );
    (one << 16) | (one >> 16) | (two << 8) | (two >> 8)
}

#[inline(always)]
fn king_attacks(king: u64) -> u64 {
    let row = king | sideways(king);
    row | (row << 8) | (row >> 8)
}
