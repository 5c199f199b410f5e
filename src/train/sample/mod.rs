//! From stored games to batches. A batch depends on the seed and the step alone, so a run gives the
//! same weights after a stop, and the same batches on any number of threads.
//!
//! Read the files in this order:
//!
//! 1. `types` says what a sample is.
//! 2. `triplets` makes one from one position of a game. It calls `random_move` for r, and
//!    `quiescence` for the quiet leaves. `lone` spares most lone positions that search, and `fills` serves both.
//!    Those four are written for speed, and their first lines are all that you need of them.
//! 3. `plies` chooses the positions of a game, and `game_stream` visits the games, in the `order` that
//!    `shuffle` makes.
//! 4. `augment` adds what the recipe wants beyond the games themselves.
//! 5. `sampler` gathers the samples into batches, and is what the rest of the program calls.
//!
//! The others stand aside: `scale` fits the scale of a source's scores, and `arrays`, `fens` and `export`
//! hand samples to other programs.

pub(crate) mod arrays;
mod augment;
pub(crate) mod export;
pub(crate) mod fens;
mod fills;
mod game_stream;
mod lone;
mod order;
mod plies;
mod quiescence;
mod random_move;
mod sampler;
mod scale;
mod shuffle;
#[cfg(test)]
mod tests;
mod triplets;
mod types;

pub(crate) use quiescence::is_quiet;
pub(crate) use sampler::{Drawing, Sampler, SourceMix};
pub(crate) use scale::{ScaleReference, ScoreScale, fit_scale, fit_to_results};
pub(crate) use shuffle::{DEFAULT_VALIDATION_FRACTION, is_held_out};
pub(crate) use triplets::Example;
pub(crate) use types::{Choice, Leaf, Options, Sample, SampleKind, Triplet};
