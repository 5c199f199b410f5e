//! Games to learn from.

use std::env;
use std::path::{Path, PathBuf};

use shakmaty::{Chess, KnownOutcome, Move};

use super::config::Config;
use super::error::{Error, ErrorKind, OrKind};
use crate::data::{self, Filters};
use crate::experiment::run;
use crate::support::progress::Monitor;

/// Distinct games, numbered from 0. They lie in memory-mapped files, so there may be more than fit in memory.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("games.pgn");
/// std::fs::write(&path, "1. f3 e5 2. g4 Qh4# 0-1")?;
/// let games = tercet::Games::open([&path], &tercet::Monitor::default())?;
/// assert_eq!(games.len(), 1);
/// assert_eq!(games.get(0)?.moves.len(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Games(pub(super) data::Games);

/// One game. A lone position is a game without moves.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Game {
    /// The position before the first move.
    pub start: Chess,
    /// The moves, all legal.
    pub moves: Vec<Move>,
    /// How it ended, if that is known and was earned on the board.
    pub outcome: Option<KnownOutcome>,
    /// White's centipawns in each position, from the start to the last. Beyond 20,000 a position is won.
    pub scores: Vec<Option<i16>>,
}

impl Games {
    /// Reads what `tercet prepare` does: PGN, tables of positions and stores, packed or not, and folders of them.
    ///
    /// What was skipped, and why, goes to the `monitor` as a note.
    pub fn open(paths: impl IntoIterator<Item: AsRef<Path>>, monitor: &Monitor) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let games = data::Games::open(&paths, &Filters::default(), &env::temp_dir(), monitor);
        let games = games.or_kind(ErrorKind::Games)?;
        monitor.note(&games.summary().to_string());
        Ok(Self(games))
    }

    /// The games that a config names, through its filters. One that names none has the bundled games.
    pub fn of_config(config: &Config, monitor: &Monitor) -> Result<Self, Error> {
        run::open_games(&config.loaded.config, &env::temp_dir(), monitor).map(Self).or_kind(ErrorKind::Games)
    }

    /// How many games there are.
    #[expect(clippy::len_without_is_empty, reason = "input without games is an error")]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The game with this number, which must be below [`len`](Self::len).
    pub fn get(&self, index: usize) -> Result<Game, Error> {
        let stored = self.0.get(index).or_kind(ErrorKind::Games)?;
        let mut moves = Vec::new();
        stored.replay(|_, played| moves.push(played)).or_kind(ErrorKind::Games)?;
        let scores = (0..=moves.len()).map(|position| stored.score(position)).collect();
        Ok(Game { start: stored.start(), moves, outcome: stored.outcome(), scores })
    }
}
