//! A move in one byte: which of the mover's pieces, and where that kind of piece goes. Only a
//! queen's diagonal move takes a second byte. Decoding checks legality but lists no moves.

use shakmaty::{Bitboard, CastlingSide, Chess, Color, Move, Position, Rank, Role, Square, attacks};

use crate::chess::board::is_safe;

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
pub(super) fn encode(ours: Bitboard, played: Move, out: &mut Vec<u8>) {
    let (from, to) = (played.from().unwrap_or(played.to()), played.to());
    let ((from_file, from_rank), (file, rank)) = (coordinates(from), coordinates(to));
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
pub(super) fn decode(position: &Chess, bytes: &mut &[u8]) -> Option<Move> {
    let byte = *bytes.split_off_first()?;
    let code = i32::from(byte & 15);
    let from = Bitboard((0..byte >> 4).fold(position.us().0, |set, _| set & set.wrapping_sub(1))).first()?;
    let (board, (file, rank)) = (position.board(), coordinates(from));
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

fn pawn_move(position: &Chess, from: Square, code: i32) -> Option<Move> {
    let (board, (file, rank)) = (position.board(), coordinates(from));
    let forward = if position.turn() == Color::White { 1 } else { -1 };
    if code == DOUBLE_PUSH {
        let (over, to) = (square_at((file, rank + forward))?, square_at((file, rank + 2 * forward))?);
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
