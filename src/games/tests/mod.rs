//! Tests that cross the files of this module.

mod collections;
mod files;
mod notation;
mod positions;
mod properties;
mod structure;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::facts::Facts;
use super::pgn::{Chunks, GameReader};
use super::summary::Reason;
use super::{Filters, Games};
use crate::chess::Game;

use crate::chess::seeded;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// Three games of 31, 34 and 26 plies, with both castlings, en passant and a promotion.
fn clean_pgn() -> String {
    std::fs::read_to_string(data("pgn-forms/clean.pgn")).unwrap()
}

/// A game, or why and on which line it was skipped.
type Read = Result<(Game, Facts), (Reason, u64)>;

fn read_in_blocks(bytes: &[u8], block_bytes: usize) -> Vec<Read> {
    let mut games = Vec::new();
    for chunk in Chunks::with_block(bytes, block_bytes) {
        let chunk = chunk.unwrap();
        let mut reader = GameReader::new(&chunk);
        while let Some(game) = reader.next(false) {
            let place = game.map_err(|skip| skip.locate(&chunk, ""));
            games.push(place.map(|game| (game.to_game(), game.facts)).map_err(|at| (at.reason, at.line)));
        }
    }
    games
}

/// Reads a text whole, and checks that reading it in small pieces gives the same.
fn read(text: impl AsRef<[u8]>) -> Vec<Read> {
    let whole = read_in_blocks(text.as_ref(), 1 << 20);
    for block_bytes in [5, 61, 397] {
        let pieces = read_in_blocks(text.as_ref(), block_bytes);
        assert!(pieces == whole, "blocks of {block_bytes}: {}", String::from_utf8_lossy(text.as_ref()));
    }
    whole
}

/// The length of each game, or why it was skipped.
fn outline(text: impl AsRef<[u8]>) -> Vec<Result<usize, Reason>> {
    let length = |game: Read| game.map(|(game, _)| game.moves.len()).map_err(|(reason, _)| reason);
    read(text).into_iter().map(length).collect()
}

fn replayed(games: &Games) -> Vec<Game> {
    let replay = |index| {
        let stored = games.get(index).unwrap();
        let mut moves = Vec::new();
        stored.replay(|_, played| moves.push(played)).unwrap();
        Game { start: stored.start(), moves }
    };
    (0..games.len()).map(replay).collect()
}

/// A folder of input files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn open(&self, name: &str, bytes: impl AsRef<[u8]>) -> anyhow::Result<Games> {
        Games::open(
            &[self.write(name, bytes)],
            &Filters::default(),
            self.path(),
            &crate::monitor::Monitor::default(),
        )
    }
}

fn message<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("an error"))
}
