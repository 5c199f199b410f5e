//! Asking a player about positions outside any match: for its best move, and how often it agrees with games.

use std::env;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use serde::Serialize;
use shakmaty::{Chess, Move};

use super::error::{Error, ErrorKind, OrKind};
use super::matches::{MatchOptions, ensure_within};
use super::player::Player;
use crate::data::{Filters, Games};
use crate::engine::eval::Score;
use crate::lab::arena;
use crate::lab::measure::{self, Agreement, Sampling, TrainingGames};
use crate::lab::player::{self, MOST_COUNT, TimeControl};
use crate::support::progress::Monitor;
use crate::train::sample;

const DEFAULT_POSITIONS: u64 = 20_000;

/// How a player is asked. Each field is the flag of that name of `tercet eval`.
#[derive(Debug, Clone, Default)]
pub struct PositionOptions {
    /// Nodes a search.
    pub nodes: Option<u64>,
    /// Plies a search.
    pub depth: Option<u32>,
    /// Time a search.
    pub movetime: Option<Duration>,
    /// A clock, which is new for each search.
    pub tc: Option<TimeControl>,
    /// Decides every random choice.
    pub seed: u64,
    /// Positions at a time. By default they fill the cores, or a function's batch.
    pub concurrency: Option<u64>,
    /// How long an outside engine may take to get ready, or for a search that has no time limit.
    pub timeout: Option<Duration>,
}

impl PositionOptions {
    fn load(&self, player: &Player, monitor: &Monitor) -> Result<player::Player, Error> {
        let Self { nodes, depth, movetime, tc, concurrency, timeout, .. } = *self;
        let options =
            MatchOptions { nodes, depth, movetime, tc, concurrency, timeout, ..MatchOptions::default() };
        let settings = options.settings(&[]).or_kind(ErrorKind::Options)?;
        let loaded = arena::load_outside_match([&player.0], settings.limit, settings.timeout, monitor);
        Ok(loaded.or_kind(ErrorKind::Player)?.remove(0))
    }
}

/// What a player found in a position.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// The best move, and then those that are expected. It is empty only if there is no legal move.
    pub line: Vec<Move>,
    /// For the side to move, if the player gives one.
    pub score: Option<Score>,
    /// How many plies were searched in full.
    pub depth: u32,
    /// How many positions were visited.
    pub nodes: u64,
    /// What the player's values were multiplied by, unless they are centipawns as they are.
    pub scale: Option<f64>,
}

/// Asks any player for its move, as at the start of a game. With no limit it gets a match's.
///
/// ```
/// use tercet::shakmaty::{CastlingMode, fen::Fen};
/// use tercet::{Monitor, PositionOptions};
///
/// let position = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1".parse::<Fen>()?.into_position(CastlingMode::Standard)?;
/// let found = tercet::search(&"material".parse()?, &position, &PositionOptions::default(), &Monitor::default())?;
/// assert_eq!(found.line[0].to_string(), "Ra1-a8");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn search(
    player: &Player,
    position: &Chess,
    options: &PositionOptions,
    monitor: &Monitor,
) -> Result<Analysis, Error> {
    let player = options.load(player, monitor)?;
    let scale = player.scale();
    let found =
        measure::search_position(player, position, options.seed, monitor).or_kind(ErrorKind::Player)?;
    Ok(Analysis { line: found.pv, score: found.score, depth: found.depth, nodes: found.nodes, scale })
}

/// Which games count towards an [`Accuracy`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum CountedGames {
    /// Of the files that the player's net trained on, those that it held out. Any other file counts whole.
    #[default]
    Unseen,
    /// Those that a run with this validation fraction holds out. By default it is the net's own, or the recipe's.
    HeldOut(Option<f64>),
    /// Every game.
    All,
}

/// The flags of `tercet eval --games`.
#[derive(Debug, Clone, Default)]
pub struct AccuracyOptions {
    /// How many positions to draw: 20,000 by default.
    pub positions: Option<u64>,
    /// The games to draw them from.
    pub counted: CountedGames,
    /// With no limit, an evaluator looks one ply ahead.
    pub asking: PositionOptions,
}

impl AccuracyOptions {
    fn check(&self) -> anyhow::Result<()> {
        if let CountedGames::HeldOut(Some(fraction)) = self.counted {
            ensure!(
                fraction > 0.0 && fraction < 1.0,
                "the held-out fraction is between 0 and 1, not {fraction}"
            );
        }
        ensure_within("positions", self.positions, MOST_COUNT)
    }

    fn measure(
        &self,
        player: &player::Player,
        paths: &[PathBuf],
        monitor: &Monitor,
    ) -> anyhow::Result<Agreement> {
        let scratch = &env::temp_dir();
        let games = match paths {
            [] => Games::bundled(&Filters::default(), scratch, monitor)?,
            paths => Games::open(paths, &Filters::default(), scratch, monitor)?,
        };
        monitor.note(&games.summary().to_string());
        let training = TrainingGames::of(player, scratch, monitor)?;
        let fraction_of = |source| match self.counted {
            CountedGames::Unseen => training.held_out(source),
            CountedGames::HeldOut(given) => {
                Some(given.or(training.fraction()).unwrap_or(sample::DEFAULT_VALIDATION_FRACTION))
            }
            CountedGames::All => None,
        };
        let sources = games.sources();
        let fractions: Vec<_> = sources.iter().map(fraction_of).collect();
        if training.fraction().is_some() && self.counted == CountedGames::Unseen && fractions.contains(&None)
        {
            monitor.note(
                "Files that the net does not know count whole. If it trained on their games from other files, \
                 add --held-out.",
            );
        }
        let ranges = games.source_ranges();
        let keeps = |index, hash| {
            let fraction = fractions[ranges.partition_point(|range| range.end <= index)];
            fraction.is_none_or(|fraction| sample::is_held_out(hash, fraction))
        };
        let positions = self.positions.unwrap_or(DEFAULT_POSITIONS);
        let sampling = Sampling { positions, seed: self.asking.seed, keeps: &keeps };
        measure::measure_agreement(player, &games, sampling, self.asking.concurrency, monitor)
    }
}

/// How often a player agrees with the moves of some games, as `tercet eval --games` measures it. No paths mean
/// the bundled games.
pub fn accuracy(
    player: &Player,
    games: impl IntoIterator<Item: AsRef<Path>>,
    options: &AccuracyOptions,
    monitor: &Monitor,
) -> Result<Accuracy, Error> {
    let paths: Vec<PathBuf> = games.into_iter().map(|path| path.as_ref().to_owned()).collect();
    options.check().or_kind(ErrorKind::Options)?;
    let player = options.asking.load(player, monitor)?;
    options.measure(&player, &paths, monitor).map(Accuracy).or_kind(ErrorKind::Games)
}

/// It displays as `tercet eval --games` prints it, and serialises as that command's JSON.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Accuracy(Agreement);

impl Accuracy {
    /// How often the played move is preferred to another legal one, and half the 95% interval.
    pub fn pair_accuracy(&self) -> (f64, f64) {
        (self.0.pair_accuracy, self.0.pair_accuracy_error)
    }

    /// How often the played move is the first choice, and half the 95% interval.
    pub fn move_match(&self) -> (f64, f64) {
        (self.0.move_match, self.0.move_match_error)
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Agreement { player, games, left_out, positions, .. } = &self.0;
        let percent = |(share, error): (f64, f64)| format!("{:5.1}% +- {:.1}", 100.0 * share, 100.0 * error);
        writeln!(f, "{player} on {positions} positions from {games} games")?;
        writeln!(
            f,
            "Pair accuracy  {}  (the played move beats another legal one)",
            percent(self.pair_accuracy())
        )?;
        write!(f, "Move match     {}  (the played move is its first choice)", percent(self.move_match()))?;
        if *left_out > 0 {
            write!(
                f,
                "\nLeft out: {left_out} games that training does not hold out. --all-games takes them too."
            )?;
        }
        Ok(())
    }
}
