//! Positions as text.

use anyhow::{Context, Result, anyhow, bail, ensure};
use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::{
    Bitboard, Board, CastlingMode, Chess, Color, EnPassantMode, Piece, Position, PositionError,
    PositionErrorKinds,
};

use super::chess960::{is_chess960, variant_of};
use super::text::{self, excerpt};

const CASTLING_LETTERS: &str = "-KQkqABCDEFGHabcdefgh";

/// All six fields. In Chess960 the castling rights name the rooks' files, which no reader mistakes.
pub fn fen(position: &Chess) -> String {
    let written = Fen::from_position(position, EnPassantMode::Legal).to_string();
    let rooks = position.castles().castling_rights();
    if !is_chess960(position) || rooks.is_empty() {
        return written;
    }
    let files = |side: Color| (rooks & side.backrank()).into_iter().rev().map(|rook| rook.file());
    let white = files(Color::White).map(|file| file.upper_char());
    let rights: String = white.chain(files(Color::Black).map(|file| file.char())).collect();
    let mut fields: Vec<&str> = written.split(' ').collect();
    fields[2] = &rights;
    fields.join(" ")
}

/// Reads a FEN as people paste it: quoted, without its last fields, with stale castling rights or
/// en passant square, or with EPD operations after it. Castling rights that only Chess960 has give
/// a position of that variant.
pub fn parse_fen(fen: &str) -> Result<Chess> {
    parse(fen, None)
}

/// [`parse_fen`] for a caller that knows the variant. As standard chess, a Chess960 position is refused.
pub fn parse_fen_as(fen: &str, variant: CastlingMode) -> Result<Chess> {
    parse(fen, Some(variant))
}

fn parse(fen: &str, variant: Option<CastlingMode>) -> Result<Chess> {
    let cleaned = text::clean_str(fen);
    let mut bare = cleaned.trim().trim_matches(['[', ']']).trim();
    if bare.get(..3).is_some_and(|word| word.eq_ignore_ascii_case("fen")) {
        bare = bare[3..].trim_start_matches([':', ' ']);
    }
    let bare = bare.trim_matches(|c: char| c.is_whitespace() || "\"'`".contains(c));
    let read = || {
        let spaced = if bare == "startpos" { self::fen(&Chess::default()) } else { bare.replace('_', " ") };
        let (position, rest) = split_fen(&spaced, variant)?;
        ensure!(rest.is_empty() || rest.contains(';'), "\"{}\" follows it", excerpt(rest));
        Ok(position)
    };
    read().with_context(|| format!("bad FEN \"{}\"", excerpt(bare)))
}

/// Reads the FEN fields that start `line`, and returns what follows them.
pub fn split_fen(line: &str, variant: Option<CastlingMode>) -> Result<(Chess, &str)> {
    let (fields, rest) = fields_of(line)?;
    ensure!(!fields.is_empty(), "it is empty");
    check_board(&fields[0])?;
    if let Some(turn) = fields.get(1).filter(|turn| !matches!(turn.as_str(), "w" | "b")) {
        bail!("the turn must be w or b, not \"{}\"", excerpt(turn));
    }
    let rights = fields.get(2).map_or("-", String::as_str);
    let fen: Fen = fields.join(" ").parse().map_err(|error| match error {
        ParseFenError::InvalidCastling => anyhow!("\"{rights}\" are no castling rights"),
        ParseFenError::InvalidEpSquare => anyhow!("\"{}\" is no en passant square", fields[3]),
        other => other.into(),
    })?;
    let shown = variant_of(fen.as_setup(), rights.contains(|c| !"KQkq".contains(c)));
    ensure!(
        shown.is_standard() || variant != Some(CastlingMode::Standard),
        "the castling rights {rights} are those of Chess960"
    );
    let board = fen.as_setup().board.clone();
    let position = fen
        .into_position(variant.unwrap_or(shown))
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error: PositionError<Chess>| anyhow!(why_illegal(error.kinds(), &board)))?;
    Ok((position, rest))
}

/// Up to six fields in their standard spelling, and what follows them.
fn fields_of(line: &str) -> Result<(Vec<String>, &str)> {
    let mut fields = Vec::new();
    let mut rest = line.trim();
    while fields.len() < 6 {
        let end = rest.find(|c: char| c.is_whitespace() || c == ';' || c == ',').unwrap_or(rest.len());
        let word = &rest[..end];
        let after = rest[end..].trim_start();
        let belongs = match fields.len() {
            0 | 1 => true,
            2 => is_castling_field(word, after)?,
            3 => word == "-" || matches!(word.as_bytes(), [b'a'..=b'h' | b'A'..=b'H', b'0'..=b'9']),
            _ => word == "-" || word.bytes().all(|byte| byte.is_ascii_digit()),
        };
        if word.is_empty() || !belongs {
            break;
        }
        fields.push(match fields.len() {
            0 => word.trim_end_matches('/').to_owned(),
            1 | 3 => word.to_ascii_lowercase(),
            4 | 5 if word == "-" => "0".to_owned(),
            _ => word.to_owned(),
        });
        rest = after;
    }
    Ok((fields, rest))
}

/// A short EPD has an opcode in this place, but a mistyped field must not pass for one.
fn is_castling_field(word: &str, after: &str) -> Result<bool> {
    let Some(stray) = word.chars().find(|&c| !CASTLING_LETTERS.contains(c)) else { return Ok(true) };
    let is_meant = word.contains(['K', 'Q', 'k', 'q']) || after.split_whitespace().next() == Some("-");
    ensure!(!is_meant, "{stray:?} in \"{}\" is no castling letter", excerpt(word));
    Ok(false)
}

fn check_board(board: &str) -> Result<()> {
    ensure!(!board.contains(['[', '~']), "it is from a chess variant");
    if let Some(separator) = board.chars().find(|c| matches!(c, '\\' | '|')) {
        bail!("the board must have / between its ranks, not {separator}");
    }
    match board.split('/').count() {
        8 => {}
        1 | 9.. => bail!("the board must have eight ranks, with / between them"),
        ranks => bail!("it is cut short: the board has {ranks} of its eight ranks"),
    }
    for (rank, text) in (1..=8).rev().zip(board.split('/')) {
        let mut squares = 0;
        for letter in text.chars() {
            squares += match letter {
                '1'..='9' => letter as usize - '0' as usize,
                _ if Piece::from_char(letter).is_some() => 1,
                _ => bail!("{letter:?} on rank {rank} is no piece letter"),
            };
        }
        let cut = if rank == 1 && squares < 8 { "it is cut short: " } else { "" };
        ensure!(squares == 8, "{cut}rank {rank}, \"{}\", has {squares} squares, not 8", excerpt(text));
    }
    Ok(())
}

fn why_illegal(kinds: PositionErrorKinds, board: &Board) -> String {
    if board.kings().is_empty() {
        return "both kings are missing".to_owned();
    }
    for (side, name) in [(Color::White, "White"), (Color::Black, "Black")] {
        match board.by_piece(side.king()).count() {
            0 => return format!("{name}'s king is missing"),
            1 => {}
            _ => return format!("{name} has more than one king"),
        }
    }
    if let Some(square) = (board.pawns() & Bitboard::BACKRANKS).first() {
        return format!("a pawn stands on {square}, on the first or last rank");
    }
    let reasons = [
        (PositionErrorKinds::OPPOSITE_CHECK, "the side that is not to move is in check"),
        (PositionErrorKinds::TOO_MUCH_MATERIAL, "a side has more pieces than promotions could give it"),
        (PositionErrorKinds::IMPOSSIBLE_CHECK, "no move could have given this check"),
    ];
    let found = reasons.into_iter().find(|&(kind, _)| kinds.contains(kind));
    found.map_or("the position is not legal", |(_, reason)| reason).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::chess960::chess960_start;

    const BOARD: &str = "4k3/8/8/8/8/8/4P3/R3K3";

    #[test]
    fn a_fen_as_people_paste_it() {
        for form in [
            "@ w Q - 0 1",
            "\u{feff} @  W\tQ –\r\n",
            "[FEN \"@ w KQkq e3 0 0\"]",
            "FEN:\n@/ w Q",
            "'@_w_Q_-'",
            "@ w Q - bm e4;",
            "@\r\nw\nQ -\n0 1",
            "@ w A",
        ] {
            let position = parse_fen(&form.replace('@', BOARD)).unwrap();
            assert_eq!(fen(&position), format!("{BOARD} w Q - 0 1"), "{form}");
        }
    }

    #[test]
    fn what_is_wrong_with_a_fen_is_named() {
        for (form, cause) in [
            ("", "empty"),
            ("hello", "must have eight ranks"),
            ("8/8/8 w", "cut short: the board has 3 of its eight ranks"),
            ("4k3/8/8/8/8/8/8/4K", "cut short: rank 1, \"4K\", has 5 squares"),
            ("4k3/8/9/8/8/8/8/4K3 w", "rank 6, \"9\", has 9 squares"),
            ("4k3/8/8/8/8/3X4/8/4K3 w", "'X' on rank 3 is no piece letter"),
            (r"4k3\8\8\8\8\8\8\4K3 w", r"/ between its ranks, not \"),
            ("8/8/8/8/8/8/8/K7 w", "Black's king is missing"),
            ("k7/8/8/8/8/8/8/8 w", "White's king is missing"),
            ("8/8/8/8/8/8/8/8 w", "both kings are missing"),
            ("kk6/8/8/8/8/8/8/K7 w", "Black has more than one king"),
            ("k6P/8/8/8/8/8/8/K7 w", "a pawn stands on h8"),
            ("k7/8/8/8/8/8/8/R3K3 w", "not to move is in check"),
            ("k7/8/8/8/8/PPPPPPPP/PPPPPPPP/4K3 w", "more pieces"),
            ("@ x", "turn must be w or b, not \"x\""),
            ("@ w KQxq - 0 1", "'x' in \"KQxq\" is no castling letter"),
            ("@ w Z - bm e4;", "'Z' in \"Z\" is no castling letter"),
            ("@ w ABC -", "\"ABC\" are no castling rights"),
            ("@ w Q e9 0 1", "\"e9\" is no en passant square"),
            ("@ w Q - 0 1 moves e2e4", "follows it"),
            ("@ w Q - x 1", "follows it"),
        ] {
            let message = format!("{:#}", parse_fen(&form.replace('@', BOARD)).unwrap_err());
            assert!(message.starts_with("bad FEN") && message.contains(cause), "{message}");
        }
    }

    #[test]
    fn chess960_rights_are_kept_and_stale_ones_dropped() {
        for (black, white, stated, kept) in [
            ("qbbnrnkr", "QBBNRNKR", "KQkq", "HEhe"),
            ("qbbnrnkr", "QBBNRNKR", "HEhe", "HEhe"),
            ("rkbbnnqr", "RKBBNNQR", "HAha", "HAha"),
            ("1r2k2r", "1R2K2R", "KQq", "HBb"),
            ("4k3", "RR2K3", "B", "B"),
            ("4k3", "1R4KR", "K", "H"),
            ("rnbqkbnr", "RNBKQBNR", "KQkq", "HAha"),
            ("r1k1n2r", "1R2K1R1", "KQkq", "GBha"),
            ("rnbqkbnr", "RNBQKBNR", "HAha", "KQkq"),
            ("r4rk1", "R3NRK1", "KQkq", "-"),
            ("r3k2r", "R4RK1", "Qkq", "kq"),
            ("rnbqkbnr", "RNBQKBR1", "KQkq", "Qkq"),
            ("r3k2r", "R4K1R", "KQkq", "kq"),
        ] {
            let text = |rights| format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{white} w {rights} - 0 1");
            let position = parse_fen(&text(stated)).unwrap();
            assert_eq!(fen(&position), text(kept));
            let as_standard = parse_fen_as(&text(stated), CastlingMode::Standard);
            let is_refused = as_standard.is_err_and(|error| format!("{error:#}").contains("Chess960"));
            assert_eq!(is_refused, is_chess960(&position));
        }
        let known = parse_fen_as("r3k2r/8/8/8/8/8/8/R4K1R w KQkq", CastlingMode::Chess960).unwrap();
        assert_eq!(fen(&known), "r3k2r/8/8/8/8/8/8/R4K1R w HAha - 0 1");
    }

    #[test]
    fn every_chess960_start_survives_both_spellings() {
        assert_eq!(chess960_start(518), Chess::default());
        assert!(fen(&chess960_start(0)).ends_with("/BBQNNRKR w HFhf - 0 1"));
        for start in (0..960).map(chess960_start) {
            assert_eq!(start.castles().castling_rights().count(), 4);
            for text in [fen(&start), Fen::from_position(&start, EnPassantMode::Legal).to_string()] {
                assert_eq!(parse_fen(&text).unwrap(), start, "{text}");
            }
        }
    }
}
