//! The layers after the first. They sum in one fixed order, so that every vector path gives the same bits.

use super::activation::Activation;
use super::feature_transformer::FeatureTransformer;
use super::simd::{F32s, I16s, I32s, Simd};
use super::weights::Layer;

/// Partial sums that run side by side, to hide the latency of an addition.
const STRANDS: usize = 4;

/// A float layer.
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

/// Outputs that are summed side by side, so that no addition waits for the last.
const GROUP: usize = 4;

/// The second layer: 16-bit weights on the 16-bit activations, summed in 32 bits. Each output's scale
/// comes from its worst case, so no sum can overflow.
pub(super) struct SecondLayer {
    /// For each group of outputs and each vector of inputs, each output's weights.
    weights: Vec<[I16s; GROUP]>,
    /// Logits for one unit of each output's sum.
    units: Vec<F32s>,
    bias: Vec<F32s>,
}

impl SecondLayer {
    pub(super) fn new(layer: Layer, first: &FeatureTransformer) -> Self {
        let (input_unit, side_reach) = first.output_range();
        let reach = side_reach.repeat(layer.rows().len() / side_reach.len());
        let outputs = layer.bias.len();
        let mut worst_sums = vec![0.0_f64; outputs];
        let mut largest = vec![1e-6_f64; outputs];
        for (row, reach) in layer.rows().zip(&reach) {
            for (output, weight) in row.iter().enumerate() {
                worst_sums[output] += f64::from(weight.abs()) * reach;
                largest[output] = largest[output].max(weight.abs().into());
            }
        }
        let room = f64::from(i32::MAX) - reach.iter().sum::<f64>() / 2.0;
        let scale = |output: usize| (room / worst_sums[output]).min(f64::from(i16::MAX) / largest[output]);
        let scales: Vec<f64> = (0..outputs).map(scale).collect();

        // Each side's inputs are padded to whole vectors on their own.
        let width = side_reach.len();
        let padded_width = first.bias.len() * I16s::LANES;
        let vectors = reach.len() / width * first.bias.len();
        let mut weights = vec![[I16s::default(); GROUP]; outputs.div_ceil(GROUP) * vectors];
        for (input, row) in layer.rows().enumerate() {
            let input = input / width * padded_width + input % width;
            for (output, (&weight, scale)) in row.iter().zip(&scales).enumerate() {
                let vector = &mut weights[output / GROUP * vectors + input / I16s::LANES][output % GROUP];
                vector.0[input % I16s::LANES] = (f64::from(weight) * scale).round() as i16;
            }
        }
        let units: Vec<_> = scales.iter().map(|scale| (scale * input_unit).recip() as f32).collect();
        Self { weights, units: F32s::pack(&units).collect(), bias: F32s::pack(layer.bias).collect() }
    }

    /// Sets `outputs` to the layer's sums, in logits.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, inputs: &[I16s], outputs: &mut Vec<F32s>) {
        outputs.clear();
        let mut groups = self.weights.chunks_exact(inputs.len());
        for (&unit, &bias) in self.units.iter().zip(&self.bias) {
            let mut totals = F32s::ZERO;
            for totals in totals.0.as_chunks_mut::<GROUP>().0 {
                let Some(group) = groups.next() else { break };
                let mut sums = [I32s::default(); GROUP];
                for (&inputs, weights) in inputs.iter().zip(group) {
                    for output in 0..GROUP {
                        sums[output] = simd.add_pair_products(sums[output], inputs, weights[output]);
                    }
                }
                let sums = simd.totals(sums);
                for output in 0..GROUP {
                    totals[output] = sums[output] as f32;
                }
            }
            outputs.push(simd.add(simd.mul(totals, unit), bias));
        }
    }
}
