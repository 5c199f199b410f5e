//! Games from and to the text that people paste and keep. Whatever is left out is told.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::{Chess, EnPassantMode, KnownOutcome, Position, Square};

use super::annotations::{self, AnnotatedGame};
use super::game::{CheckedGame, GameRecord};
use super::http::BODY_LIMIT;
use super::tree::GameTree;
use crate::chess::notation::MoveError;
use crate::chess::text::{clean_str, excerpt, offset_mapper};
use crate::chess::{self, Game};

const LINE_WIDTH: usize = 79;
const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Deserialize)]
pub(super) struct LoadRequest {
    text: String,
}

#[derive(Serialize)]
pub(super) struct LoadedGame {
    #[serde(flatten)]
    tree: GameTree,
    /// What of the text is not in `tree`, or was assumed.
    remark: String,
}

/// Reads a FEN, with any moves after it, or the first game of a PGN.
pub(super) fn load(LoadRequest { text }: LoadRequest) -> Result<LoadedGame> {
    let written = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = clean_str(&written);
    let mut remarks = Vec::new();
    ensure!(!text.trim().is_empty(), "paste a FEN or a PGN, or choose a file");
    let tree = match fen_in(&text) {
        Some(fen) => read_position(&fen, &written, &mut remarks)?,
        None => read_game(&written, &mut remarks)?,
    };
    // It comes back whole to be saved.
    let fits = serde_json::to_vec(&tree)?.len() as u64 <= BODY_LIMIT;
    ensure!(fits, "the game and its comments take more than the limit of {} MB", BODY_LIMIT >> 20);
    Ok(LoadedGame { tree, remark: remarks.join(" ") })
}

/// `text` from its board on, if it begins with one, whole or not.
fn fen_in(text: &str) -> Option<String> {
    let bare = ["position", "fen"].iter().fold(text, |text, word| after_word(text, word));
    let bare = bare.trim_start_matches(|c: char| c.is_whitespace() || c == ':' || QUOTES.contains(&c));
    let first = bare.split_whitespace().next()?;
    let has_ranks =
        first.contains(['/', '\\', '|']) && !first.contains(['.', '{']) && !first.starts_with('[');
    let is_rank = first.len() > 3 && first.chars().all(|c| "pnbrqk".contains(c.to_ascii_lowercase()));
    (has_ranks || is_rank).then(|| first.replace('_', " ") + &bare[first.len()..])
}

fn after_word<'a>(text: &'a str, word: &str) -> &'a str {
    let text = text.trim_start();
    text.split_at_checked(word.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(word))
        .map_or(text, |cut| cut.1)
}

/// `text` is the end of the cleaned form of `written`.
fn read_position(text: &str, written: &str, remarks: &mut Vec<String>) -> Result<GameTree> {
    let text = text.replace(QUOTES, " ");
    let (start, rest) = chess::split_fen(&text, None).context("bad FEN")?;
    let fields = &text[..text.trim_end().len() - rest.len()];
    remarks.extend(changes_to_fen(fields, &start));
    let moves = after_word(rest, "moves").trim_start();
    if is_movetext(moves, &start) {
        let lines = "\n".repeat(fields.matches('\n').count());
        let offset = clean_str(written).len() - (text.len() - text.trim_end().len()) - moves.len();
        let moves = String::from_utf8_lossy(&written.as_bytes()[offset_mapper(written.as_bytes())(offset)..]);
        return read_game(&format!("[FEN \"{}\"] {lines}{moves}", chess::fen(&start)), remarks);
    }
    if !moves.is_empty() {
        remarks.push(format!("What follows the FEN was left out: {}", excerpt(moves)));
    }
    Ok(GameTree::new(&start))
}

/// What had to be assumed or left out to make `start` of a FEN's `fields`.
fn changes_to_fen(fields: &str, start: &Chess) -> Vec<String> {
    let mut fields = fields.split_whitespace().skip(2);
    let Some(rights) = fields.next() else {
        return vec![format!("The FEN stops short: {} moves, and nobody may castle.", start.turn())];
    };
    let mut changes = Vec::new();
    if rights.trim_matches('-').len() > start.castles().castling_rights().count() {
        changes.push("Castling rights that this position cannot have were left out.".to_owned());
    }
    if let Some(Ok(square)) = fields.next().map(|field| field.to_ascii_lowercase().parse::<Square>())
        && start.ep_square(EnPassantMode::Always).is_none()
    {
        changes
            .push(format!("No pawn can just have passed {square}, so the en passant square was left out."));
    }
    changes
}

/// Whether `text` is moves, legal or not, and so neither another FEN, EPD operations nor prose.
fn is_movetext(text: &str, start: &Chess) -> bool {
    let Some(first) = text.split_whitespace().next().filter(|word| !word.contains('/')) else { return false };
    let is_operation = text.lines().next().is_some_and(|line| line.contains(';'));
    first.starts_with(|c: char| c.is_ascii_digit() || c == '{')
        || !is_operation && chess::read_move(start, first) != Err(MoveError::Unreadable)
}

fn read_game(written: &str, remarks: &mut Vec<String>) -> Result<GameTree> {
    let AnnotatedGame { mut tree, marker, unplayable, goes_on, left_out } = annotations::read(written)?;
    if let Some((_, fields)) = tree.tags.iter().find(|(name, _)| name == "FEN")
        && let Ok(start) = chess::parse_fen(fields)
        && fields.contains('/')
    {
        remarks.extend(changes_to_fen(&fields.replace('_', " "), &start));
    }
    if let Some(marker) = marker.map(|outcome| outcome.to_string()) {
        match tree.tags.iter_mut().find(|(name, _)| name == "Result") {
            None => tree.tags.push(("Result".to_owned(), marker)),
            Some((_, tagged)) if tagged.parse::<KnownOutcome>().is_err() => *tagged = marker,
            Some((_, tagged)) if *tagged == marker => {}
            Some((_, tagged)) => {
                remarks.push(format!("The moves end with {marker}, but the tag's {tagged} counts."))
            }
        }
    }
    remarks.extend(
        unplayable.map(|word| format!("{word} cannot be played, so its variation goes on as a comment.")),
    );
    remarks.extend(left_out.iter().map(|text| format!("Text outside the game was left out: \"{text}\".")));
    remarks.extend(goes_on.then(|| "Only the first game was loaded.".into()));
    Ok(tree)
}

/// The game as PGN.
pub(super) fn save(tree: GameTree) -> Result<Value> {
    let mut words = tree.movetext()?;
    let record = GameRecord { moves: tree.main_line(), fen: tree.fen, tags: tree.tags };
    let CheckedGame { start, plies, end, .. } = record.check()?;
    // Studies end in mate and still have no result.
    let result = end.filter(|_| record.tag("Result") != Some("*")).map_or("*".to_owned(), |end| end.result);
    // A game that was loaded has no date but its own.
    let date = if record.tag("Event").is_none() {
        crate::support::humanize::today()
    } else {
        "????.??.??".to_owned()
    };
    let standard_tags =
        [("Event", "?"), ("Site", "?"), ("Date", &date), ("Round", "?"), ("White", "?"), ("Black", "?")];
    let mut tags =
        standard_tags.map(|(name, unknown)| (name, record.tag(name).unwrap_or(unknown).to_owned())).to_vec();
    tags.push(("Result", result.clone()));
    for (name, value) in &record.tags {
        let value = match name.as_str() {
            "FEN" => chess::fen(&start),
            "PlyCount" => plies.len().to_string(),
            _ => value.clone(),
        };
        if tags.iter().all(|(written, _)| written != name) {
            tags.push((name, value));
        }
    }
    let moveless = chess::write_pgn(&tags, &Game { start, moves: Vec::new() }, &[], None);
    let header = moveless.trim_end().trim_end_matches(&result);
    words.push(result);
    Ok(json!({ "pgn": format!("{header}{}\n\n", wrap(&words)) }))
}

/// A comment is one word, so that it keeps its own line ends and gets no others.
fn wrap(words: &[String]) -> String {
    let mut text = String::new();
    let mut width = 0;
    for word in words {
        if width > 0 {
            let fits = width + 1 + word.find('\n').unwrap_or(word.len()) <= LINE_WIDTH;
            text.push(if fits { ' ' } else { '\n' });
            width = if fits { width + 1 } else { 0 };
        }
        text += word;
        width = word.rfind('\n').map_or(width + word.len(), |at| word.len() - at - 1);
    }
    text
}
