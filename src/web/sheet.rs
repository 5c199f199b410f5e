//! One line of the page's game, as the page sends it, and how it ends.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, KnownOutcome, Position};

use super::moves;
use crate::chess::{self, Game};
use crate::lab::arena::{Ending, Repetitions};

/// Far beyond any game on record, and small enough to send whole after each move.
const MOST_PLIES: usize = 3_000;

/// A game as text, not yet checked.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ScoreSheet {
    /// The start, if it is not the usual one.
    fen: Option<String>,
    /// In any notation.
    moves: Vec<String>,
    pub(super) tags: Vec<(String, String)>,
}

/// A game whose moves are legal.
pub(super) struct CheckedGame {
    pub(super) game: Game,
    /// For each position, how the rules would end the game there. People play on past a draw that
    /// nobody claims.
    pub(super) endings: Vec<Option<Ending>>,
    pub(super) end: Option<GameEnd>,
}

#[derive(Serialize)]
pub(super) struct GameEnd {
    pub(super) result: String,
    reason: String,
}

impl ScoreSheet {
    pub(super) fn new(game: &Game, tags: Vec<(String, String)>) -> Self {
        let moves = game.moves.iter().copied().map(moves::coordinates).collect();
        Self { fen: Some(chess::fen(&game.start)), moves, tags }
    }

    pub(super) fn check(&self) -> Result<CheckedGame> {
        ensure!(self.moves.len() <= MOST_PLIES, "the game is longer than the limit of {MOST_PLIES} plies");
        let start = self.fen.as_deref().map_or(Ok(Chess::default()), chess::parse_fen)?;
        let (mut position, mut seen, mut moves) = (start.clone(), Repetitions::default(), Vec::new());
        let mut endings = vec![seen.reach(&position)];
        for text in &self.moves {
            let played = moves::read(&position, text)?;
            position.play_unchecked(played);
            moves.push(played);
            endings.push(seen.reach(&position));
        }
        Ok(CheckedGame {
            end: self.end(&position, endings[moves.len()]),
            game: Game { start, moves },
            endings,
        })
    }

    pub(super) fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The end that a loaded game's tags record, or else the one that the rules give.
    fn end(&self, last: &Chess, ending: Option<Ending>) -> Option<GameEnd> {
        let by_rule = ending.map(|ending| (last.outcome().known().unwrap_or(KnownOutcome::Draw), ending));
        let is_unclaimed = self.tag("Result") == Some("*") && !last.is_game_over();
        let recorded = self.tag("Result").and_then(|result| result.parse::<KnownOutcome>().ok());
        let (outcome, reason) = match by_rule {
            Some((outcome, ending)) if !is_unclaimed && recorded.is_none_or(|tagged| tagged == outcome) => {
                (outcome, ending.to_string())
            }
            _ => (recorded?, "as the PGN records".to_owned()),
        };
        Some(GameEnd { result: outcome.to_string(), reason })
    }
}

/// One of the 960 starts.
pub(super) fn random_start() -> ScoreSheet {
    let start = chess::chess960_start(RandomState::new().hash_one(0) as u32);
    ScoreSheet::new(&Game { start, moves: Vec::new() }, Vec::new())
}
