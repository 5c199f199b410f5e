//! The openings of a match, in playing order.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position};
use xxhash_rust::xxh3::Xxh3;

use super::ending::Repetitions;
use crate::chess::{Game, chess960_start, is_chess960};
use crate::data;

/// Openings that lead to different, unfinished positions, shuffled by the seed.
pub(crate) struct Book {
    openings: Vec<Game>,
    /// Tells one book from another, wherever its file lies.
    pub(crate) description: String,
}

impl Book {
    pub(crate) fn open(path: Option<&Path>, seed: u64) -> Result<Self> {
        Self::new(Self::read(path)?, path, seed)
    }

    /// Whether `path` is no file but `startpos`, the starting position alone, or `chess960`, all 960.
    pub(crate) fn is_built_in(path: &Path) -> bool {
        (path == "startpos" || path.as_os_str().eq_ignore_ascii_case("chess960")) && !path.is_file()
    }

    /// The lines of a PGN or EPD file or a built-in book; `None` is the bundled ones.
    pub(crate) fn read(path: Option<&Path>) -> Result<Vec<Game>> {
        match path {
            None => data::bundled_openings(),
            Some(path) if !Self::is_built_in(path) => data::read_openings(path),
            Some(path) if path == "startpos" => Ok(vec![Game::default()]),
            Some(_) => {
                Ok((0..960).map(|number| Game { start: chess960_start(number), moves: Vec::new() }).collect())
            }
        }
    }

    /// From the lines that were [`read`](Self::read) from `path`.
    pub(crate) fn new(mut openings: Vec<Game>, path: Option<&Path>, seed: u64) -> Result<Self> {
        let mut seen = HashSet::new();
        let mut hash = Xxh3::new();
        openings.retain(|opening| {
            let (position, _, ending) = Repetitions::of(opening);
            let key: Zobrist64 = position.zobrist_hash(EnPassantMode::Legal);
            hash.update(&key.0.to_le_bytes());
            ending.is_none() && seen.insert(key)
        });
        let name = path.unwrap_or(Path::new("the bundled book")).display();
        ensure!(!openings.is_empty(), "{name} holds no opening from which a game can go on");
        openings.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        Ok(Self { description: format!("{} lines, hash {:016x}", openings.len(), hash.digest()), openings })
    }

    pub(crate) fn len(&self) -> u64 {
        self.openings.len() as u64
    }

    /// One of the openings, by a number below [`len`](Self::len).
    pub(crate) fn get(&self, number: u64) -> &Game {
        &self.openings[number as usize]
    }

    pub(crate) fn has_chess960(&self) -> bool {
        self.openings.iter().any(|opening| is_chess960(&opening.start))
    }
}
