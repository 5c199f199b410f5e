//! The first layer as integers.
//!
//! Its scale is chosen from the worst case over all boards, so no sum can overflow and nothing
//! is clipped. A net whose weights leave no usable scale is refused.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};

use super::PIECE_INPUTS;
use super::simd::I16s;
use super::weights::{Activation, Architecture, Weights};
use crate::support::memory::HugeSlice;

const MOST_PIECES: usize = 32;
/// The accumulator's unit is 2^-bits. The integer ELU needs three bits of headroom.
const FRACTION_BITS: std::ops::RangeInclusive<u32> = 4..=12;
/// A clipped activation's unit is 2^-bits.
pub(super) const CLIPPED_BITS: u32 = 13;
/// The skip connection's unit is 2^-16 logits.
pub(super) const SKIP_UNIT: f32 = 65_536.0;

/// The first layer, with a row for each input.
pub(super) struct FeatureTransformer {
    pub(super) rows: HugeSlice<I16s>,
    pub(super) bias: Vec<I16s>,
    /// For each input of the pieces, and then a zero for all others.
    pub(super) skip: Box<[i32; PIECE_INPUTS + 1]>,
    pub(super) fraction_bits: u32,
    pub(super) activation: Activation,
    /// No board takes a neuron further from zero than this, in logits.
    reach: Vec<f32>,
    /// Units that rounding can add to that: half of one for each input that is on, and for the bias.
    rounding: usize,
}

impl FeatureTransformer {
    pub(super) fn new(weights: &Weights) -> Result<Self> {
        let (layer, Architecture { inputs, encoding, activation, .. }) =
            (weights.layer(0), weights.architecture.clone());
        let reach = reach(weights);
        let furthest = reach.iter().copied().fold(0.0, f32::max);
        let rounding = inputs.iter().map(|set| 2 * set.most_active).sum();
        let fits = |&bits: &u32| furthest * (1 << bits) as f32 + rounding as f32 <= f32::from(i16::MAX);
        let fraction_bits = FRACTION_BITS.rev().find(fits).with_context(|| {
            format!("its first layer can reach {furthest:.0}, which would overflow the engine's accumulator")
        })?;
        let unit = (1 << fraction_bits) as f32;
        let bias: Vec<I16s> = pack(layer.bias, unit).collect();
        let (mut rows, mut skip) = (Vec::new(), Box::new([0; PIECE_INPUTS + 1]));
        for (row, sign) in (0..inputs.count()).map(|input| encoding.row(input)) {
            rows.extend(pack(layer.row(row), sign * unit));
        }
        for (input, skip) in skip[..PIECE_INPUTS].iter_mut().enumerate() {
            let (row, sign) = encoding.row(input);
            let weight = weights.skip().map_or(0.0, |skip| sign * skip[row] * SKIP_UNIT);
            let limit = (i32::MAX as usize / MOST_PIECES / 2) as f32;
            ensure!(weight.abs() <= limit, "its skip weights would overflow the engine's accumulator");
            *skip = weight.round() as i32;
        }
        Ok(Self { rows: rows.into(), bias, skip, fraction_bits, activation, reach, rounding })
    }

    /// The units in an activation of 1, and how many of them each activation can reach.
    pub(super) fn output_range(&self) -> (f64, Vec<f64>) {
        if self.activation == Activation::Screlu {
            let one = f64::from(1 << CLIPPED_BITS);
            return (one, vec![one; self.reach.len()]);
        }
        // ELU goes no further from zero than its input does.
        let one = f64::from(1 << self.fraction_bits);
        (one, self.reach.iter().map(|&reach| f64::from(reach) * one + self.rounding as f64).collect())
    }
}

fn pack(values: &[f32], unit: f32) -> impl Iterator<Item = I16s> {
    let round = move |value: &f32| (value * unit).round() as i16;
    values.chunks(I16s::LANES).map(move |chunk| I16s(from_fn(|lane| chunk.get(lane).map_or(0, round))))
}

/// For each neuron, its size when the worst inputs of every set are on, as many as a board can have.
pub(super) fn reach(weights: &Weights) -> Vec<f32> {
    let (layer, Architecture { inputs, encoding, .. }) = (weights.layer(0), &weights.architecture);
    let furthest = |neuron: usize, direction: f32| {
        let pushes = (0..inputs.count()).map(|input| encoding.row(input));
        let mut pushes = pushes.map(|(row, sign)| (direction * sign * layer.row(row)[neuron]).max(0.0));
        let mut total = 0.0;
        for (index, set) in inputs.iter().enumerate() {
            let mut pushes: Vec<f32> = pushes.by_ref().take(set.inputs()).collect();
            if index == 0 && inputs.has_pieces() {
                // A square holds one piece.
                pushes = (0..64)
                    .map(|square| pushes[square..].iter().step_by(64).copied().fold(0.0, f32::max))
                    .collect();
            }
            let (worst, ..) = pushes.select_nth_unstable_by(2 * set.most_active, |a, b| b.total_cmp(a));
            total += worst.iter().map(|&push| f64::from(push)).sum::<f64>();
        }
        total as f32
    };
    let reach =
        |(neuron, bias): (usize, &f32)| furthest(neuron, 1.0).max(furthest(neuron, -1.0)) + bias.abs();
    layer.bias.iter().enumerate().map(reach).collect()
}
