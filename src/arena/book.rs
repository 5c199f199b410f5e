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
use crate::games;

/// Openings that lead to different, unfinished positions, shuffled by the seed.
pub(crate) struct Book {
    openings: Vec<Game>,
    /// Tells one book from another, wherever its file lies.
    pub(crate) description: String,
}

impl Book {
    /// Reads a PGN or EPD file. `startpos` is the starting position alone, `chess960` the 960 of that
    /// variant, and `None` the bundled lines.
    pub(crate) fn open(path: Option<&Path>, seed: u64) -> Result<Self> {
        let mut openings = match path {
            None => games::bundled_openings()?,
            Some(path) if path == "startpos" && !path.is_file() => vec![Game::default()],
            Some(path) if path.as_os_str().eq_ignore_ascii_case("chess960") && !path.is_file() => {
                (0..960).map(|number| Game { start: chess960_start(number), moves: Vec::new() }).collect()
            }
            Some(path) => games::read_openings(path)?,
        };
        let (mut seen, mut hash) = (HashSet::new(), Xxh3::new());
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
