//! A player against itself, into a store with scores.
//!
//! A game depends on the seed and its number alone. `starts` says where it begins, `game` plays it,
//! and `job` does so for many on all cores.

mod game;
mod job;
mod starts;

pub(crate) use game::GameOptions;
pub(crate) use job::{Amount, SelfPlay, SelfPlaySummary};
pub(crate) use starts::StartFrom;
