//! Tercet learns a chess evaluation function from master games, plays with it, and measures its strength.
//!
//! | to | use |
//! |---|---|
//! | load a net and evaluate a position | [`Net`] and [`Evaluator`] |
//! | search a position | [`Search`] |
//! | read games, or write them to a store | [`Games`] and [`prepare`] |
//! | draw the triplets that a net learns from | [`Sampler`], or as arrays [`Stream`] and [`Encoder`] |
//! | train a net | [`Config`] and [`train()`] |
//! | play a match, also with an [`Evaluator`] of your own | [`Player`] and [`play_match`] |
//! | rate several players, or settings | [`compare`] and [`sweep`] |
//! | ask any player about positions | [`search`] and [`accuracy`] |
//! | read what a run has saved | [`Checkpoint`] and [`metrics`] |
//!
//! The first two come from [`tercet_engine`], which is all that an engine needs. Positions and moves are
//! [`shakmaty`]'s. The default feature `libtorch` adds a second way to train, and needs libtorch to build;
//! everything here also works with `default-features = false`.
//!
//! ```
//! use tercet::shakmaty::Chess;
//! use tercet::{Evaluator, Limit, MatchOptions, Monitor, Net, Player, Search};
//!
//! let mut net = Net::shipped()?;
//! println!("the start is worth {}", net.evaluate(&Chess::default()));
//!
//! let line = Search::new(net.clone())?.run(&Chess::default(), Limit::Nodes(1_000));
//! println!("and the best move is {}", line.moves[0]);
//!
//! let options = MatchOptions { games: Some(2), nodes: Some(300), ..MatchOptions::default() };
//! let result = tercet::play_match(&Player::new("net", net)?, &"random".parse()?, &options, &Monitor::default())?;
//! assert_eq!(result.wins(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod cli;
mod data;
mod experiment;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod lab;
#[cfg(feature = "python")]
mod python;
mod support;
mod train;
mod web;

use tercet_engine::internal::{chess, engine, net};

pub use api::{
    Accuracy, AccuracyOptions, Analysis, Batches, Checkpoint, CompareOptions, Comparison, Config,
    CountedGames, Encoder, Error, ErrorKind, Game, Games, Key, MatchOptions, MatchResult, Overrides, Player,
    PositionOptions, PrepareOptions, Prepared, Rating, Sampler, Stream, Sweep, SweepOptions, TrainOptions,
    Training, Triplet, accuracy, compare, metrics, play_match, prepare, search, sweep, train,
};
pub use experiment::run::Existing;
pub use experiment::run::stream::{Share, StreamOptions};
pub use lab::arena::Rule;
pub use lab::player::TimeControl;
pub use lab::stats::{Decision, EloModel, Sprt};
pub use shakmaty;
pub use support::progress::Monitor;
#[doc(inline)]
pub use tercet_engine::{
    Algorithm, Evaluator, Heuristic, Limit, Line, Material, Net, NetError, Score, Search, SearchError,
    SearchOptions,
};
pub use train::sample::arrays::{Array, Layout, Values};

/// Runs the `tercet` program, whose name is the first of the `arguments`, and returns its exit status.
#[doc(hidden)]
pub fn tercet_main(arguments: Vec<std::ffi::OsString>) -> u8 {
    cli::main(arguments)
}
