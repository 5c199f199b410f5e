//! The checkpoint's reader, from bytes to a value. It may not panic.

use shakmaty::Chess;

use super::tensor_file;
use super::{Checkpoint, Network, Precision, simd};

/// The bytes as a file, and as the header of a file with a right checksum, so that the rest is reached.
pub fn checkpoint(bytes: &[u8]) {
    play(bytes);
    let values = [0.25; 768 * 2];
    let shapes = [("0.weight", &[768, 2][..]), ("0.bias", &[2]), ("1.weight", &[4, 1]), ("1.bias", &[1])];
    let tensors = shapes
        .map(|(name, shape)| (format!("layers.{name}"), shape.to_vec(), &values[..shape.iter().product()]));
    if let Ok(header) = serde_json::from_slice::<serde_json::Value>(bytes)
        && let Ok(file) = tensor_file::encode(tensor_file::FORMAT, &header, tensors.into(), Precision::F32)
    {
        play(&file);
    }
}

fn play(bytes: &[u8]) {
    let Ok(checkpoint) = Checkpoint::decode(bytes) else { return };
    let _ = checkpoint.export(None);
    if let Ok(network) = Network::new(&checkpoint.weights, checkpoint.metadata.scale, simd::Isa::best()) {
        network.logit(&Chess::default(), &mut network.accumulators());
    }
}
