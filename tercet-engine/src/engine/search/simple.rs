//! [`Search`], the short way to search a position, which is the one that other programs get.

use std::fmt;
use std::time::Duration;

use shakmaty::{Chess, Move, Position};

use super::{Algorithm, Engine, Limits, Options, Signals, search_thread};
use crate::engine::eval::{AnyEvaluator, Evaluator, Score};

/// When a search ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// After this many plies have been searched in full.
    Depth(u32),
    /// After this many positions. On one thread the same search then always gives the same move.
    Nodes(u64),
    /// After this long.
    Time(Duration),
}

/// How a [`Search`] works.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SearchOptions {
    /// The full search by default.
    pub algorithm: Algorithm,
    /// How many threads the full search uses: one by default.
    pub threads: usize,
    /// The size of the full search's hash table, in MiB.
    pub hash_mb: usize,
}

impl Default for SearchOptions {
    fn default() -> Self {
        let Options { algorithm, threads, hash_mb, .. } = Options::default();
        Self { algorithm, threads, hash_mb }
    }
}

/// Why a search cannot be set up: an option is out of range, or there is no memory for its hash table.
#[derive(Debug)]
pub struct SearchError(anyhow::Error);

impl fmt::Display for SearchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for SearchError {}

/// What a search found.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The best move, and then those that are expected. It is empty only if there is no legal move.
    pub moves: Vec<Move>,
    /// For the side to move.
    pub score: Score,
    /// How many plies were searched in full.
    pub depth: u32,
    /// How many positions were visited.
    pub nodes: u64,
}

/// Chooses moves with an [`Evaluator`]. It remembers what it has searched, so use one for a whole game.
///
/// ```
/// use tercet_engine::shakmaty::{CastlingMode, Chess, fen::Fen};
/// use tercet_engine::{Limit, Material, Search};
///
/// let fen: Fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1".parse()?;
/// let position: Chess = fen.into_position(CastlingMode::Standard)?;
/// let line = Search::new(Material)?.run(&position, Limit::Depth(4));
/// assert_eq!(line.moves[0].to_string(), "Ra1-a8");
/// assert_eq!(line.score.moves_to_mate(), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Search(Engine);

impl Search {
    /// The full search, on one thread.
    pub fn new(evaluator: impl Evaluator + Sync + 'static) -> Result<Self, SearchError> {
        Self::with_options(evaluator, &SearchOptions::default())
    }

    /// Any of the searches.
    pub fn with_options(
        evaluator: impl Evaluator + Sync + 'static,
        options: &SearchOptions,
    ) -> Result<Self, SearchError> {
        let SearchOptions { algorithm, threads, hash_mb } = *options;
        let options = Options { algorithm, threads, hash_mb, ..Options::default() };
        Engine::new(AnyEvaluator::of(evaluator), options).map(Self).map_err(SearchError)
    }

    /// Searches a position of which no history is known.
    pub fn run(&mut self, position: &Chess, limit: Limit) -> Line {
        self.run_after(position, &[], limit)
    }

    /// Searches the position after these `moves` from `start`, and so sees repetitions.
    ///
    /// # Panics
    ///
    /// If one of the moves is illegal, if the evaluator panics, or if no thread can be started.
    pub fn run_after(&mut self, start: &Chess, moves: &[Move], limit: Limit) -> Line {
        let mut position = start.clone();
        for &played in moves {
            position = position.play(played).expect("the moves are legal");
        }
        let limits = match limit {
            Limit::Depth(plies) => Limits { depth: Some(plies.max(1)), ..Limits::default() },
            Limit::Nodes(nodes) => Limits { nodes: Some(nodes.max(1)), ..Limits::default() },
            Limit::Time(time) => Limits { movetime: Some(time), ..Limits::default() },
        };
        let search = || self.0.search(start, moves, &limits, &Signals::default(), &mut |_| {});
        // The caller's stack may be too small for a deep line.
        let found = std::thread::scope(|scope| {
            let thread = search_thread().spawn_scoped(scope, search).expect("a thread can be started");
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Line { moves: found.pv, score: found.score, depth: found.depth, nodes: found.nodes }
    }
}
