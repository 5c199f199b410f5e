//! Where games begin: at the end of a book's line, or at any point of a real game, and with which random plies.

use std::path::PathBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use anyhow::{Context, Result};
use shakmaty::Chess;

use crate::data::{self, Filters, Games};
use crate::lab::arena::{Book, gcd};
use crate::lab::player::Player;
use crate::support::progress::Monitor;

/// A book whose lines are longer than this on average holds whole games.
const LONGEST_BOOK_PLIES: u64 = 40;

/// What the user names as the starts.
#[derive(Debug, Clone)]
pub(crate) enum StartFrom {
    /// As a match's openings, or else games: a store, a folder, or a PGN of whole games.
    Openings(Option<PathBuf>),
    /// Anything that holds games; none means the bundled ones.
    Games(Vec<PathBuf>),
}

/// The starts, opened.
pub(super) enum Starts {
    Book(Book),
    Games(Box<Games>),
}

impl Starts {
    pub(super) fn open(from: &StartFrom, seed: u64, player: &Player, monitor: &Monitor) -> Result<Self> {
        let of_games = |paths| Self::of_games(paths, player.ensure_chess960().is_ok(), monitor);
        let path = match from {
            StartFrom::Games(paths) => return of_games(paths),
            StartFrom::Openings(None) => return Book::open(None, seed).map(Self::Book),
            StartFrom::Openings(Some(path)) => path,
        };
        let holds_games =
            !Book::is_built_in(path) && (path.is_dir() || (path.is_file() && data::is_store(path)?));
        if !holds_games {
            let lines = Book::read(Some(path)).context("--openings (for whole games, give --from-games)")?;
            let plies: usize = lines.iter().map(|line| line.moves.len()).sum();
            if plies as u64 <= LONGEST_BOOK_PLIES * lines.len() as u64 {
                let book = Book::new(lines, Some(path), seed)?;
                if book.has_chess960() {
                    player.ensure_chess960()?;
                }
                return Ok(Self::Book(book));
            }
        }
        monitor.note(&format!(
            "{} holds whole games, so play starts from random positions of them.",
            path.display()
        ));
        of_games(std::slice::from_ref(path))
    }

    fn of_games(paths: &[PathBuf], chess960: bool, monitor: &Monitor) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let filters = Filters { chess960, ..Filters::default() };
        let games = match paths {
            [] => Games::bundled(&filters, scratch.path(), monitor)?,
            _ => Games::open(paths, &filters, scratch.path(), monitor)?,
        };
        monitor.note(&format!("Starting from {}", games.summary()));
        Ok(Self::Games(Box::new(games)))
    }

    /// Tells these starts from others, wherever their files lie.
    pub(super) fn description(&self) -> String {
        match self {
            Self::Book(book) => book.description.clone(),
            Self::Games(games) => games.identity(),
        }
    }

    /// Where game `index` begins, and the choices for its random plies. Each line or game has its turn
    /// before any has another.
    pub(super) fn get(&self, index: u64, seed: u64) -> Result<(Chess, UniqueChoices)> {
        match self {
            Self::Book(book) => {
                let lap = index / book.len();
                let number = index % book.len();
                Ok((book.get(number).position(), UniqueChoices::new(number, seed, lap)))
            }
            Self::Games(games) => {
                let count = games.len() as u64;
                let number = scatter(index % count, count, seed);
                let game = games.get(number as usize)?;
                let mut choices = UniqueChoices::new(number, seed, index / count);
                let wanted = choices.pick(game.plies().max(1));
                let mut ply = 0;
                let mut position = game.start();
                game.replay(|before, _| {
                    if ply == wanted {
                        position = before.clone();
                    }
                    ply += 1;
                })?;
                Ok((position, choices))
            }
        }
    }
}

/// Visits each number below `count` once, in long strides: collections are often sorted by opening.
fn scatter(index: u64, count: u64, seed: u64) -> u64 {
    const GOLDEN_SECTION: f64 = 0.618_034;
    let mut strides = (count as f64 * GOLDEN_SECTION) as u64..;
    let stride = strides.find(|&stride| gcd(stride, count) == 1).unwrap_or(1);
    ((u128::from(index) * u128::from(stride) + u128::from(mix(seed, count))) % u128::from(count)) as u64
}

/// Choices that look random, and yet never come out alike twice.
///
/// Each lap of one key makes another series of choices, until every series has been made. So games
/// from one start all differ, with no list of those played so far.
pub(super) struct UniqueChoices {
    /// Depends on the key and the choices so far, and not on the lap.
    state: u64,
    /// The lap's number, less the digits that choices have used.
    lap: u64,
}

impl UniqueChoices {
    pub(super) fn new(key: u64, seed: u64, lap: u64) -> Self {
        Self { state: mix(seed, key), lap }
    }

    /// A number below `count`: the lap's next digit in that base, shifted at random.
    pub(super) fn pick(&mut self, count: usize) -> usize {
        let count = count as u64;
        let choice = (self.lap % count + self.state % count) % count;
        (self.lap, self.state) = (self.lap / count, mix(self.state, choice));
        choice as usize
    }

    /// Whether an earlier lap made the same choices.
    pub(super) fn has_repeated(&self) -> bool {
        self.lap > 0
    }
}

pub(super) fn mix(seed: u64, number: u64) -> u64 {
    xxh3_64_with_seed(&number.to_le_bytes(), seed)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_game_has_its_turn_and_the_first_few_lie_far_apart() {
        for count in [1, 2, 3, 30, 1024, 2310] {
            assert_eq!(
                (0..count).map(|index| scatter(index, count, 7)).collect::<HashSet<_>>().len() as u64,
                count
            );
        }
        let tenths: HashSet<_> = (0..20).map(|index| scatter(index, 1_000_000, 7) / 100_000).collect();
        assert_eq!(tenths.len(), 10);
    }

    #[test]
    fn laps_differ_until_the_choices_run_out() {
        let draw = |seed, lap| {
            let mut choices = UniqueChoices::new(3, seed, lap);
            let first = choices.pick(4);
            // As in chess, one choice decides how many follow.
            ([first, choices.pick(5 + first), choices.pick(3)], choices.has_repeated())
        };
        let fresh: Vec<_> =
            (0..500).map(|lap| draw(1, lap)).filter(|(_, has_repeated)| !has_repeated).collect();
        assert_eq!((fresh.len(), fresh.iter().collect::<HashSet<_>>().len()), (78, 78));
        assert!((0..60).all(|lap| !draw(1, lap).1));
        assert!((0..60).filter(|&lap| draw(1, lap) == draw(2, lap)).count() < 10);
    }
}
