//! Minimax, alpha-beta, the full search and the policy searches, for any evaluator.
//!
//! [`Engine`] is the way in. `plain` holds the short searches, which are the ones to read first,
//! and `full` the tournament search.

mod budget;
mod draw;
mod engine;
mod full;
mod ideas;
mod info;
mod knobs;
mod limits;
mod line;
mod options;
mod parameter;
mod plain;
mod syzygy;
#[cfg(test)]
mod tests;
mod tuning;
mod value;

pub(crate) use engine::Engine;
pub(crate) use ideas::Without;
pub(crate) use info::Info;
pub(crate) use knobs::{EngineOption, parameters};
pub(crate) use limits::{Clock, Limits, Signals};
pub(crate) use options::{Algorithm, Options};
pub(crate) use parameter::Parameter;
pub(crate) use plain::quiet_value;
pub(crate) use syzygy::Tablebases;

/// A thread whose stack holds the deepest line many times over.
pub(crate) fn searching_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(32 << 20)
}
