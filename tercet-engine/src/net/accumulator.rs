//! The first layer's sums for one side's view of a board, made from those of a board like it.

use super::activation::Activation;
use super::feature_transformer::{CLIPPED_BITS, FeatureTransformer, SKIP_UNIT};
use super::simd::{Change, I16s, Simd, by_columns};
use super::{Changes, Encoder, PIECE_INPUTS, Perspective};

#[derive(Clone)]
pub(super) struct Accumulator {
    sums: Vec<I16s>,
    skip: i32,
}

/// What takes one accumulator to the next.
pub(super) struct Update<'a> {
    pub(super) layer: &'a FeatureTransformer,
    pub(super) encoder: &'a Encoder,
    pub(super) perspective: Perspective,
    pub(super) changes: &'a Changes,
}

impl Accumulator {
    /// With no input on.
    pub(super) fn empty(layer: &FeatureTransformer) -> Self {
        Self { sums: layer.bias.clone(), skip: 0 }
    }

    /// What the skip connection adds, in logits.
    #[inline(always)]
    pub(super) fn skip(&self) -> f32 {
        self.skip as f32 / SKIP_UNIT
    }

    /// The output of a linear model.
    pub(super) fn first_sum(&self, layer: &FeatureTransformer) -> f32 {
        f32::from(self.sums[0].0[0]) / (1 << layer.fraction_bits) as f32
    }

    /// Sums may wrap on the way, as only the final ones are bounded.
    #[inline(always)]
    pub(super) fn update<S: Simd>(&mut self, simd: S, base: &Self, update: &Update) {
        by_columns!(base.sums.len(), self.update_columns(simd, base, update));
    }

    #[inline(always)]
    fn update_columns<S: Simd, const WIDE: usize>(
        &mut self,
        simd: S,
        base: &Self,
        update: &Update,
        column: usize,
    ) -> usize {
        let &Update { layer, encoder, perspective, changes } = update;
        let keys = encoder.keys(perspective);
        let skips = &*layer.skip;
        let width = base.sums.len();
        // Vectors of sums for each vector of a row.
        let packing = if layer.steps.is_some() { 2 } else { 1 };
        assert!(layer.rows.len() * packing == encoder.inputs() * width && column + WIDE <= width);
        let rows = &layer.rows[column / packing..];
        let mut skip = base.skip;
        let mut signed_row = |change: &Change, packing: usize| {
            let input = keys.input(change.feature);
            skip = skip.wrapping_add(i32::from(change.sign).wrapping_mul(skips[input.min(PIECE_INPUTS)]));
            let start = input * (width / packing);
            // SAFETY: the encoder listed the features, so each is one of its inputs, which all have a row.
            // Bounds checks would add half to the instructions of the engine's hottest loops.
            (simd.splat_i16(change.sign), unsafe { rows.get_unchecked(start..start + WIDE / packing) })
        };
        let mut deltas = [I16s::default(); WIDE];
        if let Some(steps) = &layer.steps {
            // Words are summed whole, and their high bytes apart. The difference is the low bytes' sum.
            let pairs = deltas.as_chunks_mut().0;
            for change in changes.list() {
                let (sign, row) = signed_row(change, 2);
                for ([words, high], &weights) in pairs.iter_mut().zip(row) {
                    let weights = simd.mul_i16(weights, sign);
                    *words = simd.add_i16(*words, weights);
                    *high = simd.add_i16(*high, simd.mul_q15(weights, simd.splat_i16(1 << 7)));
                }
            }
            for [words, high] in pairs {
                *words = simd.sub_i16(*words, simd.mul_i16(*high, simd.splat_i16(1 << 8)));
            }
            for (delta, &step) in deltas.iter_mut().zip(&steps[column..][..WIDE]) {
                *delta = simd.mul_i16(*delta, step);
            }
        } else {
            for change in changes.list() {
                let (sign, row) = signed_row(change, 1);
                for (delta, &weights) in deltas.iter_mut().zip(row) {
                    *delta = simd.add_i16(*delta, simd.mul_i16(weights, sign));
                }
            }
        }
        let sums = &mut self.sums[column..][..WIDE];
        let base = &base.sums[column..][..WIDE];
        for offset in 0..WIDE {
            sums[offset] = simd.add_i16(base[offset], deltas[offset]);
        }
        self.skip = skip;
        WIDE
    }

    #[inline(always)]
    pub(super) fn activate<S: Simd>(&self, simd: S, layer: &FeatureTransformer, outputs: &mut [I16s]) {
        let bits = layer.fraction_bits;
        let both = outputs.iter_mut().zip(&self.sums);
        match layer.activation {
            Activation::Elu => {
                by_columns!(self.sums.len(), self.elu_columns(simd, bits, outputs));
            }
            Activation::Relu => {
                for (output, &sum) in both {
                    *output = simd.max_i16(sum, simd.splat_i16(0));
                }
            }
            Activation::Crelu => {
                for (output, &sum) in both {
                    *output = clip(simd, sum, bits, CLIPPED_BITS);
                }
            }
            Activation::Screlu => {
                for (output, &sum) in both {
                    // The product drops 15 bits, and this unit leaves it the ones that it should have.
                    let clipped = clip(simd, sum, bits, (CLIPPED_BITS + 15) / 2);
                    *output = simd.mul_q15(clipped, clipped);
                }
            }
        }
    }

    #[inline(always)]
    fn elu_columns<S: Simd, const WIDE: usize>(
        &self,
        simd: S,
        fraction_bits: u32,
        outputs: &mut [I16s],
        column: usize,
    ) -> usize {
        let mut sums = [I16s::default(); WIDE];
        sums.copy_from_slice(&self.sums[column..][..WIDE]);
        outputs[column..][..WIDE].copy_from_slice(&elu(simd, sums, fraction_bits));
        WIDE
    }
}

/// `x` held between 0 and 1, in a unit of 2^-`result_bits`.
#[inline(always)]
fn clip<S: Simd>(simd: S, x: I16s, fraction_bits: u32, result_bits: u32) -> I16s {
    let clipped = simd.min_i16(simd.max_i16(x, simd.splat_i16(0)), simd.splat_i16(1 << fraction_bits));
    simd.mul_i16(clipped, simd.splat_i16(1 << (result_bits - fraction_bits)))
}

/// Good to 0.001 and its own unit: a cubic gives e^(x/8) - 1, and (1 + e)^2 - 1 doubles the exponent
/// three times. Each step waits for the last, so several vectors take them together.
#[inline(always)]
fn elu<S: Simd, const WIDE: usize>(simd: S, xs: [I16s; WIDE], fraction_bits: u32) -> [I16s; WIDE] {
    let zero = simd.splat_i16(0);
    let floor = simd.splat_i16((1 - (8_i32 << fraction_bits)) as i16);
    let mut es = xs;
    for e in &mut es {
        let t = simd
            .mul_i16(simd.max_i16(simd.min_i16(*e, zero), floor), simd.splat_i16(1 << (12 - fraction_bits)));
        let tail = simd.add_i16(simd.splat_i16(1 << 14), simd.mul_q15(t, simd.splat_i16(i16::MAX / 6)));
        *e = simd.add_i16(t, simd.mul_q15(simd.mul_q15(t, t), tail));
    }
    for _ in 0..3 {
        for e in &mut es {
            *e = simd.add_i16(simd.add_i16(*e, *e), simd.mul_q15(*e, *e));
        }
    }
    for (e, &x) in es.iter_mut().zip(&xs) {
        *e = simd.add_i16(simd.max_i16(x, zero), simd.mul_q15(*e, simd.splat_i16(1 << fraction_bits)));
    }
    es
}
