//! Mating a bare king. Masters resign long before, so a net learned from them has no idea how.

use shakmaty::{Bitboard, Chess, Position, Square};

use crate::eval::Material;

/// Evaluators are held below this, so that a certain win beats whatever they say.
pub(super) const EVALUATOR_LIMIT: i32 = 5_000;
/// Centipawns for facing a bare king with a queen or rook.
const CERTAIN_WIN: i32 = EVALUATOR_LIMIT + 500;
/// Centipawns for each step of the bare king from the centre, or towards the mating corner.
const EDGE_STEP: i32 = 30;
const CORNER_STEP: i32 = 60;
/// Centipawns for each step that the kings are closer.
const APPROACH_STEP: i32 = 16;

fn coordinates(square: Square) -> (i32, i32) {
    (square as i32 % 8, square as i32 / 8)
}

/// The value for the side to move, if one king is bare and the other side's pieces can force mate.
#[inline(always)]
pub(super) fn bare_king_value(position: &Chess) -> Option<i32> {
    match (position.us().single_square(), position.them().single_square()) {
        (None, Some(king)) => drive(position, position.us(), king),
        (Some(king), None) => drive(position, position.them(), king).map(|value| -value),
        _ => None,
    }
}

#[inline(never)]
fn drive(position: &Chess, strong: Bitboard, bare_king: Square) -> Option<i32> {
    let board = position.board();
    let (file, rank) = coordinates(bare_king);
    let (own_file, own_rank) = coordinates((strong & board.kings()).first()?);
    let approach = 14 - (file - own_file).abs() - (rank - own_rank).abs();
    let from_centre = ((2 * file - 7).abs() + (2 * rank - 7).abs()) / 2;

    let dark = board.bishops().intersects(Bitboard::DARK_SQUARES);
    let light = board.bishops().intersects(Bitboard::LIGHT_SQUARES);
    let cornered = if board.rooks_and_queens().any() {
        CERTAIN_WIN + EDGE_STEP * from_centre
    } else if board.pawns().any() {
        return None;
    } else if dark && light {
        EDGE_STEP * from_centre
    } else if (dark || light) && board.knights().any() {
        // Bishop and knight mate only in a corner of the bishop's colour.
        CORNER_STEP * if dark { (file + rank - 7).abs() } else { (file - rank).abs() }
    } else {
        return None;
    };
    // A stalemated king would otherwise look perfectly cornered.
    if position.us() != strong && position.is_stalemate() {
        return Some(0);
    }
    Some(cornered + APPROACH_STEP * approach + Material::balance(position).abs().min(EVALUATOR_LIMIT))
}
