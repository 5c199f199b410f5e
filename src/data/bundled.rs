//! The games and openings that are built into the program. `data/README.md` says what they are.

use anyhow::Result;

use super::books;
use super::input::Input;
use super::pgn::{Accept, Chunks, GameReader};
use super::store::ScoredGame;
use crate::chess::Game;

static GAMES: &[u8] = include_bytes!("../../data/games.pgn.zst");
static OPENINGS: &[u8] = include_bytes!("../../data/openings.pgn.zst");

pub(super) fn games() -> Input {
    Input::embedded("bundled games", GAMES)
}

/// Distinct, balanced and quiet lines from master play, in a fixed shuffled order.
pub(crate) fn bundled_openings() -> Result<Vec<Game>> {
    books::parse_openings(&Input::embedded("bundled openings", OPENINGS))
}

/// The moves of the first `count` bundled games.
pub(crate) fn first_bundled(count: usize) -> Result<Vec<Game>> {
    Ok(ScoredGame::first_bundled(count)?.into_iter().map(|scored| scored.game).collect())
}

impl ScoredGame {
    /// The first `count` bundled games with their results, without the cost of unpacking the rest.
    pub(crate) fn first_bundled(count: usize) -> Result<Vec<Self>> {
        let mut games = Vec::new();
        let mut chunks = Chunks::new(zstd::Decoder::with_buffer(GAMES)?);
        while games.len() < count
            && let Some(chunk) = chunks.next().transpose()?
        {
            let mut reader = GameReader::new(&chunk, Accept::default());
            while let Some(parsed) = reader.next() {
                if let Ok(parsed) = parsed {
                    games.push(Self {
                        game: parsed.to_game(),
                        outcome: parsed.metadata.outcome,
                        ..Self::default()
                    });
                }
            }
        }
        games.truncate(count);
        Ok(games)
    }
}
