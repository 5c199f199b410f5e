//! Minimax, alpha-beta, the full search and the policy searches, for any evaluator.
//!
//! [`Engine`] is the way in. `plain` holds the short searches, which are the ones to read first,
//! and `full` the tournament search.

mod engine;
mod full;
mod ideas;
mod limits;
mod options;
mod path;
mod plain;
mod simple;
mod syzygy;
#[cfg(test)]
mod tests;
mod tuning;

pub use engine::{Engine, Info};
pub use ideas::Without;
pub use limits::{Clock, Limits, Signals};
pub use options::{Algorithm, EngineOption, Options};
pub use plain::quiet_value;
pub use simple::{Limit, Line, Search, SearchError, SearchOptions};
pub use syzygy::Tablebases;
pub use tuning::{Parameter, parameters};

use crate::engine::eval::Score;

// Inside a search a value is a `Score`'s centipawns, bare for the sake of arithmetic.

/// No line is followed further than this from the root.
const MAX_PLY: usize = 128;
/// The deepest iteration, in plies.
const MAX_DEPTH: u32 = 100;

const DRAW: i32 = Score::DRAW.0;
const MATE: i32 = Score::MATE.0;
const INFINITE: i32 = MATE + 1;
/// A tablebase win at the root: more than any evaluation, less than any mate.
const TABLEBASE_WIN: i32 = Score::MAX_EVAL.0 + 1_000;

/// The value of being mated `ply` plies from the root.
const fn mated_at(ply: usize) -> i32 {
    Score::mated_in(ply as i32).0
}

/// Whether `value` is a mate or a tablebase result, for either side.
const fn is_decisive(value: i32) -> bool {
    value.abs() > Score::MAX_EVAL.0
}

/// A thread whose stack holds the deepest line many times over.
pub fn search_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(32 << 20)
}
