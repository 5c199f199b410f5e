//! Moves as the page is told them, and as it types them.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, File, Move, Position};

use crate::chess::notation::NoMove;
use crate::chess::{parse_fen, read_move};

/// The squares of a move. Castling is the king's two steps where it is the usual move, and else the
/// king onto its rook, so that a move is written one way whichever game it is in.
pub(super) fn coordinates(played: Move) -> String {
    let is_odd = matches!(played, Move::Castle { king, rook }
        if king.file() != File::E || !matches!(rook.file(), File::A | File::H));
    played.to_uci(CastlingMode::from_chess960(is_odd)).to_string()
}

/// `12... Nf6 13. e5`.
pub(super) fn numbered(start: &Chess, moves: &[Move]) -> String {
    let mut position = start.clone();
    let words = moves.iter().enumerate().map(|(index, &played)| {
        let number = match position.turn().is_white() {
            true => format!("{}.\u{a0}", position.fullmoves()),
            false if index == 0 => format!("{}...\u{a0}", position.fullmoves()),
            false => String::new(),
        };
        format!("{number}{}", SanPlus::from_move_and_play_unchecked(&mut position, played))
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The move that `text` stands for, in any notation.
pub(super) fn read(position: &Chess, text: &str) -> Result<Move> {
    let listed = position.legal_moves().into_iter().find(|&legal| coordinates(legal) == text);
    let (bare, turn, number) =
        (text.trim_end_matches(['=', '+', '#']), position.turn(), position.fullmoves());
    match listed.map_or_else(|| read_move(position, text), Ok) {
        Ok(played) => Ok(played),
        Err(_) if read_move(position, &format!("{bare}=Q")).is_ok() => {
            bail!("{bare:.16} is a promotion, so it needs a piece: {bare:.16}=Q, or =R, =B or =N")
        }
        Err(NoMove::Ambiguous) => {
            bail!("{text:.16} is ambiguous for {turn} at move {number}: say from where")
        }
        Err(_) => bail!("{text:.16} is illegal for {turn} at move {number}"),
    }
}

#[derive(Deserialize)]
pub(super) struct TypedMove {
    fen: String,
    text: String,
}

pub(super) fn resolve(TypedMove { fen, text }: TypedMove) -> Result<Value> {
    Ok(json!({ "move": coordinates(read(&parse_fen(&fen)?, &text)?) }))
}
