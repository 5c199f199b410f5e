//! The `position` command.

use anyhow::{Context, Result, anyhow, bail, ensure};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::chess::{Game, parse_fen, parse_fen_as};

/// Reads what follows `position`.
pub(super) fn parse(text: &str, castling: CastlingMode) -> Result<Game> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let (setup, moves) =
        words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
    let start = match setup {
        ["startpos"] => Chess::new(),
        ["fen", fields @ ..] => {
            let fen = fields.join(" ");
            let needs_option = castling.is_standard()
                && parse_fen(&fen).is_ok_and(|start| start.castles().mode().is_chess960());
            ensure!(!needs_option, "`{fen}` is a Chess960 position; set UCI_Chess960 first");
            parse_fen_as(&fen, castling)?
        }
        _ => bail!(
            "expected `startpos` or `fen FEN`, and then perhaps `moves`, but found `{}`",
            setup.join(" ")
        ),
    };
    let mut position = start.clone();
    let mut game = Game { start, moves: Vec::new() };
    for (number, word) in moves.iter().enumerate().skip(1) {
        let played = parse_move(&position, word).with_context(|| format!("move {number} of the list"))?;
        position.play_unchecked(played);
        game.moves.push(played);
    }
    Ok(game)
}

/// Reads a legal move in UCI's notation.
pub(super) fn parse_move(position: &Chess, word: &str) -> Result<Move> {
    let written = word.to_ascii_lowercase().parse::<UciMove>().ok();
    written
        .and_then(|written| written.to_move(position).ok())
        .ok_or_else(|| anyhow!("`{word}` is not a legal move"))
}
