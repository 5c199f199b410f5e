//! A float layer that sums in one fixed order, so that every vector path gives the same bits.

use super::simd::{F32s, Simd};
use super::weights::{Activation, Layer};

/// Partial sums that run side by side, to hide the latency of an addition.
const STRANDS: usize = 4;

pub(super) struct Dense {
    /// For each vector of outputs, a vector of weights for each input.
    weights: Vec<F32s>,
    bias: Vec<F32s>,
}

impl Dense {
    pub(super) fn new(layer: Layer) -> Self {
        let bias: Vec<F32s> = F32s::pack(layer.bias).collect();
        let inputs = layer.rows().len().next_multiple_of(F32s::LANES);
        let mut weights = vec![F32s::ZERO; inputs * bias.len()];
        for (input, row) in layer.rows().enumerate() {
            for (group, vector) in F32s::pack(row).enumerate() {
                weights[group * inputs + input] = vector;
            }
        }
        Self { weights, bias }
    }

    /// Sets `outputs` to the layer's activations.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(
        &self,
        simd: S,
        activation: Activation,
        inputs: &[F32s],
        outputs: &mut Vec<F32s>,
    ) {
        let count = self.weights.len() / self.bias.len();
        let inputs = F32s::lanes(inputs)[..count].as_chunks::<STRANDS>().0;
        outputs.clear();
        for (weights, &bias) in self.weights.chunks_exact(count).zip(&self.bias) {
            let mut sums = [bias, F32s::ZERO, F32s::ZERO, F32s::ZERO];
            for (inputs, weights) in inputs.iter().zip(weights.as_chunks::<STRANDS>().0) {
                for strand in 0..STRANDS {
                    sums[strand] =
                        simd.add(sums[strand], simd.mul(simd.splat(inputs[strand]), weights[strand]));
                }
            }
            let sum = simd.add(simd.add(sums[0], sums[1]), simd.add(sums[2], sums[3]));
            outputs.push(simd.activate(activation, sum));
        }
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[F32s], b: &[F32s]) -> f32 {
    let mut sum = F32s::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.add(sum, simd.mul(a, b));
    }
    sum.sum()
}
