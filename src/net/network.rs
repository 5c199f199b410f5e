//! The engine's form of a value net: quantised, incremental, and the same on every vector path.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::{Chess, Position};

use super::checkpoint::{Checkpoint, Scale, cannot_load};
use super::dense::{self, Dense};
use super::features::{Features, View};
use super::quantise::{PairLayer, SKIP_UNIT, SparseLayer};
use super::simd::{self, F32s, I16s, I32s, Kernel, Simd};
use super::weights::{Activation, Architecture, Head, Weights};

static EMBEDDED: &[u8] = include_bytes!(env!("TERCET_EMBEDDED_NET"));

/// A value net, ready to play. Threads share it, and each brings its own [`Accumulators`].
pub(crate) struct Network {
    architecture: Architecture,
    scale: Scale,
    path: simd::Isa,
    first: SparseLayer,
    /// Absent from a linear model.
    second: Option<PairLayer>,
    middle: Vec<Dense>,
    /// The output's weights and bias, unless one of the integer layers is the output.
    last: Option<(Vec<F32s>, f32)>,
}

/// The first layer's sums for one board.
#[derive(Clone)]
struct Accumulator {
    features: Features,
    sums: Vec<I16s>,
    skip: i32,
}

/// An accumulator for each view of the board, holding the last position seen that way. In a search
/// the next position differs from it on a few squares, so no moves need be tracked.
#[derive(Clone)]
pub(crate) struct Accumulators {
    by_view: [Accumulator; View::COUNT],
    activations: Vec<I16s>,
    scratch: [Vec<F32s>; 2],
}

impl Network {
    pub(crate) fn load(path: &Path) -> Result<Arc<Self>> {
        Self::from_checkpoint(&Checkpoint::load(path)?).with_context(|| cannot_load(path))
    }

    /// The net that was built into the program.
    pub(crate) fn embedded() -> Result<Arc<Self>> {
        static LOADED: OnceLock<Result<Arc<Network>>> = OnceLock::new();
        let loaded = LOADED.get_or_init(|| Self::from_checkpoint(&Self::embedded_checkpoint()?));
        loaded.as_ref().cloned().map_err(|error| anyhow!("cannot load the embedded net: {error:#}"))
    }

    pub(crate) fn embedded_checkpoint() -> Result<Checkpoint> {
        Checkpoint::decode(EMBEDDED)
    }

    fn from_checkpoint(checkpoint: &Checkpoint) -> Result<Arc<Self>> {
        Self::new(&checkpoint.weights, checkpoint.metadata.scale, simd::Isa::best()).map(Arc::new)
    }

    pub(crate) fn new(weights: &Weights, scale: Scale, path: simd::Isa) -> Result<Self> {
        let architecture = weights.architecture.clone();
        ensure!(
            architecture.head == Head::Value,
            "it is a policy network, which picks moves, and not an evaluator; give it as the policy"
        );
        let depth = architecture.hidden.len();
        let first = SparseLayer::new(weights)?;
        let second = (depth >= 1).then(|| PairLayer::new(weights.layer(1), &first));
        let middle = (2..depth).map(|index| Dense::new(weights.layer(index))).collect();
        let output = weights.layer(depth);
        let last = (depth >= 2).then(|| (F32s::pack(output.weight).collect(), output.bias[0]));
        Ok(Self { architecture, scale, path, first, second, middle, last })
    }

    pub(crate) fn parameters(&self) -> usize {
        self.architecture.parameters()
    }

    pub(crate) fn scale(&self) -> Scale {
        self.scale
    }

    /// Accumulators that hold an empty board.
    pub(crate) fn accumulators(&self) -> Accumulators {
        let empty = Accumulator { features: Features::default(), sums: self.first.bias.clone(), skip: 0 };
        Accumulators {
            by_view: std::array::from_fn(|_| empty.clone()),
            activations: self.first.bias.repeat(self.architecture.sides()),
            scratch: Default::default(),
        }
    }

    /// f(position), for the side to move.
    #[inline]
    pub(crate) fn logit(&self, position: &Chess, accumulators: &mut Accumulators) -> f32 {
        self.path.run(Forward { network: self, position, accumulators })
    }
}

struct Forward<'a> {
    network: &'a Network,
    position: &'a Chess,
    accumulators: &'a mut Accumulators,
}

impl Kernel for Forward<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> f32 {
        let Self { network, position, accumulators: Accumulators { by_view, activations, scratch } } = self;
        let (first, Architecture { activation, mirror, both_sides, .. }) =
            (&network.first, &network.architecture);
        let (view, activation) = (View::of(position, position.turn(), *mirror), *activation);
        let accumulator = &mut by_view[view.index()];
        accumulator.update(simd, first, Features::seen(position, view));
        let skip = accumulator.skip as f32 / SKIP_UNIT;
        let Some(second) = &network.second else {
            return f32::from(accumulator.sums[0].0[0]) / (1 << first.fraction_bits) as f32 + skip;
        };

        accumulator.activate(simd, first, activation, activations);
        if *both_sides {
            let view = View::of(position, !position.turn(), *mirror);
            let accumulator = &mut by_view[view.index()];
            accumulator.update(simd, first, Features::seen(position, view));
            accumulator.activate(simd, first, activation, &mut activations[first.bias.len()..]);
        }
        let [inputs, outputs] = scratch;
        let (mut inputs, mut outputs) = (inputs, outputs);
        match second.bias.len() {
            1 => pair_layer::<S, 1>(simd, second, activations, inputs),
            _ => pair_layer::<S, 2>(simd, second, activations, inputs),
        }
        let Some((weights, bias)) = &network.last else {
            return inputs[0].0[0] + skip;
        };

        for input in inputs.iter_mut() {
            *input = simd.activate(activation, *input);
        }
        for layer in &network.middle {
            layer.forward(simd, activation, inputs, outputs);
            std::mem::swap(&mut inputs, &mut outputs);
        }
        dense::dot(simd, inputs, weights) + bias + skip
    }
}

impl Accumulator {
    /// Sums may wrap on the way, as only the final ones are bounded.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, layer: &SparseLayer, features: Features) {
        let width = self.sums.len();
        for square in features.changes(&self.features) {
            let (old, new) = (self.features.at(square), features.at(square));
            self.skip = self.skip.wrapping_add(layer.skip[new] - layer.skip[old]);
            let (old, new) = (&layer.rows[old * width..][..width], &layer.rows[new * width..][..width]);
            for ((sum, &old), &new) in self.sums.iter_mut().zip(old).zip(new) {
                *sum = simd.add_i16(*sum, simd.sub_i16(new, old));
            }
        }
        self.features = features;
    }

    #[inline(always)]
    fn activate<S: Simd>(&self, simd: S, layer: &SparseLayer, activation: Activation, outputs: &mut [I16s]) {
        for (output, &sum) in outputs.iter_mut().zip(&self.sums) {
            *output = activate_i16(simd, activation, sum, layer.fraction_bits);
        }
    }
}

/// ELU is good to 0.001 and its own unit: a cubic gives e^(x/8) - 1, and (1 + e)^2 - 1 doubles the
/// exponent three times.
#[inline(always)]
fn activate_i16<S: Simd>(simd: S, activation: Activation, x: I16s, fraction_bits: u32) -> I16s {
    let zero = simd.splat_i16(0);
    let positive = simd.max_i16(x, zero);
    if activation == Activation::Relu {
        return positive;
    }
    let negative = simd.max_i16(simd.min_i16(x, zero), simd.splat_i16((1 - (8_i32 << fraction_bits)) as i16));
    let t = simd.mul_i16(negative, simd.splat_i16(1 << (12 - fraction_bits)));
    let tail = simd.add_i16(simd.splat_i16(1 << 14), simd.mul_q15(t, simd.splat_i16(i16::MAX / 6)));
    let mut e = simd.add_i16(t, simd.mul_q15(simd.mul_q15(t, t), tail));
    for _ in 0..3 {
        e = simd.add_i16(simd.add_i16(e, e), simd.mul_q15(e, e));
    }
    simd.add_i16(positive, simd.mul_q15(e, simd.splat_i16(1 << fraction_bits)))
}

/// Sets `outputs` to the second layer's sums, in logits, `WIDE` vectors at a time.
#[inline(always)]
fn pair_layer<S: Simd, const WIDE: usize>(
    simd: S,
    layer: &PairLayer,
    inputs: &[I16s],
    outputs: &mut Vec<F32s>,
) {
    const PAIRS: usize = I16s::LANES / 2;
    outputs.clear();
    for group in layer.weights.as_chunks::<WIDE>().0.chunks_exact(inputs.len() * PAIRS) {
        let mut sums = [I32s::default(); WIDE];
        for (inputs, weights) in inputs.iter().zip(group.as_chunks::<PAIRS>().0) {
            for (&pair, weights) in inputs.0.as_chunks().0.iter().zip(weights) {
                for part in 0..WIDE {
                    sums[part] = simd.add_pair_products(sums[part], pair, weights[part]);
                }
            }
        }
        for sum in sums {
            let mut float = F32s::ZERO;
            for (float, sum) in float.0.iter_mut().zip(sum.0) {
                *float = sum as f32;
            }
            let index = outputs.len();
            outputs.push(simd.add(simd.mul(float, layer.units[index]), layer.bias[index]));
        }
    }
}
