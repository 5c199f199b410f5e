//! A legal move other than the one played, each as likely as the next.

use arrayvec::ArrayVec;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use shakmaty::{Bitboard, CastlingSide, Chess, File, Move, Position, Rank, Role, Square, attacks};

use crate::chess::board::{PackedMove, is_safe};

/// Draws that may hit an illegal move before the legal ones are listed.
const TRIES: usize = 3;

/// Moves that differ only in their target: from one square, or by pawns over one distance.
struct MoveSet {
    targets: Bitboard,
    from: Origin,
}

enum Origin {
    On(Square),
    Behind(i32),
}

/// Listing the moves is slow, so it counts the squares that the pieces reach, draws one, and checks only that.
#[inline(always)]
pub(super) fn draw(position: &Chess, played: Move, rng: &mut impl Rng) -> Option<Move> {
    let promotes = position.our(Role::Pawn).intersects(position.turn().relative_rank(Rank::Seventh));
    if !promotes && position.pseudo_legal_ep_square().is_none() {
        let move_sets = move_sets(position);
        let reached: usize = move_sets.iter().map(|set| set.targets.count()).sum();
        let castles = if position.castles().has_color(position.turn()) { CastlingSide::ALL.len() } else { 0 };
        for _ in 0..TRIES {
            let index = rng.random_range(0..(reached + castles).max(1) as u32) as usize;
            let drawn = match index.checked_sub(reached) {
                Some(side) => position.castling_moves(CastlingSide::ALL[side]).first().copied(),
                None => nth(position, &move_sets, index),
            };
            if drawn.is_some_and(|drawn| drawn != played) {
                return drawn;
            }
        }
    }
    from_list(position, played, rng)
}

#[inline(never)]
fn from_list(position: &Chess, played: Move, rng: &mut impl Rng) -> Option<Move> {
    let mut moves = position.legal_moves();
    moves.retain(|other| *other != played);
    moves.choose(rng).copied()
}

#[inline(always)]
fn move_sets(position: &Chess) -> ArrayVec<MoveSet, 40> {
    let board = position.board();
    let us = position.turn();
    let mut move_sets = ArrayVec::new();
    let occupied = board.occupied();
    let pawns = position.our(Role::Pawn);
    let forward = us.fold_wb(8, -8);
    let pushed = pawns.shift(forward) & !occupied;
    for (targets, distance) in [
        (pushed, forward),
        (pushed.shift(forward) & !occupied & us.relative_rank(Rank::Fourth), 2 * forward),
        (pawns.without(File::A).shift(forward - 1) & position.them(), forward - 1),
        (pawns.without(File::H).shift(forward + 1) & position.them(), forward + 1),
    ] {
        move_sets.push(MoveSet { targets, from: Origin::Behind(distance) });
    }
    let mut add = |from: Square, reach: Bitboard| {
        move_sets.push(MoveSet { targets: reach & !position.us(), from: Origin::On(from) })
    };
    for from in position.our(Role::Knight) {
        add(from, attacks::knight_attacks(from));
    }
    for from in position.us() & board.bishops_and_queens() {
        add(from, attacks::bishop_attacks(from, occupied));
    }
    for from in position.us() & board.rooks_and_queens() {
        add(from, attacks::rook_attacks(from, occupied));
    }
    for from in position.our(Role::King) {
        add(from, attacks::king_attacks(from));
    }
    move_sets
}

/// The move with this place among the sets, if it is legal.
#[inline(always)]
fn nth(position: &Chess, move_sets: &[MoveSet], mut index: usize) -> Option<Move> {
    for MoveSet { targets, from } in move_sets {
        if index < targets.count() {
            let to = targets.into_iter().nth(index)?;
            let from = match *from {
                Origin::On(square) => square,
                Origin::Behind(distance) => to.offset(-distance)?,
            };
            let drawn =
                PackedMove::of_piece_on(position.board(), from, to).capturing_on(position.board()).into();
            return is_safe(position, from, drawn).then_some(drawn);
        }
        index -= targets.count();
    }
    None
}
