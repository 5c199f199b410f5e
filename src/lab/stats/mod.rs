//! Match statistics: Elo with its error, the sequential test, and the ratings of many players.

mod elo;
mod rating;
#[cfg(test)]
mod simulation;
mod sprt;

pub(crate) use elo::{Estimate, FEWEST_GAMES, mean_with_error, score_of};
pub(crate) use rating::RatingFit;
pub use sprt::{Decision, EloModel, Sprt};
