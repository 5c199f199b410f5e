//! Input features, the checkpoint format and native inference.
//!
//! Read `inputs` for what a net sees, and `forward` for what it computes. `network` is the fast form of that.

mod accumulator;
mod activation;
mod buckets;
mod checkpoint;
mod dense;
mod feature_transformer;
mod forward;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod inputs;
mod network;
mod nnue_check;
mod nnue_export;
mod nnue_file;
#[cfg(test)]
mod nnue_tests;
mod placement;
mod policy;
pub mod saved;
pub mod simd;
mod tensor_file;
#[cfg(test)]
mod test_positions;
#[cfg(test)]
mod tests;
mod weights;

pub use activation::Activation;
pub use checkpoint::{
    Checkpoint, Metadata, Moments, NnueOrigin, Provenance, Quantisation, Scale, Source, SquareMatrix,
};
pub use inputs::{Changes, Encoder, InputSets, Keys, PIECE_INPUTS, Perspective, Planes};
pub use network::{Accumulators, Network};
pub use nnue_file::{NnueFile, NnueFormat, NnueLayout};
pub use placement::{MOVES, Placement, View};
pub use policy::Policy;
pub use weights::{Architecture, Encoding, Head, Precision, Weights};
