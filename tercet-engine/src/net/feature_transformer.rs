//! The first layer as integers.
//!
//! Its scale is chosen from the worst case over all boards, so no sum can overflow and nothing
//! is clipped. A net whose weights leave no usable scale is refused.
//!
//! With inputs beyond the pieces, a move changes dozens of rows, and fetching them is what takes the
//! time. So such a net's weights are bytes, two in each word, if its width allows.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};

use super::activation::Activation;
use super::buckets::MOST_PIECES;
use super::simd::I16s;
use super::weights::{Architecture, Weights};
use super::{InputSets, PIECE_INPUTS};
use crate::support::memory::{HugeSlice, prefetch};

const LARGEST_BYTE: f32 = i8::MAX as f32;
/// The accumulator's unit is 2^-bits. The integer ELU needs three bits of headroom.
const FRACTION_BITS: std::ops::RangeInclusive<u32> = 4..=12;
/// A clipped activation's unit is 2^-bits.
pub(super) const CLIPPED_BITS: u32 = 13;
/// The skip connection's unit is 2^-16 logits.
pub(super) const SKIP_UNIT: f32 = 65_536.0;

/// The first layer, with a row for each input.
pub(super) struct FeatureTransformer {
    pub(super) rows: HugeSlice<I16s>,
    /// If the weights are bytes, the units of each neuron's sum in one of theirs. A vector of a row then
    /// serves two of sums: it is the first's weights plus 256 times the second's.
    pub(super) steps: Option<Vec<I16s>>,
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
        let layer = weights.layer(0);
        let Architecture { inputs, encoding, activation, .. } = weights.architecture.clone();
        let width = layer.bias.len();
        let mut reach = reach(weights);
        let rounding = inputs.most_active();
        let has_bytes = inputs != InputSets::PIECES && width.div_ceil(I16s::LANES).is_multiple_of(2);
        // The logits that one unit of each neuron's bytes must span, by which they also round further.
        let mut spans = vec![0.0_f32; width];
        for row in layer.rows().filter(|_| has_bytes) {
            spans
                .iter_mut()
                .zip(row)
                .for_each(|(span, weight)| *span = span.max(weight.abs() / LARGEST_BYTE));
        }
        reach.iter_mut().zip(&spans).for_each(|(reach, span)| *reach += span * rounding as f32 / 2.0);
        let furthest = reach.iter().copied().fold(0.0, f32::max);
        let fits = |&bits: &u32| furthest * (1 << bits) as f32 + rounding as f32 <= f32::from(i16::MAX);
        let fraction_bits = FRACTION_BITS.rev().find(fits).with_context(|| {
            format!("its first layer can reach {furthest:.0}, which would overflow the engine's accumulator")
        })?;
        let unit = (1 << fraction_bits) as f32;
        let steps: Vec<f32> = spans.iter().map(|span| (span * unit).ceil().max(1.0)).collect();
        let bias = pack(width, |neuron| layer.bias[neuron] * unit);
        let mut rows = Vec::new();
        let mut skip = Box::new([0; PIECE_INPUTS + 1]);
        for (row, sign) in (0..weights.architecture.input_count()).map(|input| encoding.row(input)) {
            let row = layer.row(row);
            rows.extend(pack(width, |neuron| row[neuron] * sign * unit / steps[neuron]));
        }
        if has_bytes {
            let join = |[low, high]: &[I16s; 2]| I16s(from_fn(|lane| low.0[lane] + 256 * high.0[lane]));
            rows = rows.as_chunks().0.iter().map(join).collect();
        }
        let steps = has_bytes.then(|| pack(width, |neuron| steps[neuron]));
        for (input, skip) in skip[..PIECE_INPUTS].iter_mut().enumerate() {
            let (row, sign) = encoding.row(input);
            let weight = weights.skip().map_or(0.0, |skip| sign * skip[row] * SKIP_UNIT);
            let limit = (i32::MAX as usize / MOST_PIECES / 2) as f32;
            ensure!(weight.abs() <= limit, "its skip weights would overflow the engine's accumulator");
            *skip = weight.round() as i32;
        }
        Ok(Self { rows: rows.into(), steps, bias, skip, fraction_bits, activation, reach, rounding })
    }

    /// A function that prefetches an input's row. Its start is enough: the processor fetches on from there.
    #[inline(always)]
    pub(super) fn row_prefetcher(&self) -> impl Fn(usize) + Copy {
        // These are read here, once, as the compiler would read them again for every row.
        let rows = self.rows.as_ptr();
        let length = if self.steps.is_some() { self.bias.len() / 2 } else { self.bias.len() };
        move |input| prefetch(rows.wrapping_add(input * length))
    }

    /// The units in an activation of 1, and how many of them each activation can reach.
    pub(super) fn output_range(&self) -> (f64, Vec<f64>) {
        if matches!(self.activation, Activation::Crelu | Activation::Screlu) {
            let one = f64::from(1 << CLIPPED_BITS);
            return (one, vec![one; self.reach.len()]);
        }
        // ELU goes no further from zero than its input does.
        let one = f64::from(1 << self.fraction_bits);
        (one, self.reach.iter().map(|&reach| f64::from(reach) * one + self.rounding as f64).collect())
    }
}

/// Each neuron's `value`, rounded, in whole vectors.
fn pack(width: usize, value: impl Fn(usize) -> f32) -> Vec<I16s> {
    let round = |neuron: usize| if neuron < width { value(neuron).round() as i16 } else { 0 };
    (0..width).step_by(I16s::LANES).map(|first| I16s(from_fn(|lane| round(first + lane)))).collect()
}

/// For each neuron, its size when the worst inputs of every set are on, as many as a board can have.
pub(super) fn reach(weights: &Weights) -> Vec<f32> {
    let layer = weights.layer(0);
    let Architecture { inputs, encoding, .. } = &weights.architecture;
    let furthest = |neuron: usize, first_input: usize, direction: f32| {
        let pushes = (first_input..first_input + inputs.count()).map(|input| encoding.row(input));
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
    let mut reach = vec![0.0_f32; layer.bias.len()];
    // A side's inputs all lie in the bucket of its king.
    for first_input in (0..weights.architecture.input_count()).step_by(inputs.count()) {
        for (neuron, reach) in reach.iter_mut().enumerate() {
            let push = furthest(neuron, first_input, 1.0).max(furthest(neuron, first_input, -1.0));
            *reach = reach.max(push + layer.bias[neuron].abs());
        }
    }
    reach
}
