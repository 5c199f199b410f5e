//! The engine's form of a value net: quantised, incremental, and the same on every vector path.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::{ByColor, Chess, Color, Position};

use super::accumulator::{Accumulator, Update};
use super::checkpoint::{Checkpoint, Scale, cannot_load};
use super::dense::{self, Dense, SecondLayer};
use super::feature_transformer::FeatureTransformer;
use super::nnue_file::NnueFile;
use super::simd::{self, F32s, I16s, Kernel, Simd};
use super::weights::{Architecture, Head, Weights};
use super::{Changes, Encoder, Perspective, Placement, Planes};

static EMBEDDED: &[u8] = include_bytes!(env!("TERCET_EMBEDDED_NET"));

/// A value net, ready to play. Threads share it, and each brings its own [`Accumulators`].
pub struct Network {
    architecture: Architecture,
    scale: Scale,
    path: simd::Isa,
    encoder: Encoder,
    first: FeatureTransformer,
    empty: Accumulator,
    /// Absent from a linear model.
    second: Option<SecondLayer>,
    middle: Vec<Dense>,
    /// Each output's weights and bias. Empty if one of the integer layers is the output.
    last: Vec<(Vec<F32s>, f32)>,
    /// The engine's file that the net was imported from.
    original: Option<NnueFile>,
}

/// Plies of a game for which a board is remembered.
const PLIES: usize = 32;

/// The last board that was evaluated at each ply. In a search the next position is a move away from
/// one of those, so no moves need be tracked.
#[derive(Clone)]
pub struct Accumulators {
    boards: Vec<Board>,
    /// Each ply's place among the boards, and the place of the one that no ply has.
    by_ply: [usize; PLIES],
    spare: usize,
    changes: Changes,
    activations: Vec<I16s>,
    scratch: [Vec<F32s>; 2],
}

#[derive(Clone)]
struct Board {
    /// The planes are its own, or empty at first.
    placement: Placement,
    perspectives: ByColor<Perspective>,
    planes: Planes,
    accumulators: ByColor<Accumulator>,
}

impl Network {
    pub fn load(path: &Path) -> Result<Arc<Self>> {
        Self::from_checkpoint(&Checkpoint::load(path)?).with_context(|| cannot_load(path))
    }

    /// The net that was built into the program.
    pub fn embedded() -> Result<Arc<Self>> {
        static LOADED: OnceLock<Result<Arc<Network>>> = OnceLock::new();
        let loaded = LOADED.get_or_init(|| Self::from_checkpoint(&Self::embedded_checkpoint()?));
        loaded.as_ref().cloned().map_err(|error| anyhow!("cannot load the embedded net: {error:#}"))
    }

    pub fn embedded_checkpoint() -> Result<Checkpoint> {
        Checkpoint::decode(EMBEDDED)
    }

    pub fn from_checkpoint(checkpoint: &Checkpoint) -> Result<Arc<Self>> {
        let network = Self::new(&checkpoint.weights, checkpoint.metadata.scale, simd::Isa::best())?;
        Ok(Arc::new(Self { original: checkpoint.original_file()?, ..network }))
    }

    pub fn new(weights: &Weights, scale: Scale, path: simd::Isa) -> Result<Self> {
        let architecture = weights.architecture.clone();
        ensure!(
            architecture.head == Head::Value,
            "it is a policy network, which picks moves, and not an evaluator; give it as the policy"
        );
        let depth = architecture.hidden.len();
        let first = FeatureTransformer::new(weights)?;
        let second = (depth >= 1).then(|| SecondLayer::new(weights.layer(1), &first));
        let middle = (2..depth).map(|index| Dense::new(weights.layer(index))).collect();
        let mut last = Vec::new();
        if depth >= 2 {
            let layer = weights.layer(depth);
            for (output, &bias) in layer.bias.iter().enumerate() {
                let column: Vec<f32> = layer.rows().map(|row| row[output]).collect();
                last.push((F32s::pack(&column).collect(), bias));
            }
        }
        let encoder = architecture.encoder();
        let empty = Accumulator::empty(&first);
        Ok(Self { architecture, scale, path, encoder, first, empty, second, middle, last, original: None })
    }

    pub fn parameters(&self) -> usize {
        self.architecture.parameters()
    }

    pub fn scale(&self) -> Scale {
        self.scale
    }

    pub fn original(&self) -> Option<&NnueFile> {
        self.original.as_ref()
    }

    /// Accumulators that hold an empty board.
    pub fn accumulators(&self) -> Accumulators {
        let accumulators = ByColor::new_with(|_| self.empty.clone());
        let board = Board {
            placement: Placement::default(),
            perspectives: ByColor::default(),
            planes: Planes::EMPTY,
            accumulators,
        };
        Accumulators {
            boards: vec![board; PLIES + 1],
            by_ply: std::array::from_fn(|ply| ply),
            spare: PLIES,
            changes: Changes::default(),
            activations: vec![I16s::default(); self.first.bias.len() * self.architecture.sides()],
            scratch: Default::default(),
        }
    }

    /// f(position), for the side to move.
    #[inline]
    pub fn logit(&self, position: &Chess, accumulators: &mut Accumulators) -> f32 {
        self.path.run(Forward { network: self, position, accumulators })
    }
}

impl Accumulators {
    /// Brings the sums of a board to `position`, and returns its place.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, network: &Network, position: &Chess) -> usize {
        let Network { encoder, first: layer, .. } = network;
        let placement = Placement::of(position);
        let ply = 2 * position.fullmoves().get() as usize + usize::from(position.turn().is_black());
        // The parent, a sibling or the grandparent, whichever is nearest.
        let mut nearest = usize::MAX;
        for back in [1, 0, 2] {
            let place = self.by_ply[(ply - back) % PLIES];
            nearest = nearest.min(self.boards[place].placement.distance(&placement) << 8 | place);
        }
        let place = self.spare;
        debug_assert!(!self.by_ply.contains(&place), "the board that is written over is no ply's");
        let [base, board] =
            self.boards.get_disjoint_mut([nearest & 0xff, place]).expect("no ply has the spare");
        board.placement = placement;
        encoder.fill(&placement, &mut board.planes);
        board.perspectives.white = encoder.perspective(&placement, Color::White);
        board.perspectives.black = encoder.perspective(&placement, Color::Black);
        let keys = [encoder.keys(board.perspectives.white), encoder.keys(board.perspectives.black)];
        // Many rows lie beyond the near caches, and can come while the list is being made.
        let prefetch_row = layer.row_prefetcher();
        let prefetch_rows = |feature| keys.iter().for_each(|keys| prefetch_row(keys.input(feature)));
        let mut compared_with_base = None;
        for side in Color::ALL {
            let perspective = *board.perspectives.get(side);
            // A king that crosses the middle, or enters another bucket, changes every input of its side.
            let follows = perspective == *base.perspectives.get(side);
            let (planes, sums) = if follows {
                (&base.planes, base.accumulators.get(side))
            } else {
                (&Planes::EMPTY, &network.empty)
            };
            if compared_with_base.replace(follows) != Some(follows) {
                encoder.compare(simd, planes, &board.planes, &mut self.changes, prefetch_rows);
            }
            board.accumulators.get_mut(side).update(
                simd,
                sums,
                &Update { layer, encoder, perspective, changes: &self.changes },
            );
        }
        self.spare = std::mem::replace(&mut self.by_ply[ply % PLIES], place);
        place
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
        let Self { network, position, accumulators } = self;
        let place = accumulators.update(simd, network, position);
        let Accumulators { boards, activations, scratch, .. } = accumulators;
        let first = &network.first;
        let activation = network.architecture.activation;
        let sides = &boards[place].accumulators;
        let accumulator = sides.get(position.turn());
        let skip = accumulator.skip();
        let Some(second) = &network.second else {
            return accumulator.first_sum(first) + skip;
        };

        accumulator.activate(simd, first, activations);
        if network.architecture.both_sides {
            sides.get(!position.turn()).activate(simd, first, &mut activations[first.bias.len()..]);
        }
        let [inputs, outputs] = scratch;
        let mut inputs = inputs;
        let mut outputs = outputs;
        second.forward(simd, activations, inputs);
        let output = network.architecture.output_bucket(&boards[place].placement);
        let Some((weights, bias)) = network.last.get(output) else {
            return F32s::lanes(inputs)[output] + skip;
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
