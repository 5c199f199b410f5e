//! From stored games to batches, on rayon. A batch depends on the seed and the step alone.
//!
//! The `sampler` replays a `game_stream`, and `triplets` makes a sample at each ply that it takes.

#[cfg_attr(not(feature = "python"), allow(dead_code))]
pub(crate) mod arrays;
mod augment;
pub(crate) mod export;
mod game_stream;
mod quiescence;
mod random_move;
mod sampler;
mod scale;
#[cfg(test)]
mod tests;
mod triplets;
mod types;

pub(crate) use game_stream::{DEFAULT_VALIDATION_FRACTION, is_held_out};
pub(crate) use sampler::{Sampler, SourceMix};
pub(crate) use scale::{ScaleReference, ScoreScale, fit_scale};
pub(crate) use triplets::Example;
#[cfg(test)]
pub(crate) use types::Choice;
pub(crate) use types::{Leaf, Options, Sample, SampleKind, Triplet};
