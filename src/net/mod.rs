//! Input features, the checkpoint format and native inference.

mod checkpoint;
mod dense;
mod features;
mod network;
mod policy;
mod quantise;
pub(crate) mod simd;
mod tensor_file;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use checkpoint::{Checkpoint, Metadata, Moments, Provenance, Quantisation, Scale};
#[cfg(feature = "libtorch")]
pub(crate) use features::{FEATURES, MOVES};
pub(crate) use features::{Features, View};
pub(crate) use network::{Accumulators, Network};
pub(crate) use policy::Policy;
pub(crate) use weights::{Activation, Architecture, Encoding, Head, Precision, Weights};
