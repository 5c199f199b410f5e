//! Games from and to the text that people paste and keep. Whatever is left out is told.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::{Chess, KnownOutcome, Position};

use super::game::{CheckedGame, GameRecord};
use crate::chess::notation::MoveError;
use crate::chess::text::{clean_str, excerpt};
use crate::chess::tokens::{Token, token};
use crate::chess::{self, Game};
use crate::data::parse_pgn;

const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Deserialize)]
pub(super) struct LoadRequest {
    text: String,
}

#[derive(Serialize)]
pub(super) struct LoadedGame {
    #[serde(flatten)]
    record: GameRecord,
    /// What of the text is not in `record`, or was assumed.
    remark: String,
}

/// Reads a FEN, with any moves after it, or the first game of a PGN.
pub(super) fn load(LoadRequest { text }: LoadRequest) -> Result<LoadedGame> {
    let (text, mut remarks) = (clean_str(&text), Vec::new());
    ensure!(!text.trim().is_empty(), "paste a FEN or a PGN, or choose a file");
    let record = match fen_in(&text) {
        Some(fen) => read_position(&fen, &mut remarks)?,
        None => read_game(&text, &mut remarks)?,
    };
    record.check()?;
    Ok(LoadedGame { record, remark: remarks.join(" ") })
}

/// `text` from its board on, if it begins with one, whole or not.
fn fen_in(text: &str) -> Option<String> {
    let bare = ["position", "fen"].iter().fold(text, |text, word| after_word(text, word));
    let bare = bare.trim_start_matches(|c: char| c.is_whitespace() || c == ':' || QUOTES.contains(&c));
    let first = bare.split_whitespace().next()?;
    let has_ranks = first.contains('/') && !first.contains(['.', '{']) && !first.starts_with('[');
    let is_rank = first.len() > 3 && first.chars().all(|c| "pnbrqk".contains(c.to_ascii_lowercase()));
    (has_ranks || is_rank).then(|| first.replace('_', " ") + &bare[first.len()..])
}

fn after_word<'a>(text: &'a str, word: &str) -> &'a str {
    let text = text.trim_start();
    text.split_at_checked(word.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(word))
        .map_or(text, |cut| cut.1)
}

fn read_position(text: &str, remarks: &mut Vec<String>) -> Result<GameRecord> {
    let text = text.replace(QUOTES, " ");
    let (start, rest) = chess::split_fen(&text, None).context("bad FEN")?;
    let fields = &text[..text.trim_end().len() - rest.len()];
    match fields.split_whitespace().nth(2) {
        None => remarks.push(format!("The FEN stops short: {} moves, and nobody may castle.", start.turn())),
        Some(rights) if rights.trim_matches('-').len() > start.castles().castling_rights().count() => {
            remarks.push("Castling rights that this position cannot have were left out.".into());
        }
        Some(_) => {}
    }
    let moves = after_word(rest, "moves").trim_start();
    if is_movetext(moves, &start) {
        let lines = "\n".repeat(fields.matches('\n').count());
        return read_game(&format!("[FEN \"{}\"] {lines}{moves}", chess::fen(&start)), remarks);
    }
    if !moves.is_empty() {
        remarks.push(format!("What follows the FEN was left out: {}", excerpt(moves)));
    }
    Ok(GameRecord::new(&Game { start, moves: Vec::new() }, Vec::new()))
}

/// Whether `text` is moves, legal or not, and so neither another FEN, EPD operations nor prose.
fn is_movetext(text: &str, start: &Chess) -> bool {
    let Some(first) = text.split_whitespace().next().filter(|word| !word.contains('/')) else { return false };
    let is_operation = text.lines().next().is_some_and(|line| line.contains(';'));
    first.starts_with(|c: char| c.is_ascii_digit() || c == '{')
        || !is_operation && chess::read_move(start, first) != Err(MoveError::Unreadable)
}

fn read_game(text: &str, remarks: &mut Vec<String>) -> Result<GameRecord> {
    let mut read = parse_pgn(text)?;
    read.tags.retain(|(name, _)| !matches!(name.as_str(), "FEN" | "SetUp" | "PlyCount"));
    let extras = PgnExtras::of(text.as_bytes());
    if let Some(marker) = extras.marker.map(|outcome| outcome.to_string()) {
        match read.tags.iter_mut().find(|(name, _)| name == "Result") {
            None => read.tags.push(("Result".to_owned(), marker)),
            Some((_, tagged)) if tagged.parse::<KnownOutcome>().is_err() => *tagged = marker,
            Some((_, tagged)) if *tagged == marker => {}
            Some((_, tagged)) => {
                remarks.push(format!("The moves end with {marker}, but the tag's {tagged} counts."))
            }
        }
    }
    remarks.extend(extras.is_annotated.then(|| "Comments and variations were left out.".into()));
    remarks.extend(extras.goes_on.then(|| "Only the first game was loaded.".into()));
    Ok(GameRecord::new(&read.game, read.tags))
}

/// What stands around the main line of a text's first game.
#[derive(Default)]
struct PgnExtras {
    marker: Option<KnownOutcome>,
    is_annotated: bool,
    /// Whether another game follows.
    goes_on: bool,
}

impl PgnExtras {
    fn of(mut rest: &[u8]) -> Self {
        let (mut found, mut depth, mut has_moves, mut is_over) = (Self::default(), 0_u32, false, false);
        while let Some(&first) = rest.first() {
            let past = |end: u8| memchr::memchr(end, rest).map(|at| at + 1);
            found.is_annotated |= b"{(".contains(&first);
            let (kind, length) = match first {
                b'[' if has_moves => return Self { goes_on: true, ..found },
                b'[' => (
                    None,
                    rest.windows(2).position(|pair| pair == b"\"]" || pair[1] == b'\n').map(|at| at + 2),
                ),
                b'{' => (None, past(b'}')),
                b';' => (None, past(b'\n')),
                b'(' | b')' | ..=b' ' => (None, Some(1)),
                _ => {
                    let (kind, length) = token(rest);
                    (Some(kind), Some(length))
                }
            };
            depth = (depth + u32::from(first == b'(')).saturating_sub(u32::from(first == b')'));
            match kind {
                Some(Token::Number(..)) if is_over => return Self { goes_on: true, ..found },
                Some(Token::Number(..)) => has_moves = true,
                Some(Token::Marker(outcome)) if depth == 0 && !is_over => {
                    (found.marker, is_over) = (outcome, true)
                }
                _ => {}
            }
            rest = &rest[length.unwrap_or(rest.len())..];
        }
        found
    }
}

/// The game as PGN.
pub(super) fn save(record: GameRecord) -> Result<Value> {
    let CheckedGame { game, end, .. } = record.check()?;
    // A game that was loaded has no date but its own.
    let date = if record.tag("Event").is_none() { chess::today() } else { "????.??.??".to_owned() };
    let standard_tags =
        [("Event", "?"), ("Site", "?"), ("Date", &date), ("Round", "?"), ("White", "?"), ("Black", "?")];
    let mut tags =
        standard_tags.map(|(name, unknown)| (name, record.tag(name).unwrap_or(unknown).to_owned())).to_vec();
    tags.push(("Result", end.map_or("*".to_owned(), |end| end.result)));
    for (name, value) in &record.tags {
        if tags.iter().all(|(written, _)| written != name) {
            tags.push((name, value.clone()));
        }
    }
    Ok(json!({ "pgn": chess::write_pgn(&tags, &game, &[], None) }))
}
