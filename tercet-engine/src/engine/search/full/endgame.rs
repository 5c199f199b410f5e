//! Mop-up evaluation: mating a bare king. Masters resign long before, so a net learned from them has no
//! idea how.

use shakmaty::{Bitboard, Chess, Position, Rank, Square, attacks};

use crate::engine::eval::Material;
use crate::engine::search::tuning::{approach_step, corner_step, edge_step};

/// Evaluators are held below this, so that a certain win beats whatever they say.
pub(super) const EVALUATOR_LIMIT: i32 = 5_000;
/// Centipawns for facing a bare king with a queen, a rook or a pawn that will promote.
const KNOWN_WIN: i32 = EVALUATOR_LIMIT + 1_000;
/// Centipawns, beyond its material, that the pawn is still short of a queen.
const QUEENING_GAIN: i32 = 400;
/// Centipawns for each rank that a pawn has gone, when the bare king cannot catch it.
const PAWN_RANK_BONUS: i32 = 10;

/// Whether a value is a win that the term below vouches for, or a mate or tablebase result.
#[inline(always)]
pub(super) fn is_known_win(value: i32) -> bool {
    value.abs() > EVALUATOR_LIMIT
}

/// Whether a value is such a win for the other side. While the best move is that bad, none is pruned.
#[inline(always)]
pub(super) fn is_lost(value: i32) -> bool {
    value < -EVALUATOR_LIMIT
}

fn coordinates(square: Square) -> (i32, i32) {
    (square as i32 % 8, square as i32 / 8)
}

/// The value for the side to move, if one king is bare and the other side's pieces can force mate.
#[inline(always)]
pub(super) fn bare_king_value(position: &Chess) -> Option<i32> {
    match (position.us().single_square(), position.them().single_square()) {
        (None, Some(king)) => mop_up_value(position, position.us(), king),
        (Some(king), None) => mop_up_value(position, position.them(), king).map(|value| -value),
        _ => None,
    }
}

#[inline(never)]
fn mop_up_value(position: &Chess, strong: Bitboard, bare_king: Square) -> Option<i32> {
    let board = position.board();
    let (file, rank) = coordinates(bare_king);
    let (own_file, own_rank) = coordinates((strong & board.kings()).first()?);
    let approach = 14 - (file - own_file).abs() - (rank - own_rank).abs();
    let from_centre = ((2 * file - 7).abs() + (2 * rank - 7).abs()) / 2;

    let dark = board.bishops().intersects(Bitboard::DARK_SQUARES);
    let light = board.bishops().intersects(Bitboard::LIGHT_SQUARES);
    let cornered = if board.rooks_and_queens().any() {
        KNOWN_WIN + edge_step() * from_centre
    } else if board.pawns().any() {
        KNOWN_WIN + PAWN_RANK_BONUS * unstoppable_pawn_rank(position, strong, bare_king)? - QUEENING_GAIN
    } else if dark && light {
        edge_step() * from_centre
    } else if (dark || light) && board.knights().any() {
        // Bishop and knight mate only in a corner of the bishop's colour.
        corner_step() * if dark { (file + rank - 7).abs() } else { (file - rank).abs() }
    } else {
        return None;
    };
    if position.us() != strong {
        let moves = position.legal_moves();
        // A stalemated king would look perfectly cornered, and one about to take a piece may not be lost.
        if moves.is_empty() {
            return Some(0);
        } else if moves.iter().any(|step| step.is_capture()) {
            return None;
        }
    }
    Some(cornered + approach_step() * approach + Material::balance(position).abs().min(EVALUATOR_LIMIT))
}

/// The rank of the furthest pawn that has a clear way, and is outside the bare king's square.
fn unstoppable_pawn_rank(position: &Chess, strong: Bitboard, bare_king: Square) -> Option<i32> {
    let board = position.board();
    let side = board.color_at(strong.first()?)?;
    let rank_if_free = |pawn: Square| {
        let rank = side.relative_rank(pawn.rank()) as u32;
        let goal = Square::from_coords(pawn.file(), side.relative_rank(Rank::Eighth));
        let is_clear = attacks::between(pawn, goal).with(goal).is_disjoint(board.occupied());
        let steps = (7 - rank).min(5) + u32::from(position.turn() != side);
        (is_clear && bare_king.distance(goal) > steps).then_some(rank as i32)
    };
    board.pawns().into_iter().filter_map(rank_if_free).max()
}
