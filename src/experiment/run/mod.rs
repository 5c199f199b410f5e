//! A run folder's life: train, checkpoint, resume, rate and report.
//!
//! `train` takes the `lock` on the folder and starts the `training_loop`, which keeps to a `time_budget`,
//! writes `checkpoints` and reports its `progress`.

mod calibrate;
mod checkpoints;
mod demo;
mod init;
mod lock;
mod progress;
mod rating;
mod same_games;
mod sources;
pub(crate) mod stream;
mod tensorboard;
mod time_budget;
mod train;
mod training_loop;

pub(crate) use demo::{Demo, demo};
pub use lock::Existing;
pub(crate) use lock::{check_resumable, lock, remove_if_empty, run_files};
pub(crate) use progress::{TRAINING, report};
pub(crate) use rating::{player, record};
pub(crate) use same_games::check_same_games;
pub(crate) use sources::sampler;
pub(crate) use train::{Outcome, Trained, check, open_games, seconds_per_step, train};
pub(crate) use training_loop::Diverged;
