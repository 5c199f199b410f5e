//! Match statistics: Elo with its error, the sequential test, and tournament ratings.

mod elo;
mod rating;
mod scale;
#[cfg(test)]
mod simulation;
mod sprt;

pub(crate) use elo::{Estimate, FEWEST_GAMES};
pub(crate) use rating::fit_ratings;
pub(super) use scale::mean_with_error;
pub(crate) use sprt::{Decision, EloModel, Sprt};
