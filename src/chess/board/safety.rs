//! Attacks that several parts of the program ask about.

use shakmaty::{Bitboard, Chess, Color, File, Move, Position, Role, Square};

/// Whether a move that is not castling leaves its own king unattacked.
#[inline(always)]
pub(crate) fn is_safe(position: &Chess, from: Square, played: Move) -> bool {
    let (board, to) = (position.board(), played.to());
    let taken = if played.is_en_passant() { Square::from_coords(to.file(), from.rank()) } else { to };
    let king = if played.role() == Role::King { Some(to) } else { board.king_of(position.turn()) };
    let occupied = board.occupied().without(from).without(taken).with(to);
    king.is_some_and(|king| board.attacks_to(king, !position.turn(), occupied).without(taken).is_empty())
}

/// The squares that `color`'s `pawns` attack.
#[inline(always)]
pub(crate) fn pawn_reach(color: Color, pawns: Bitboard) -> Bitboard {
    let beside = pawns.without(File::A).shift(-1) | pawns.without(File::H).shift(1);
    beside.shift(color.fold_wb(8, -8))
}
