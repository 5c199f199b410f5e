//! Stockfish's binpack: chunks of games, in which scores and results are those of the side to move.

use std::cell::Cell;
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use sfbinpack::chess::castling_rights::CastlingRights;
use sfbinpack::chess::color;
use sfbinpack::chess::r#move::MoveType;
use sfbinpack::{CompressedTrainingDataEntryReader, TrainingDataEntry};
use shakmaty::{Board, Color, Position, Role, Setup, Square};

use super::decode::{legal_move, legal_position, malformed};
use crate::data::labelled::{Block, Fault, LabelledGame, OnGame};
use crate::data::store::{MAX_PLIES, score};
use crate::data::summary::Reason;

pub(super) const MAGIC: &[u8] = b"BINP";
const HEADER_BYTES: usize = 8;
/// Stockfish's own limit.
const MAX_CHUNK_BYTES: u64 = 100 << 20;

/// The crate's reader needs to seek, which a pipe or a decompressor cannot.
pub(super) fn copy_chunk(stream: &mut impl Read, out: &mut Vec<u8>) -> io::Result<()> {
    let mut header = [0; HEADER_BYTES];
    stream.read_exact(&mut header)?;
    let [_, _, _, _, size @ ..] = header;
    let size = u64::from(u32::from_le_bytes(size));
    if !header.starts_with(MAGIC) || size > MAX_CHUNK_BYTES {
        return Err(io::Error::other(
            "it is not a binpack, or is damaged: a chunk lacks its header, BINP and a size",
        ));
    }
    out.extend_from_slice(&header);
    let copied = stream.take(size).read_to_end(out)?;
    if copied as u64 == size { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

pub(super) fn read(block: &Block, visit: OnGame) -> anyhow::Result<()> {
    let mut rest = &block.bytes[..];
    let mut chunk = Vec::new();
    let mut number = block.first;
    while copy_chunk(&mut rest, &mut chunk).is_ok() {
        let is_whole = chunk.len() == HEADER_BYTES
            || without_panic(|| read_chunk(&chunk, number, visit)).flatten().is_some();
        anyhow::ensure!(is_whole, "chunk {number} of the binpack is damaged");
        chunk.clear();
        number += 1;
    }
    Ok(())
}

fn read_chunk(chunk: &[u8], number: u64, visit: OnGame) -> Option<()> {
    let mut reader = CompressedTrainingDataEntryReader::from_slice(chunk).ok()?;
    let mut game = LabelledGame::default();
    while reader.has_next() {
        let mut entry = reader.next();
        let mut read = restart(&entry, &mut game);
        loop {
            let is_last = !reader.is_next_entry_continuation();
            read = read.and_then(|()| push(&entry, is_last, &mut game));
            if is_last {
                break;
            } else if read.as_ref().is_err_and(|(reason, _)| *reason != Reason::BadFen) {
                // The bits after a bad move mean nothing, and they do not say where the next game starts.
                return None;
            }
            entry = reader.next();
        }
        visit(number, read.map(|()| &game));
    }
    Some(())
}

fn restart(entry: &TrainingDataEntry, game: &mut LabelledGame) -> Result<(), Fault> {
    let position = &entry.pos;
    let mut board = Board::empty();
    let side = |color| Color::from_white(color == color::Color::White);
    for at in position.occupied().iter() {
        let piece = position.piece_at(at);
        let role = Role::ALL[usize::from(piece.piece_type().ordinal())];
        board.set_piece_at(Square::new(at.index()), role.of(side(piece.color())));
    }
    let rooks = [
        (CastlingRights::WHITE_QUEEN_SIDE, Square::A1),
        (CastlingRights::WHITE_KING_SIDE, Square::H1),
        (CastlingRights::BLACK_QUEEN_SIDE, Square::A8),
        (CastlingRights::BLACK_KING_SIDE, Square::H8),
    ];
    let castling_rights = rooks.iter().filter(|(right, _)| position.castling_rights().contains(*right));
    let turn = side(position.side_to_move());
    if entry.result.abs() > 1 {
        return Err(malformed("the result is not valid"));
    }
    let start = legal_position(Setup {
        board,
        turn,
        castling_rights: castling_rights.map(|&(_, rook)| rook).collect(),
        ep_square: Square::try_from(position.ep_square().index()).ok(),
        halfmoves: position.rule50_counter().into(),
        fullmoves: NonZeroU32::MIN.saturating_add(u32::from(entry.ply / 2)),
        ..Setup::empty()
    })?;
    game.restart(start, Some(turn.fold_wb(1, -1) * i32::from(entry.result)));
    Ok(())
}

fn push(entry: &TrainingDataEntry, is_last: bool, game: &mut LabelledGame) -> Result<(), Fault> {
    if game.labels.scores.len() == MAX_PLIES {
        return Err((Reason::TooLong, format!("the game has over {MAX_PLIES} plies")));
    }
    let from = entry.mv.from().index();
    let to = entry.mv.to().index();
    let promotion =
        (entry.mv.mtype() == MoveType::Promotion).then(|| entry.mv.promoted_piece().piece_type().ordinal());
    let played =
        (from != to || !is_last).then(|| legal_move(&game.position, from, to, promotion)).transpose()?;
    let for_white = score::from_engine(entry.score).map(|own| own * game.position.turn().fold_wb(1, -1));
    game.push_stockfish_entry(for_white, played);
    Ok(())
}

/// The crate has no error for damage within a chunk: it panics. That is caught here, and not printed.
fn without_panic<T>(decode: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                report(panic);
            }
        }));
    });
    IS_DECODING.set(true);
    let decoded = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    decoded.ok()
}
