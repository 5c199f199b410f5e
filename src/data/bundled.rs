//! The games and openings that are built into the program. `data/README.md` says what they are.

use anyhow::Result;

use super::books;
use super::input::Input;
use super::pgn::{Accept, Chunks, GameReader};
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

/// The first `count` bundled games, without the cost of unpacking the rest.
pub(crate) fn first_bundled(count: usize) -> Result<Vec<Game>> {
    let mut games = Vec::new();
    let mut chunks = Chunks::new(zstd::Decoder::with_buffer(GAMES)?);
    while games.len() < count
        && let Some(chunk) = chunks.next().transpose()?
    {
        let mut reader = GameReader::new(&chunk, Accept::default());
        while let Some(game) = reader.next() {
            games.extend(game.ok().map(|game| game.to_game()));
        }
    }
    games.truncate(count);
    Ok(games)
}
