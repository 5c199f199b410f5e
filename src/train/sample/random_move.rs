//! A legal move other than the one played, each as likely as the next.
//!
//! [`from_list`] is the plain way. Listing the legal moves is slow, and this runs for every triplet.
//! So [`draw`] first counts the squares that the pieces reach, draws one, and checks only that move.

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
    /// The piece's square.
    On(Square),
    /// A pawn's square is this much less than its target.
    Behind(i32),
}

/// `None` if `played` is the only legal move.
#[inline(always)]
pub(super) fn draw(position: &Chess, played: Move, rng: &mut impl Rng) -> Option<Move> {
    // The sets know nothing of promotion or en passant, which are rare.
    let may_promote = position.our(Role::Pawn).intersects(position.turn().relative_rank(Rank::Seventh));
    if may_promote || position.pseudo_legal_ep_square().is_some() {
        return from_list(position, played, rng);
    }

    // Every candidate has a number: first the moves of the sets, and then the two ways to castle.
    let move_sets = move_sets(position);
    let reached: usize = move_sets.iter().map(|set| set.targets.count()).sum();
    let castles = if position.castles().has_color(position.turn()) { CastlingSide::ALL.len() } else { 0 };
    let candidates = (reached + castles).max(1) as u32;
    for _ in 0..TRIES {
        let index = rng.random_range(0..candidates) as usize;
        let drawn = if index < reached {
            nth(position, &move_sets, index)
        } else {
            position.castling_moves(CastlingSide::ALL[index - reached]).first().copied()
        };
        if let Some(drawn) = drawn
            && drawn != played
        {
            return Some(drawn);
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

/// The moves of the side to move, with no regard to checks and pins, and without castling.
#[inline(always)]
fn move_sets(position: &Chess) -> ArrayVec<MoveSet, 40> {
    let board = position.board();
    let us = position.turn();
    let mut move_sets = ArrayVec::new();
    let occupied = board.occupied();
    let pawns = position.our(Role::Pawn);
    let forward = us.fold_wb(8, -8);
    let pushed = pawns.shift(forward) & !occupied;
    let pushed_twice = pushed.shift(forward) & !occupied & us.relative_rank(Rank::Fourth);
    let taken_west = pawns.without(File::A).shift(forward - 1) & position.them();
    let taken_east = pawns.without(File::H).shift(forward + 1) & position.them();
    for (targets, distance) in
        [(pushed, forward), (pushed_twice, 2 * forward), (taken_west, forward - 1), (taken_east, forward + 1)]
    {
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
