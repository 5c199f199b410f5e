//! Moves and start positions as bytes. `docs/reference/formats.md` specifies both.
//!
//! A move is one byte: which of the mover's pieces, and where that kind of piece goes. Only a queen's
//! diagonal move takes a second. Decoding checks legality but generates no moves.

use shakmaty::{
    Bitboard, Board, ByColor, ByRole, CastlingMode, CastlingSide, Chess, Color, EnPassantMode, Move,
    Position, Rank, Role, Setup, Square, attacks,
};

use crate::chess::board::{BitInstructions, is_safe};
use crate::net::Placement;

/// Steps as (files, ranks), in the order of their codes.
const KNIGHT_STEPS: [(i32, i32); 8] =
    [(-1, -2), (1, -2), (-2, -1), (2, -1), (-2, 1), (2, 1), (-1, 2), (1, 2)];
const KING_STEPS: [(i32, i32); 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
const SHORT_CASTLING: i32 = 8;
const LONG_CASTLING: i32 = 9;
const DOUBLE_PUSH: i32 = 15;

fn coordinates(square: Square) -> (i32, i32) {
    (square.file() as i32, square.rank() as i32)
}

/// Appends the code of a legal move by the side whose pieces stand on `ours`.
pub(super) fn encode_move(ours: Bitboard, played: Move, out: &mut Vec<u8>) {
    let from = played.from().unwrap_or(played.to());
    let to = played.to();
    let (from_file, from_rank) = coordinates(from);
    let (file, rank) = coordinates(to);
    let step = (file - from_file, rank - from_rank);
    // The steps are listed by rising square, so a step's code is how many come before it.
    let index_in = |steps: [(i32, i32); 8]| {
        steps.iter().filter(|known| 8 * known.1 + known.0 < 8 * step.1 + step.0).count() as i32
    };
    let diagonal_queen = played.role() == Role::Queen && step.0 != 0 && step.1 != 0;
    let code = match played.role() {
        Role::Pawn if step.1.abs() == 2 => DOUBLE_PUSH,
        Role::Pawn => step.0 + 1 + 3 * played.promotion().map_or(0, |role| role as i32 - 1),
        Role::Knight => index_in(KNIGHT_STEPS),
        Role::King if played.is_castle() => [LONG_CASTLING, SHORT_CASTLING][usize::from(step.0 > 0)],
        Role::King => index_in(KING_STEPS),
        Role::Bishop => file + if step.0 == step.1 { 0 } else { 8 },
        // A move along the rank to its own file is no move, so that code is free.
        Role::Queen if diagonal_queen => from_file,
        Role::Rook | Role::Queen if step.1 == 0 => file,
        Role::Rook | Role::Queen => 8 + rank,
    };
    let piece = (ours.0 & ((1 << from as u32) - 1)).count_ones();
    out.push((piece << 4) as u8 | code as u8);
    if diagonal_queen {
        out.push(to as u8);
    }
}

/// Takes one move off the front of `bytes`, unless they hold no legal move there.
#[inline(always)]
pub(super) fn decode_move(position: &Chess, bytes: &mut &[u8], bits: BitInstructions) -> Option<Move> {
    let byte = *bytes.split_off_first()?;
    let code = i32::from(byte & 15);
    let from = Bitboard(bits.deposit(1 << (byte >> 4), position.us().0)).first()?;
    let board = position.board();
    let (file, rank) = coordinates(from);
    let role = board.role_at(from)?;
    let stepped =
        |steps: &[(i32, i32); 8]| steps.get(code as usize).map(|step| (file + step.0, rank + step.1));
    let target = match role {
        Role::Pawn => return pawn_move(position, from, code).filter(|&m| is_safe(position, from, m)),
        Role::King if code == SHORT_CASTLING || code == LONG_CASTLING => {
            let side = CastlingSide::from_queen_side(code == LONG_CASTLING);
            return position.castling_moves(side).first().copied();
        }
        Role::King => stepped(&KING_STEPS)?,
        Role::Knight => stepped(&KNIGHT_STEPS)?,
        Role::Bishop if code < 8 => (code, rank + code - file),
        Role::Bishop => (code - 8, rank - (code - 8 - file)),
        Role::Queen if code == file => {
            bytes.split_off_first().map(|&to| ((to % 8).into(), (to / 8).into()))?
        }
        Role::Rook | Role::Queen if code < 8 => (code, rank),
        Role::Rook | Role::Queen => (file, code - 8),
    };
    let to = square_at(target)?;
    let reach = attacks::attacks(from, role.of(position.turn()), board.occupied()) & !position.us();
    let played = Move::Normal { role, from, capture: board.role_at(to), to, promotion: None };
    (reach.contains(to) && is_safe(position, from, played)).then_some(played)
}

fn square_at((file, rank): (i32, i32)) -> Option<Square> {
    ((0..8).contains(&file) && (0..8).contains(&rank)).then(|| Square::new((8 * rank + file) as u32))
}

#[inline(always)]
fn pawn_move(position: &Chess, from: Square, code: i32) -> Option<Move> {
    let board = position.board();
    let (file, rank) = coordinates(from);
    let forward = if position.turn() == Color::White { 1 } else { -1 };
    if code == DOUBLE_PUSH {
        let over = square_at((file, rank + forward))?;
        let to = square_at((file, rank + 2 * forward))?;
        let is_free = (board.occupied() & Bitboard::from(over).with(to)).is_empty();
        return (is_free && from.rank() == position.turn().relative_rank(Rank::Second))
            .then_some(Move::Normal { role: Role::Pawn, from, capture: None, to, promotion: None });
    }
    let to = square_at((file + code % 3 - 1, rank + forward))?;
    let promotion = (code >= 3).then(|| Role::ALL[code as usize / 3]);
    if promotion.is_some() != Bitboard::BACKRANKS.contains(to) {
        return None;
    }
    let is_push = code % 3 == 1;
    if !is_push && position.maybe_ep_square() == Some(to) {
        return Some(Move::EnPassant { from, to });
    }
    let allowed = if is_push { !board.occupied() } else { position.them() };
    let capture = board.role_at(to);
    allowed.contains(to).then_some(Move::Normal { role: Role::Pawn, from, capture, to, promotion })
}

const CORNERS: [Square; 4] = [Square::A1, Square::H1, Square::A8, Square::H8];
const BLACK_TO_MOVE: u8 = 1 << 4;
const CHESS960: u8 = 1 << 5;

/// A Chess960 position with the rights of ordinary chess is written as that, so it has one hash.
pub(super) fn encode_start(start: &Chess, out: &mut Vec<u8>) {
    let setup = start.to_setup(EnPassantMode::Legal);
    let board = &setup.board;
    let rooks = setup.castling_rights;
    out.extend(board.occupied().0.to_le_bytes());
    // Role by role, since asking each square for its piece is mispredicted every time.
    let occupied = board.occupied().0;
    let first = out.len();
    out.resize(first + board.occupied().count().div_ceil(2), 0);
    for role in Role::ALL {
        for square in board.by_role(role) {
            let index = (occupied & ((1 << square as u32) - 1)).count_ones() as usize;
            let code = role as u8 + 8 * u8::from(board.black().contains(square));
            out[first + index / 2] |= code << (4 * (index % 2));
        }
    }
    let turn = setup.turn.fold_wb(0, BLACK_TO_MOVE);
    let en_passant = setup.ep_square.map_or(0, u8::from);
    if CastlingMode::detect(&setup).is_chess960() {
        out.extend([turn | CHESS960, en_passant, rooks.0 as u8, (rooks.0 >> 56) as u8]);
    } else {
        let corners = (0..4).filter(|&bit| rooks.contains(CORNERS[bit]));
        out.extend([corners.fold(turn, |all, bit| all | 1 << bit), en_passant]);
    }
}

/// Takes a start position's pieces off the front of `bytes`: its occupied squares, and for each of the four bits
/// of a piece's code the squares that have it.
#[inline(always)]
fn decode_pieces(bytes: &mut &[u8], bits: BitInstructions) -> Option<(Bitboard, [Bitboard; 4])> {
    const LOWEST_OF_EACH_CODE: u64 = 0x1111_1111_1111_1111;
    let occupied = Bitboard(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
    let stored = bytes.split_off(..occupied.count().div_ceil(2))?;
    let mut codes = [[0; 8]; 2];
    codes.as_flattened_mut().get_mut(..stored.len())?.copy_from_slice(stored);
    let [first_sixteen, others] = codes.map(u64::from_le_bytes);

    let mut squares = [Bitboard::EMPTY; 4];
    for (bit, squares) in squares.iter_mut().enumerate() {
        let mask = LOWEST_OF_EACH_CODE << bit;
        let by_piece = bits.extract(first_sixteen, mask) | bits.extract(others, mask) << 16;
        *squares = Bitboard(bits.deposit(by_piece, occupied.0));
    }
    Some((occupied, squares))
}

/// Takes the board of a start position off the front of `bytes`.
pub(super) fn decode_board(bytes: &mut &[u8]) -> Option<Board> {
    let (occupied, [one, two, four, black]) = decode_pieces(bytes, BitInstructions::detect())?;
    let by_role = ByRole {
        pawn: one & !two & !four,
        knight: two & !one & !four,
        bishop: one & two & !four,
        rook: four & !one & !two,
        queen: one & four & !two,
        king: two & four & !one,
    };
    // It fails if a square has no piece's code.
    Board::try_from_bitboards(by_role, ByColor { white: occupied & !black, black }).ok()
}

/// A start position as a net is given it, far sooner than [`decode_start`] makes a checked one.
/// `None` also if a pawn can be taken en passant, which a placement does not show.
#[inline(always)]
pub(super) fn decode_placement(mut bytes: &[u8], bits: BitInstructions) -> Option<Placement> {
    let (occupied, [one, two, four, black]) = decode_pieces(&mut bytes, bits)?;
    let &[state, 0, ..] = bytes else { return None };
    let turn = Color::from_white(state & BLACK_TO_MOVE == 0);
    Placement::from_bits([one, two, four], black, turn).filter(|placement| placement.occupied() == occupied)
}

/// Takes a position off the front of `bytes`, unless they hold no legal one there.
pub(super) fn decode_start(bytes: &mut &[u8], (halfmoves, fullmoves): (u32, u32)) -> Option<Chess> {
    let board = decode_board(bytes)?;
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
