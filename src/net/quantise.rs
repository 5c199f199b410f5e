//! The first two layers as integers.
//!
//! Their scales are chosen from the worst case over all boards, so no sum can overflow and nothing
//! is clipped. A net whose weights leave no usable scale is refused.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};

use super::features::FEATURES;
use super::simd::{F32s, I16s};
use super::weights::{Encoding, Layer, Weights};

const MOST_PIECES: usize = 32;
/// The accumulator's unit is 2^-bits. The integer ELU needs three bits of headroom.
const FRACTION_BITS: std::ops::RangeInclusive<u32> = 4..=12;
/// The skip connection's unit is 2^-16 logits.
pub(super) const SKIP_UNIT: f32 = 65_536.0;

/// The first layer, with a row for each feature and a last one of zeros for an empty square.
pub(super) struct SparseLayer {
    pub(super) rows: Vec<I16s>,
    pub(super) bias: Vec<I16s>,
    pub(super) skip: Vec<i32>,
    pub(super) fraction_bits: u32,
    /// No board takes a neuron further from zero than this, in logits.
    reach: Vec<f32>,
}

impl SparseLayer {
    pub(super) fn new(weights: &Weights) -> Result<Self> {
        let (layer, encoding) = (weights.layer(0), weights.architecture.encoding);
        let reach = reach(layer, encoding);
        let furthest = reach.iter().copied().fold(0.0, f32::max);
        // Rounding adds up to half a unit for each piece and for the bias.
        let fits = |&bits: &u32| furthest * (1 << bits) as f32 + MOST_PIECES as f32 <= f32::from(i16::MAX);
        let fraction_bits = FRACTION_BITS.rev().find(fits).with_context(|| {
            format!("its first layer can reach {furthest:.0}, which would overflow the engine's accumulator")
        })?;
        let unit = (1 << fraction_bits) as f32;
        let bias: Vec<I16s> = pack(layer.bias, unit).collect();
        let (mut rows, mut skip) = (Vec::new(), vec![0; FEATURES + 1]);
        for (feature, skip) in skip[..FEATURES].iter_mut().enumerate() {
            let (input, sign) = encoding.input(feature);
            rows.extend(pack(layer.row(input), sign * unit));
            let weight = weights.skip().map_or(0.0, |skip| sign * skip[input] * SKIP_UNIT);
            let limit = (i32::MAX as usize / MOST_PIECES / 2) as f32;
            ensure!(weight.abs() <= limit, "its skip weights would overflow the engine's accumulator");
            *skip = weight.round() as i32;
        }
        rows.resize(rows.len() + bias.len(), I16s::default());
        Ok(Self { rows, bias, skip, fraction_bits, reach })
    }
}

fn pack(values: &[f32], unit: f32) -> impl Iterator<Item = I16s> {
    let round = move |value: &f32| (value * unit).round() as i16;
    values.chunks(I16s::LANES).map(move |chunk| I16s(from_fn(|lane| chunk.get(lane).map_or(0, round))))
}

/// For each neuron, its size when the 32 worst squares each hold their worst piece.
fn reach(layer: Layer, encoding: Encoding) -> Vec<f32> {
    let mut extremes = vec![[[0.0_f32; 64]; 2]; layer.bias.len()];
    for feature in 0..FEATURES {
        let (input, sign) = encoding.input(feature);
        for ([up, down], weight) in extremes.iter_mut().zip(layer.row(input)) {
            up[feature % 64] = up[feature % 64].max(sign * weight);
            down[feature % 64] = down[feature % 64].max(-sign * weight);
        }
    }
    let worst = |squares: &mut [f32; 64]| {
        squares.select_nth_unstable_by(MOST_PIECES, |a, b| b.total_cmp(a));
        squares[..MOST_PIECES].iter().map(|&weight| f64::from(weight)).sum::<f64>() as f32
    };
    extremes
        .iter_mut()
        .zip(layer.bias)
        .map(|([up, down], bias)| worst(up).max(worst(down)) + bias.abs())
        .collect()
}

/// The second layer: 16-bit weights on the 16-bit activations, summed in 32 bits.
pub(super) struct PairLayer {
    /// For each group of 32 outputs, or the only 16, and each pair of inputs, each output's two weights.
    pub(super) weights: Vec<I16s>,
    /// Logits for one unit of each output's sum.
    pub(super) units: Vec<F32s>,
    pub(super) bias: Vec<F32s>,
}

impl PairLayer {
    pub(super) fn new(layer: Layer, first: &SparseLayer) -> Self {
        let input_unit = f64::from(1 << first.fraction_bits);
        // ELU goes no further from zero than its input does.
        let each_input = first.reach.iter().cycle().take(layer.rows().len());
        let reach: Vec<f64> = each_input.map(|&reach| f64::from(reach) * input_unit + 32.0).collect();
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
        let (width, padded_width) = (first.reach.len(), first.bias.len() * I16s::LANES);
        let pairs = reach.len() / width * padded_width / 2;
        let group = if outputs <= 16 { 16 } else { 32 };
        let mut weights = vec![I16s::default(); outputs.next_multiple_of(group) / 16 * pairs];
        for (input, row) in layer.rows().enumerate() {
            let input = input / width * padded_width + input % width;
            for (output, (&weight, scale)) in row.iter().zip(&scales).enumerate() {
                let vector = ((output / group * pairs + input / 2) * group + output % group) / 16;
                weights[vector].0[output % 16 * 2 + input % 2] = (f64::from(weight) * scale).round() as i16;
            }
        }
        let padded = |mut values: Vec<f32>| {
            values.resize(outputs.next_multiple_of(group), 0.0);
            F32s::pack(&values).collect()
        };
        let units = scales.iter().map(|scale| (scale * input_unit).recip() as f32).collect();
        Self { weights, units: padded(units), bias: padded(layer.bias.to_vec()) }
    }
}
