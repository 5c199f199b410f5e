//! Input features, the checkpoint format and native inference.

mod accumulator;
mod checkpoint;
mod dense;
mod feature_transformer;
mod features;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod network;
mod nnue_export;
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
#[cfg(feature = "libtorch")]
pub(crate) use features::{FEATURES, MOVES};
pub(crate) use features::{Features, View};
pub(crate) use network::{Accumulators, Network};
pub(crate) use nnue_export::NnueExport;
pub(crate) use policy::Policy;
pub(crate) use weights::{Activation, Architecture, Encoding, Head, Precision, Weights};
