//! An experiment in one command: train each combination of settings with several seeds, let the
//! nets play, and rank the settings.
//!
//! The `driver` turns a `request` into a `grid` of runs, holds that to the folder's `journal`, and
//! has `training` carry it out. `pairing` says who plays whom, and `matches` plays them. `ratings`
//! holds the statistics, `ranking` the conclusions, and `page` draws those.

mod driver;
mod forecast;
mod grid;
mod journal;
mod matches;
mod narrowing;
mod page;
mod pairing;
mod ranking;
mod ratings;
mod request;
#[cfg(test)]
mod simulation;
mod training;

pub(crate) use driver::{Execution, SweepResult, sweep};
pub(crate) use ranking::Ranking;
pub(crate) use ratings::Difference;
pub(crate) use request::{Request, is_sweep_file};
