//! The library's interface. `lib.rs` introduces it, and the command line and Python are built on it.

mod config;
mod error;
mod games;
mod matches;
mod player;
mod training;
mod triplets;

pub use config::{Config, Key, Overrides};
pub(crate) use error::original;
pub use error::{Error, ErrorKind};
pub use games::{Game, Games};
pub(crate) use matches::{Hosting, play_hosted_match, save_result};
pub use matches::{MatchOptions, MatchResult, play_match};
pub use player::Player;
pub(crate) use training::default_folder;
pub use training::{TrainOptions, Training, train};
pub use triplets::{Sampler, Triplet};
