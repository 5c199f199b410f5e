//! viriformat: a game is its start and result, then each move with White's score of the position before it.

use std::io::{self, BufRead, Read};
use std::num::NonZeroU32;

use shakmaty::{Chess, Color, EnPassantMode, KnownOutcome, Move, Position, Setup, Square};
use viriformat::chess::board::{Board, DrawType, GameOutcome, WinType};
use viriformat::chess::chessmove::{self, MoveFlags};
use viriformat::chess::piece::{Colour, Piece, PieceType};
use viriformat::chess::types;
use viriformat::dataformat::Game;

use super::decode::{legal_move, legal_position, malformed, unpack_board};
use crate::data::labelled::{Block, Fault, LabelledGame, OnGame};
use crate::data::store::{MAX_PLIES, score};

const HEADER_BYTES: usize = 32;
const PLY_BYTES: usize = 4;

pub(super) fn starts(head: &[u8]) -> bool {
    // An end is added, since the first game may be longer than the head.
    let ended = [&head[..head.len() / PLY_BYTES * PLY_BYTES], &[0; PLY_BYTES]].concat();
    decode(&ended, &mut LabelledGame::default()).is_ok()
}

pub(super) fn copy_game(stream: &mut impl BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    let mut bounded = stream.take((HEADER_BYTES + PLY_BYTES * (MAX_PLIES + 1)) as u64);
    Game::deserialise_fast_into_buffer(&mut bounded, out).map_err(|error| match bounded.limit() {
        0 => io::Error::other(format!(
            "it is not viriformat, or is damaged: a game has over {MAX_PLIES} plies"
        )),
        _ => error,
    })
}

pub(super) fn read(block: &Block, visit: OnGame) {
    let mut rest = &block.bytes[..];
    let mut bytes = Vec::new();
    let mut game = LabelledGame::default();
    let mut number = block.first;
    while Game::deserialise_fast_into_buffer(&mut rest, &mut bytes).is_ok() {
        visit(number, decode(&bytes, &mut game).map(|()| &game));
        bytes.clear();
        number += 1;
    }
}

/// The header is checked and unpacked here, because the crate panics on one that is not valid.
fn decode(mut bytes: &[u8], game: &mut LabelledGame) -> Result<(), Fault> {
    let header: &[u8; HEADER_BYTES] =
        bytes.first_chunk().ok_or_else(|| malformed("the game has no header"))?;
    let (board, castling_rights) = unpack_board(header)?;
    let [.., turn_and_ep, halfmoves, number_low, number_high, score_low, score_high, result, _] = *header;
    if result > 2 || turn_and_ep & 127 > 64 {
        return Err(malformed("the result or the en passant square is not valid"));
    }
    let start = legal_position(Setup {
        board,
        castling_rights,
        turn: Color::from_white(turn_and_ep < 128),
        ep_square: Square::try_from(turn_and_ep & 127).ok(),
        halfmoves: halfmoves.into(),
        fullmoves: NonZeroU32::new(u16::from_le_bytes([number_low, number_high]).into())
            .unwrap_or(NonZeroU32::MIN),
        ..Setup::empty()
    })?;
    game.restart(start, Some(i32::from(result) - 1));
    let moves =
        Game::deserialise_from(&mut bytes, Vec::new()).map_err(|error| malformed(&error.to_string()))?.moves;
    for &(written, score) in &moves {
        let from = written.from().inner().into();
        let to = written.to().inner().into();
        let played = legal_move(&game.position, from, to, written.promotion_type().map(PieceType::inner))?;
        game.push(score::from_engine(score.get()), Some(played));
    }
    if moves.is_empty() {
        // Writers may leave the header's score at zero.
        game.push(
            score::from_engine(i16::from_le_bytes([score_low, score_high])).filter(|&score| score != 0),
            None,
        );
    }
    Ok(())
}

fn square(square: Square) -> types::Square {
    types::Square::new_clamped(square.into())
}

fn piece_type(role: shakmaty::Role) -> PieceType {
    PieceType::new(role as u8 - 1).unwrap_or(PieceType::King)
}

/// Appends a game. Each move has the position before it, and White's score there.
pub(in crate::data) fn write(
    plies: &[(Chess, Move, i16)],
    outcome: KnownOutcome,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let Some((start, ..)) = plies.first() else { return Ok(()) };
    let mut game = Game::new(&board(start));
    game.set_outcome(match outcome.winner() {
        Some(Color::White) => GameOutcome::WhiteWin(WinType::Adjudication),
        Some(Color::Black) => GameOutcome::BlackWin(WinType::Adjudication),
        None => GameOutcome::Draw(DrawType::Adjudication),
    });
    for (before, played, score) in plies {
        let from = square(played.from().unwrap_or(played.to()));
        let to = square(played.to());
        let written = match *played {
            Move::Castle { .. } => chessmove::Move::new_with_flags(from, to, MoveFlags::Castle),
            Move::EnPassant { .. } => chessmove::Move::new_with_flags(from, to, MoveFlags::EnPassant),
            Move::Normal { promotion: Some(role), .. } => {
                chessmove::Move::new_with_promo(from, to, piece_type(role))
            }
            _ => chessmove::Move::new(from, to),
        };
        game.add_move(written, score::to_engine(*score, before.turn()));
    }
    game.serialise_into(out)
}

fn board(position: &Chess) -> Board {
    let mut board = Board::new();
    let colour = |side: Color| Colour::new(side.is_black());
    for (at, piece) in position.board().iter() {
        board.add_piece(square(at), Piece::new(colour(piece.color), piece_type(piece.role)));
    }
    for side in Color::ALL {
        let rook = |wing| position.castles().rook(side, wing).map(square);
        *board.castling_rights_mut().kingside_mut(colour(side)) = rook(shakmaty::CastlingSide::KingSide);
        *board.castling_rights_mut().queenside_mut(colour(side)) = rook(shakmaty::CastlingSide::QueenSide);
    }
    *board.turn_mut() = colour(position.turn());
    *board.ep_sq_mut() = position.ep_square(EnPassantMode::Legal).map(square);
    *board.halfmove_clock_mut() = position.halfmoves().try_into().unwrap_or(u8::MAX);
    board.set_fullmove_clock(position.fullmoves().get().try_into().unwrap_or(u16::MAX));
    board
}
