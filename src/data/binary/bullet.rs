//! bulletformat: 32 bytes a position, turned so that White is to move, without castling or en passant.

use std::io::{self, Read};

use anyhow::{Result, anyhow};
use bulletformat::{BulletFormat, ChessBoard};
use shakmaty::{Chess, Color, KnownOutcome, Position, Role, Setup};

use super::decode::{legal_position, malformed, unpack_board};
use crate::data::labelled::{Block, Fault, LabelledGame, OnGame};
use crate::data::store::score;

pub(in crate::data) const RECORD_BYTES: usize = size_of::<ChessBoard>();

pub(super) fn starts(head: &[u8]) -> bool {
    let records = head.as_chunks().0;
    let mut game = LabelledGame::default();
    2 * records.iter().filter(|record| decode(record, &mut game).is_ok()).count() > records.len()
}

pub(super) fn copy_record(stream: &mut impl Read, out: &mut Vec<u8>) -> io::Result<()> {
    let mut record = [0; RECORD_BYTES];
    stream.read_exact(&mut record).map(|()| out.extend_from_slice(&record))
}

pub(super) fn read(block: &Block, visit: OnGame) {
    let mut game = LabelledGame::default();
    for (number, record) in (block.first..).zip(block.bytes.as_chunks().0) {
        visit(number, decode(record, &mut game).map(|()| &game));
    }
}

fn decode(record: &[u8; RECORD_BYTES], game: &mut LabelledGame) -> Result<(), Fault> {
    let (board, unmoved) = unpack_board(record)?;
    let [.., low, high, result, our_king, their_king, _, _, _] = *record;
    // The kings' squares tell it from marlinformat, whose boards look the same.
    let kings = [Color::White, Color::Black].map(|side| board.king_of(side).map(u8::from));
    if unmoved.any() || kings != [Some(our_king), Some(their_king ^ 56)] || result > 2 {
        return Err(malformed("the kings' squares, the pieces or the result are not valid"));
    }
    game.restart(legal_position(Setup { board, ..Setup::empty() })?, Some(i32::from(result) - 1));
    game.push(score::from_engine(i16::from_le_bytes([low, high])), None);
    Ok(())
}

/// Appends a position with White's score.
pub(in crate::data) fn write(
    position: &Chess,
    score: i16,
    outcome: KnownOutcome,
    out: &mut Vec<u8>,
) -> Result<()> {
    let board = position.board();
    let [pawns, knights, bishops, rooks, queens, kings] = Role::ALL.map(|role| board.by_role(role).0);
    let record = ChessBoard::from_raw(
        [board.white().0, board.black().0, pawns, knights, bishops, rooks, queens, kings],
        position.turn().is_black().into(),
        score::to_engine(score, position.turn()),
        outcome.winner().map_or(0.5, |winner| winner.fold_wb(1.0, 0.0)),
    );
    out.extend_from_slice(ChessBoard::as_bytes_slice(&[record.map_err(|error| anyhow!(error))?]));
    Ok(())
}
