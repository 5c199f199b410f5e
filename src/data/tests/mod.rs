//! Tests that cross the files of this module.

mod binary;
mod collections;
mod export;
mod files;
mod movetext;
mod notation;
mod positions;
mod properties;
mod pv;
mod rows;
mod scores;
mod stores;
mod structure;
mod tables;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::pgn::{Accept, Chunks, GameReader};
use super::store::Metadata;
use super::summary::Reason;
use super::{Filters, Games, Summary, prepare};
use crate::chess::Game;
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// Property tests that try the same cases on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Three games of 31, 34 and 26 plies, with both castlings, en passant and a promotion.
fn clean_pgn() -> String {
    std::fs::read_to_string(data("pgn-forms/clean.pgn")).unwrap()
}

/// A game, or why and on which line it was skipped.
type Read = Result<(Game, Metadata), (Reason, u64)>;

fn read_in_blocks(bytes: &[u8], block_bytes: usize) -> Vec<Read> {
    let mut games = Vec::new();
    for chunk in Chunks::with_block(crate::support::files::transcode_utf16(bytes), block_bytes) {
        let chunk = chunk.unwrap();
        let mut reader = GameReader::new(&chunk, Accept { moveless: false, chess960: true });
        while let Some(game) = reader.next() {
            let place = game.map_err(|skip| skip.locate(&chunk, ""));
            games.push(place.map(|game| (game.to_game(), game.metadata)).map_err(|at| (at.reason, at.line)));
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
        self.open_all(&[self.write(name, bytes)], &Filters::default())
    }

    fn open_all(&self, paths: &[PathBuf], filters: &Filters) -> anyhow::Result<Games> {
        Games::open(paths, filters, self.path(), &Monitor::default())
    }

    /// Prepares a store of this name in the folder.
    fn prepare(
        &self,
        paths: &[PathBuf],
        filters: &Filters,
        name: &str,
    ) -> anyhow::Result<(PathBuf, Summary)> {
        let store = self.path().join(name);
        prepare(paths, filters, &Destination::unchecked(&store), &Monitor::default())
            .map(|summary| (store, summary))
    }
}

fn message<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("an error"))
}

/// The score of each position of a game.
fn scores(games: &Games, index: usize) -> Vec<Option<i16>> {
    let game = games.get(index).unwrap();
    (0..=game.plies()).map(|position| game.score(position)).collect()
}

/// Whether each move of a game is a choice.
fn choices(games: &Games, index: usize) -> Vec<bool> {
    let game = games.get(index).unwrap();
    (0..game.plies()).map(|ply| game.is_choice(ply)).collect()
}
