//! The engine's form of a value net: quantised, incremental, and the same on every vector path.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::{Chess, Position};

use super::accumulator::Accumulator;
use super::checkpoint::{Checkpoint, Scale, cannot_load};
use super::dense::{self, Dense, SecondLayer};
use super::feature_transformer::FeatureTransformer;
use super::features::{Features, View};
use super::simd::{self, F32s, I16s, Kernel, Simd};
use super::weights::{Architecture, Head, Weights};

static EMBEDDED: &[u8] = include_bytes!(env!("TERCET_EMBEDDED_NET"));

/// A value net, ready to play. Threads share it, and each brings its own [`Accumulators`].
pub(crate) struct Network {
    architecture: Architecture,
    scale: Scale,
    path: simd::Isa,
    first: FeatureTransformer,
    /// Absent from a linear model.
    second: Option<SecondLayer>,
    middle: Vec<Dense>,
    /// The output's weights and bias, unless one of the integer layers is the output.
    last: Option<(Vec<F32s>, f32)>,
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
        let first = FeatureTransformer::new(weights)?;
        let second = (depth >= 1).then(|| SecondLayer::new(weights.layer(1), &first));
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
        let empty = Accumulator::empty(&self.first);
        Accumulators {
            by_view: std::array::from_fn(|_| empty.clone()),
            activations: vec![I16s::default(); self.first.bias.len() * self.architecture.sides()],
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
        let skip = accumulator.skip();
        let Some(second) = &network.second else {
            return accumulator.first_sum(first) + skip;
        };

        accumulator.activate(simd, first, activations);
        if *both_sides {
            let view = View::of(position, !position.turn(), *mirror);
            let accumulator = &mut by_view[view.index()];
            accumulator.update(simd, first, Features::seen(position, view));
            accumulator.activate(simd, first, &mut activations[first.bias.len()..]);
        }
        let [inputs, outputs] = scratch;
        let (mut inputs, mut outputs) = (inputs, outputs);
        second.forward(simd, activations, inputs);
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
