//! The first layer as integers.
//!
//! Its scale is chosen from the worst case over all boards, so no sum can overflow and nothing
//! is clipped. A net whose weights leave no usable scale is refused.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};

use super::features::FEATURES;
use super::simd::I16s;
use super::weights::{Activation, Architecture, Encoding, Layer, Weights};

const MOST_PIECES: usize = 32;
/// The accumulator's unit is 2^-bits. The integer ELU needs three bits of headroom.
const FRACTION_BITS: std::ops::RangeInclusive<u32> = 4..=12;
/// A clipped activation's unit is 2^-bits.
pub(super) const CLIPPED_BITS: u32 = 13;
/// The skip connection's unit is 2^-16 logits.
pub(super) const SKIP_UNIT: f32 = 65_536.0;

/// The first layer, with a row for each feature.
pub(super) struct FeatureTransformer {
    pub(super) rows: Vec<I16s>,
    pub(super) bias: Vec<I16s>,
    pub(super) skip: Vec<i32>,
    pub(super) fraction_bits: u32,
    pub(super) activation: Activation,
    /// No board takes a neuron further from zero than this, in logits.
    reach: Vec<f32>,
}

impl FeatureTransformer {
    pub(super) fn new(weights: &Weights) -> Result<Self> {
        let (layer, Architecture { encoding, activation, .. }) =
            (weights.layer(0), weights.architecture.clone());
        let reach = reach(layer, encoding);
        let furthest = reach.iter().copied().fold(0.0, f32::max);
        // Rounding adds up to half a unit for each piece and for the bias.
        let fits = |&bits: &u32| furthest * (1 << bits) as f32 + MOST_PIECES as f32 <= f32::from(i16::MAX);
        let fraction_bits = FRACTION_BITS.rev().find(fits).with_context(|| {
            format!("its first layer can reach {furthest:.0}, which would overflow the engine's accumulator")
        })?;
        let unit = (1 << fraction_bits) as f32;
        let bias: Vec<I16s> = pack(layer.bias, unit).collect();
        let (mut rows, mut skip) = (Vec::new(), vec![0; FEATURES]);
        for (feature, skip) in skip.iter_mut().enumerate() {
            let (input, sign) = encoding.input(feature);
            rows.extend(pack(layer.row(input), sign * unit));
            let weight = weights.skip().map_or(0.0, |skip| sign * skip[input] * SKIP_UNIT);
            let limit = (i32::MAX as usize / MOST_PIECES / 2) as f32;
            ensure!(weight.abs() <= limit, "its skip weights would overflow the engine's accumulator");
            *skip = weight.round() as i32;
        }
        Ok(Self { rows, bias, skip, fraction_bits, activation, reach })
    }

    /// The units in an activation of 1, and how many of them each activation can reach.
    pub(super) fn output_range(&self) -> (f64, Vec<f64>) {
        if self.activation == Activation::Screlu {
            let one = f64::from(1 << CLIPPED_BITS);
            return (one, vec![one; self.reach.len()]);
        }
        // ELU goes no further from zero than its input does.
        let one = f64::from(1 << self.fraction_bits);
        (one, self.reach.iter().map(|&reach| f64::from(reach) * one + MOST_PIECES as f64).collect())
    }
}

fn pack(values: &[f32], unit: f32) -> impl Iterator<Item = I16s> {
    let round = move |value: &f32| (value * unit).round() as i16;
    values.chunks(I16s::LANES).map(move |chunk| I16s(from_fn(|lane| chunk.get(lane).map_or(0, round))))
}

/// For each neuron, its size when the 32 worst squares each hold their worst piece.
pub(super) fn reach(layer: Layer, encoding: Encoding) -> Vec<f32> {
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
