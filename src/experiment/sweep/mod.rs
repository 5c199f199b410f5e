//! An experiment in one command: train each combination of settings with several seeds, let the
//! nets play, and rank the settings.
//!
//! A `request` becomes a `grid` of runs, which `training` carries out. The `league` says who plays
//! whom and `matches` plays them. `ratings` holds the statistics, `ranking` asks them the
//! questions, and `sheet` and `page` write the answers down.

mod course;
mod forecast;
mod grid;
mod league;
mod matches;
mod page;
mod pool;
mod ranking;
mod ratings;
mod request;
mod sheet;
#[cfg(test)]
mod simulation;
mod training;

pub(crate) use course::{Execution, SweepResult, sweep};
pub(crate) use grid::SweepShard;
pub(crate) use ranking::Ranking;
pub(crate) use ratings::Difference;
pub(crate) use request::{Request, is_sweep_file};
