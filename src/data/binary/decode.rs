//! Boards and moves from their binary form, as the formats share it.

use bulletformat::ChessBoard;
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, Board, CastlingMode, Chess, Color, Move, PositionError, Role, Setup, Square};

use crate::data::labelled::Fault;
use crate::data::summary::Reason;

pub(super) fn malformed(detail: &str) -> Fault {
    (Reason::BadRecord, detail.to_owned())
}

/// The first 24 bytes of bulletformat and viriformat, with the rooks that are marked as unmoved.
pub(super) fn unpack_board(bytes: &[u8; 32]) -> Result<(Board, Bitboard), Fault> {
    const UNMOVED_ROOK: u8 = 6;
    let occ = u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
    if occ.count_ones() > 32 {
        return Err(malformed("the board has over 32 pieces"));
    }
    let mut board = Board::empty();
    let mut unmoved = Bitboard::EMPTY;
    for (code, square) in
        (ChessBoard { occ, pcs: std::array::from_fn(|at| bytes[8 + at]), ..ChessBoard::default() })
    {
        let square = Square::new(square.into());
        let role = if code & 7 == UNMOVED_ROOK {
            unmoved.add(square);
            Role::Rook
        } else {
            *Role::ALL.get(usize::from(code & 7)).ok_or_else(|| malformed("a piece has no valid code"))?
        };
        board.set_piece_at(square, role.of(Color::from_white(code < 8)));
    }
    Ok((board, unmoved))
}

pub(super) fn legal_position(setup: Setup) -> Result<Chess, Fault> {
    let mode = CastlingMode::detect(&setup);
    let position = setup.position(mode).or_else(PositionError::ignore_invalid_ep_square);
    position.map_err(|error: PositionError<Chess>| (Reason::BadFen, error.to_string()))
}

/// Castling is the king taking its rook, and `promotion` counts from 0 for a pawn.
pub(super) fn legal_move(position: &Chess, from: u32, to: u32, promotion: Option<u8>) -> Result<Move, Fault> {
    let square = |index| Square::try_from(index).map_err(|_| malformed("a move leaves the board"));
    let promotion = promotion.and_then(|index| Role::ALL.get(usize::from(index)).copied());
    let written = UciMove::Normal { from: square(from)?, to: square(to)?, promotion };
    written.to_move(position).map_err(|_| (Reason::IllegalMove, format!("{written} is not a legal move")))
}
