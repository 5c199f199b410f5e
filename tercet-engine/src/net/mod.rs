//! Input features, the checkpoint format and native inference.

mod accumulator;
mod checkpoint;
mod dense;
mod feature_transformer;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod inputs;
mod network;
mod nnue_export;
mod placement;
mod policy;
pub mod saved;
pub mod simd;
mod tensor_file;
#[cfg(test)]
mod tests;
mod weights;

pub use checkpoint::{Checkpoint, Metadata, Moments, Provenance, Quantisation, Scale, Source, SquareMatrix};
pub use inputs::{Change, Changes, Encoder, InputSets, PIECE_INPUTS, Planes};
pub use network::{Accumulators, Network};
pub use nnue_export::NnueExport;
pub use placement::{MOVES, Placement, View};
pub use policy::Policy;
pub use weights::{Activation, Architecture, Encoding, Head, Precision, Weights};
