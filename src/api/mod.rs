//! The library's interface. `lib.rs` introduces it, and the command line and Python are built on it.

mod config;
mod error;
mod games;
mod matches;
mod player;
mod positions;
mod prepare;
mod saved;
mod stream;
mod sweep;
mod training;
mod triplets;

pub use config::{Config, Key, Overrides};
pub(crate) use error::original;
pub use error::{Error, ErrorKind};
pub use games::{Game, Games};
pub use matches::{CompareOptions, Comparison, MatchOptions, MatchResult, Rating, compare, play_match};
pub(crate) use matches::{Hosting, hosted_compare, play_hosted_match};
pub use player::Player;
pub use positions::{Accuracy, AccuracyOptions, Analysis, CountedGames, PositionOptions, accuracy, search};
pub use prepare::{PrepareOptions, Prepared, prepare};
pub use saved::{Checkpoint, metrics};
pub use stream::{Batches, Encoder, Stream};
pub use sweep::{Sweep, SweepOptions, sweep};
pub use training::{TrainOptions, Training, train};
pub use triplets::{Sampler, Triplet};
