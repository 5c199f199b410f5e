//! A start position as bytes. `docs/formats.md` specifies the layout.

use shakmaty::{Bitboard, Board, CastlingMode, Chess, Color, EnPassantMode, Position, Role, Setup, Square};

const CORNERS: [Square; 4] = [Square::A1, Square::H1, Square::A8, Square::H8];
const BLACK_TO_MOVE: u8 = 1 << 4;
const CHESS960: u8 = 1 << 5;

/// A Chess960 position with the rights of ordinary chess is written as that, so it has one hash.
pub(super) fn write(start: &Chess, out: &mut Vec<u8>) {
    let setup = start.to_setup(EnPassantMode::Legal);
    let (board, rooks) = (&setup.board, setup.castling_rights);
    out.extend(board.occupied().0.to_le_bytes());
    let pieces = board.occupied().into_iter().filter_map(|square| board.piece_at(square));
    let codes: Vec<u8> = pieces.map(|piece| piece.role as u8 + piece.color.fold_wb(0, 8)).collect();
    out.extend(codes.chunks(2).map(|pair| pair[0] | pair.get(1).map_or(0, |high| high << 4)));
    let (turn, en_passant) = (setup.turn.fold_wb(0, BLACK_TO_MOVE), setup.ep_square.map_or(0, u8::from));
    if CastlingMode::detect(&setup).is_chess960() {
        out.extend([turn | CHESS960, en_passant, rooks.0 as u8, (rooks.0 >> 56) as u8]);
    } else {
        let corners = (0..4).filter(|&bit| rooks.contains(CORNERS[bit]));
        out.extend([corners.fold(turn, |all, bit| all | 1 << bit), en_passant]);
    }
}

/// Takes a position off the front of `bytes`, unless they hold no legal one there.
pub(super) fn read(bytes: &mut &[u8], (halfmoves, fullmoves): (u32, u32)) -> Option<Chess> {
    let occupied = Bitboard(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
    let codes = bytes.split_off(..occupied.count().div_ceil(2))?;
    let mut board = Board::empty();
    for (square, code) in occupied.into_iter().zip(codes.iter().flat_map(|pair| [pair & 15, pair >> 4])) {
        board.set_piece_at(square, Role::try_from(code & 7).ok()?.of(Color::from_white(code < 8)));
    }
    let &[state, en_passant] = bytes.split_off(..2)? else { return None };
    let is_chess960 = state & CHESS960 != 0;
    let castling_rights = if is_chess960 {
        let &[white, black] = bytes.split_off(..2)? else { return None };
        Bitboard(u64::from(white) | u64::from(black) << 56)
    } else {
        (0..4).filter(|bit| state >> bit & 1 == 1).map(|bit| CORNERS[bit]).collect()
    };
    let setup = Setup {
        board,
        turn: Color::from_white(state & BLACK_TO_MOVE == 0),
        castling_rights,
        ep_square: if en_passant == 0 { None } else { Some(Square::try_from(en_passant).ok()?) },
        halfmoves,
        fullmoves: fullmoves.try_into().ok()?,
        ..Setup::empty()
    };
    setup.position(CastlingMode::from_chess960(is_chess960)).ok()
}
