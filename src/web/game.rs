//! The page's game: checking it against the rules, describing it, and reading and writing it as text.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, EnPassantMode, KnownOutcome, Move, Position};

use super::Roster;
use super::lens::{Lens, Shown, Three};
use crate::arena::{Ending, Repetitions};
use crate::chess::Game;
use crate::games::{self};

/// Far beyond any game on record, and small enough to send whole after each move.
const MOST_PLIES: usize = 3_000;
const LONGEST_DESCRIBING: Duration = Duration::from_secs(20);

/// A game as the page keeps it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// The start, if it is not the usual one.
    fen: Option<String>,
    /// In any notation.
    moves: Vec<String>,
    tags: Vec<(String, String)>,
}

impl Record {
    fn new(game: &Game, tags: Vec<(String, String)>) -> Self {
        Self { fen: Some(fen(&game.start)), moves: game.moves.iter().copied().map(uci).collect(), tags }
    }

    /// The game, if every move is legal, and how the rules end it at its last position.
    pub(super) fn check(&self) -> Result<(Game, Option<Ending>)> {
        ensure!(self.moves.len() <= MOST_PLIES, "the game is longer than the limit of {MOST_PLIES} plies");
        let start = self.fen.as_deref().map_or(Ok(Chess::default()), crate::chess::parse_fen)?;
        let (mut position, mut history, mut moves) = (start.clone(), Repetitions::default(), Vec::new());
        let mut ending = history.reach(&position);
        for text in &self.moves {
            let played = crate::chess::parse_move(&position, text).with_context(|| {
                format!(
                    "{text:.16} is illegal or ambiguous for {} at move {}",
                    position.turn(),
                    position.fullmoves()
                )
            })?;
            position.play_unchecked(played);
            moves.push(played);
            ending = history.reach(&position);
        }
        Ok((Game { start, moves }, ending))
    }

    fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The end that the rules give, or else the one that a loaded game's tags record.
    fn end(&self, game: &Game, ending: Option<Ending>) -> Option<End> {
        let (outcome, reason) = match ending {
            Some(ending) => {
                (game.position().outcome().known().unwrap_or(KnownOutcome::Draw), ending.to_string())
            }
            None => (self.tag("Result")?.parse().ok()?, "as the PGN records".to_owned()),
        };
        Some(End { result: outcome.to_string(), reason })
    }
}

pub(super) fn uci(played: Move) -> String {
    played.to_uci(CastlingMode::Standard).to_string()
}

fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

#[derive(Deserialize)]
pub(super) struct Question {
    #[serde(flatten)]
    record: Record,
    net: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Description {
    positions: Vec<Reached>,
    end: Option<End>,
}

#[derive(Serialize)]
struct End {
    result: String,
    reason: String,
}

/// A position of the game, and the move that led to it.
#[derive(Serialize)]
struct Reached {
    r#move: Option<String>,
    san: Option<String>,
    fen: String,
    turn: String,
    /// The square of a king in check.
    check: Option<String>,
    legal: Vec<String>,
    scores: Three<Shown>,
    quiet_scores: Three<Shown>,
}

/// All that the page needs to show any position of the game.
pub(super) fn describe(Question { record, net }: Question, roster: &Roster) -> Result<Description> {
    let (game, ending) = record.check()?;
    let (mut lens, started) = (Lens::new(net.as_deref(), roster)?, Instant::now());
    let (mut position, mut positions) = (game.start.clone(), Vec::new());
    for played in [None].into_iter().chain(game.moves.iter().copied().map(Some)) {
        ensure!(started.elapsed() < LONGEST_DESCRIBING, "scoring this game with this net takes too long");
        let san =
            played.map(|played| SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
        let king = position.board().king_of(position.turn());
        positions.push(Reached {
            r#move: played.map(uci),
            san,
            fen: fen(&position),
            turn: position.turn().to_string(),
            check: king.filter(|_| position.is_check()).map(|square| square.to_string()),
            legal: position.legal_moves().into_iter().map(uci).collect(),
            scores: lens.scores(&position),
            quiet_scores: lens.quiet_scores(&position),
        });
    }
    Ok(Description { positions, end: record.end(&game, ending) })
}

#[derive(Deserialize)]
pub(super) struct Pasted {
    text: String,
}

/// Reads a FEN, or the first game of a PGN.
pub(super) fn load(Pasted { text }: Pasted) -> Result<Record> {
    ensure!(!text.trim().is_empty(), "paste a FEN or a PGN, or choose a file");
    let first_line = text.trim().lines().next().unwrap_or_default();
    // Only a board has this many slashes in one word; in a tag it is the start of a game.
    let has_board = first_line.split_whitespace().any(|word| word.matches('/').count() > 3);
    let record = if has_board && !first_line.contains('[') {
        Record::new(&Game { start: crate::chess::parse_fen(first_line)?, moves: Vec::new() }, Vec::new())
    } else {
        let mut read = games::parse_pgn(&text)?;
        read.tags.retain(|(name, _)| !matches!(name.as_str(), "FEN" | "SetUp" | "PlyCount"));
        if let (true, Some(Ok(outcome))) =
            (read.tags.is_empty(), text.split_whitespace().last().map(str::parse::<KnownOutcome>))
        {
            read.tags.push(("Result".to_owned(), outcome.to_string()));
        }
        Record::new(&read.game, read.tags)
    };
    record.check()?;
    Ok(record)
}

/// The game as PGN.
pub(super) fn save(record: Record) -> Result<Value> {
    let (game, ending) = record.check()?;
    // A game that was loaded has no date but its own.
    let is_new = record.tag("Event").is_none();
    let date = if is_new { crate::chess::today() } else { "????.??.??".to_owned() };
    let roster =
        [("Event", "?"), ("Site", "?"), ("Date", &date), ("Round", "?"), ("White", "?"), ("Black", "?")];
    let mut tags =
        roster.map(|(name, unknown)| (name, record.tag(name).unwrap_or(unknown).to_owned())).to_vec();
    tags.push(("Result", record.end(&game, ending).map_or("*".to_owned(), |end| end.result)));
    for (name, value) in &record.tags {
        if tags.iter().all(|(written, _)| written != name) {
            tags.push((name, value.clone()));
        }
    }
    Ok(json!({ "pgn": crate::chess::write_pgn(&tags, &game, &[], None) }))
}
