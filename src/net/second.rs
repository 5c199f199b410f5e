//! The second layer: 16-bit weights on the 16-bit activations, summed in 32 bits. Each output's
//! scale comes from its worst case, so no sum can overflow.

use super::quantise::SparseLayer;
use super::simd::{F32s, I16s, I32s, Simd};
use super::weights::Layer;

const PAIRS: usize = I16s::LANES / 2;

pub(super) struct SecondLayer {
    /// For each group of outputs and each pair of inputs, each output's two weights.
    weights: Vec<I16s>,
    /// Outputs in a group: 32, or the only 16, or the only one.
    group: usize,
    /// Logits for one unit of each output's sum.
    units: Vec<F32s>,
    bias: Vec<F32s>,
}

impl SecondLayer {
    pub(super) fn new(layer: Layer, first: &SparseLayer) -> Self {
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
        let pairs = reach.len() / width * padded_width / 2;
        let group = match outputs {
            1 => 1,
            ..=16 => 16,
            _ => 32,
        };
        let mut weights = vec![I16s::default(); outputs.next_multiple_of(group) * pairs / PAIRS];
        for (input, row) in layer.rows().enumerate() {
            let input = input / width * padded_width + input % width;
            for (output, (&weight, scale)) in row.iter().zip(&scales).enumerate() {
                let pair = (output / group * pairs + input / 2) * group + output % group;
                weights[pair / PAIRS].0[pair % PAIRS * 2 + input % 2] =
                    (f64::from(weight) * scale).round() as i16;
            }
        }
        let padded = |mut values: Vec<f32>| {
            values.resize(outputs.next_multiple_of(group), 0.0);
            F32s::pack(&values).collect()
        };
        let units = scales.iter().map(|scale| (scale * input_unit).recip() as f32).collect();
        Self { weights, group, units: padded(units), bias: padded(layer.bias.to_vec()) }
    }

    /// Sets `outputs` to the layer's sums, in logits.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, inputs: &[I16s], outputs: &mut Vec<F32s>) {
        outputs.clear();
        match self.group {
            1 => {
                let (mut lanes, mut only) = (I32s::default(), I32s::default());
                for (&inputs, &weights) in inputs.iter().zip(&self.weights) {
                    lanes = simd.add_pair_products(lanes, inputs, weights);
                }
                only.0[0] = lanes.0.into_iter().fold(0, i32::wrapping_add);
                self.finish(simd, only, outputs);
            }
            16 => self.groups::<S, 1>(simd, inputs, outputs),
            _ => self.groups::<S, 2>(simd, inputs, outputs),
        }
    }

    #[inline(always)]
    fn groups<S: Simd, const WIDE: usize>(&self, simd: S, inputs: &[I16s], outputs: &mut Vec<F32s>) {
        for group in self.weights.as_chunks::<WIDE>().0.chunks_exact(inputs.len() * PAIRS) {
            let mut sums = [I32s::default(); WIDE];
            for (inputs, weights) in inputs.iter().zip(group.as_chunks::<PAIRS>().0) {
                for (&pair, weights) in inputs.0.as_chunks().0.iter().zip(weights) {
                    for part in 0..WIDE {
                        sums[part] = simd.add_pair_products(sums[part], simd.splat_pair(pair), weights[part]);
                    }
                }
            }
            for sum in sums {
                self.finish(simd, sum, outputs);
            }
        }
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, simd: S, sums: I32s, outputs: &mut Vec<F32s>) {
        let mut float = F32s::ZERO;
        for (float, sum) in float.0.iter_mut().zip(sums.0) {
            *float = sum as f32;
        }
        let index = outputs.len();
        outputs.push(simd.add(simd.mul(float, self.units[index]), self.bias[index]));
    }
}
