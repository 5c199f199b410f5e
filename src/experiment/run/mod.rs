//! A run folder's life: train, checkpoint, resume, rate and report.
//!
//! `life` takes a `claim` on the folder and starts a `stint`, the training loop. That keeps to a
//! time budget by its `pace`, puts checkpoints on the `shelf`, and leaves its `bulletin` to report.

mod bulletin;
mod calibrate;
mod claim;
mod demo;
pub(crate) mod journal;
mod life;
mod pace;
mod rate;
mod shelf;
mod sources;
mod stint;

pub(crate) use bulletin::{TRAINING, report};
pub(crate) use claim::{Existing, check_resumable, check_same_games, lock};
pub(crate) use demo::{Demo, demo};
pub(crate) use life::{Trained, check, open_games, seconds_per_step, train};
pub(crate) use rate::{player, record};
pub(crate) use sources::sampler;
pub(crate) use stint::Diverged;
