//! Positions as text.

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, PositionError, PositionErrorKinds};

use super::text;

/// Reads a FEN as people paste it: quoted, without its last fields, with stale castling rights or
/// en passant square, or with EPD operations after it.
pub(crate) fn parse_fen(fen: &str) -> Result<Chess> {
    let cleaned = text::clean_str(fen);
    let mut bare = cleaned.trim().trim_matches(['[', ']']).trim();
    if bare.get(..3).is_some_and(|word| word.eq_ignore_ascii_case("fen")) {
        bare = bare[3..].trim_start_matches([':', ' ']);
    }
    let bare = bare.trim_matches(['"', '\'', '`', ' ']);
    if bare == "startpos" {
        return Ok(Chess::default());
    }
    let read = || {
        let spaced = bare.replace('_', " ");
        let (position, rest) = split_fen(&spaced)?;
        ensure!(rest.is_empty() || rest.contains(';'), "\"{}\" follows it", text::excerpt(rest));
        Ok(position)
    };
    read().with_context(|| format!("bad FEN \"{}\"", text::excerpt(bare)))
}

/// Reads the FEN fields that start `line`, and returns what follows them.
pub(super) fn split_fen(line: &str) -> Result<(Chess, &str)> {
    let is_counter = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let mut fields = Vec::new();
    let mut rest = line.trim();
    while fields.len() < 6 {
        let end = rest.find(|c: char| c.is_whitespace() || c == ';' || c == ',').unwrap_or(rest.len());
        let word = &rest[..end];
        let belongs = match fields.len() {
            0 | 1 => true,
            2 => word.chars().all(|c| "-KQkqABCDEFGHabcdefgh".contains(c)),
            3 => word == "-" || matches!(word.as_bytes(), [b'a'..=b'h' | b'A'..=b'H', b'0'..=b'9']),
            _ => is_counter(word) || word == "-",
        };
        if word.is_empty() || !belongs {
            break;
        }
        fields.push(match fields.len() {
            1 | 3 => word.to_ascii_lowercase(),
            4 | 5 if word == "-" => "0".to_owned(),
            _ => word.to_owned(),
        });
        rest = rest[end..].trim_start();
    }
    ensure!(!fields.is_empty(), "it is empty");
    fields[0] = fields[0].trim_end_matches('/').to_owned();
    ensure!(fields[0].split('/').count() == 8, "the board must have eight ranks, with / between them");
    ensure!(!fields[0].contains(['[', '~']), "it is from a chess variant");
    let fen: Fen = fields.join(" ").parse()?;
    let position = fen
        .into_position(CastlingMode::Standard)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error: PositionError<Chess>| anyhow!(why_illegal(error.kinds())))?;
    Ok((position, rest))
}

fn why_illegal(kinds: PositionErrorKinds) -> &'static str {
    let reasons = [
        (PositionErrorKinds::MISSING_KING, "a king is missing"),
        (PositionErrorKinds::TOO_MANY_KINGS, "a side has more than one king"),
        (PositionErrorKinds::PAWNS_ON_BACKRANK, "a pawn stands on the first or last rank"),
        (PositionErrorKinds::OPPOSITE_CHECK, "the side that is not to move is in check"),
        (PositionErrorKinds::TOO_MUCH_MATERIAL, "a side has more pieces than promotions could give it"),
        (PositionErrorKinds::IMPOSSIBLE_CHECK, "no move could have given this check"),
    ];
    let found = reasons.into_iter().find(|&(kind, _)| kinds.contains(kind));
    found.map_or("the position is not legal", |(_, reason)| reason)
}
