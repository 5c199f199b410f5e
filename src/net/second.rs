//! The second layer: 16-bit weights on the 16-bit activations, summed in 32 bits. Each output's
//! scale comes from its worst case, so no sum can overflow.

use super::quantise::FeatureTransformer;
use super::simd::{F32s, I16s, I32s, Simd};
use super::weights::Layer;

/// Outputs that are summed side by side, so that no addition waits for the last.
const GROUP: usize = 4;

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
        let (mut worst_sums, mut largest) = (vec![0.0_f64; outputs], vec![1e-6_f64; outputs]);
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
        let (width, padded_width) = (side_reach.len(), first.bias.len() * I16s::LANES);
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
