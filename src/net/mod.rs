//! Input features, the checkpoint format and native inference.

mod accumulator;
mod checkpoint;
mod dense;
mod feature_transformer;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod inputs;
mod network;
mod nnue_export;
mod placement;
mod policy;
pub(crate) mod run_folder;
pub(crate) mod simd;
mod tensor_file;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use checkpoint::{
    Checkpoint, Metadata, Moments, Provenance, Quantisation, Scale, Source, SquareMatrix,
};
pub(crate) use inputs::{Change, Changes, Encoder, InputSets, PIECE_INPUTS, Planes};
pub(crate) use network::{Accumulators, Network};
pub(crate) use nnue_export::NnueExport;
pub(crate) use placement::{MOVES, Placement, View};
pub(crate) use policy::Policy;
pub(crate) use weights::{Activation, Architecture, Encoding, Head, Precision, Weights};
