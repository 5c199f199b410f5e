//! From stored games to batches, on rayon. A batch depends on the seed and the step alone.
//!
//! The `sampler` sends `visit`s through the games, and `draw` makes a sample at each stop.

mod captures;
mod draw;
mod enrich;
mod kinds;
mod other;
mod quiet;
mod sampler;
mod scale;
pub(crate) mod sheet;
mod shuffle;
#[cfg(test)]
mod tests;
mod visit;

pub(crate) use draw::Example;
#[cfg(test)]
pub(crate) use kinds::Choice;
pub(crate) use kinds::{Leaf, Options, Sample, SampleKind, Triplet};
pub(crate) use sampler::{Sampler, SourceMix};
pub(crate) use scale::{ScaleReference, ScoreScale, fit_scale};
pub(crate) use shuffle::{DEFAULT_VALIDATION_FRACTION, is_held_out};
