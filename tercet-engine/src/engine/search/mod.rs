//! Minimax, alpha-beta, the full search and the policy searches, for any evaluator.
//!
//! [`Engine`] is the way in. `plain` holds the short searches, which are the ones to read first,
//! and `full` the tournament search.

mod depth;
mod engine;
mod full;
mod ideas;
mod info;
mod limits;
mod options;
mod path;
mod plain;
mod simple;
mod syzygy;
#[cfg(test)]
mod tests;
mod tuning;
mod value;

pub use depth::search_thread;
pub use engine::Engine;
pub use ideas::Without;
pub use info::Info;
pub use limits::{Clock, Limits, Signals};
pub use options::{Algorithm, EngineOption, Options};
pub use plain::quiet_value;
pub use simple::{Limit, Line, Search, SearchError, SearchOptions};
pub use syzygy::Tablebases;
pub use tuning::{Parameter, parameters};
