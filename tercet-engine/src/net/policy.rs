//! The engine's form of a policy net. It computes only the legal moves' outputs.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::{Chess, Move, Position, Role};

use super::checkpoint::{Checkpoint, cannot_load};
use super::dense::{self, Dense};
use super::simd::{self, F32s, Kernel, Simd};
use super::weights::{Architecture, Head, Weights};
use super::{Encoder, MOVES, Placement};

static EMBEDDED: &[u8] = include_bytes!(env!("TERCET_EMBEDDED_POLICY"));

/// A net that says which move a master would play.
pub struct Policy {
    architecture: Architecture,
    path: simd::Isa,
    encoder: Encoder,
    /// The first layer, a row for each input.
    rows: Vec<F32s>,
    bias: Vec<F32s>,
    middle: Vec<Dense>,
    /// The last layer, a row for each move.
    move_rows: Vec<F32s>,
    move_bias: Vec<f32>,
}

impl Policy {
    pub fn load(path: &Path) -> Result<Arc<Self>> {
        Self::from_checkpoint(&Checkpoint::load(path)?).with_context(|| cannot_load(path))
    }

    /// The policy that was built into the program.
    pub fn embedded() -> Result<Arc<Self>> {
        static LOADED: OnceLock<Result<Arc<Policy>>> = OnceLock::new();
        let loaded = LOADED.get_or_init(|| Self::from_checkpoint(&Self::embedded_checkpoint()?));
        loaded.as_ref().cloned().map_err(|error| anyhow!("cannot load the embedded policy: {error:#}"))
    }

    pub fn embedded_checkpoint() -> Result<Checkpoint> {
        Checkpoint::decode(EMBEDDED)
    }

    fn from_checkpoint(checkpoint: &Checkpoint) -> Result<Arc<Self>> {
        Self::new(&checkpoint.weights, simd::Isa::best()).map(Arc::new)
    }

    pub fn new(weights: &Weights, path: simd::Isa) -> Result<Self> {
        let architecture = weights.architecture.clone();
        ensure!(
            architecture.head == Head::Policy,
            "it is an evaluator, which scores positions, and not a policy network; policy.toml trains one"
        );
        let depth = architecture.hidden.len();
        let first = weights.layer(0);
        let last = weights.layer(depth);
        let mut move_rows = Vec::new();
        for index in 0..MOVES {
            move_rows.extend(F32s::pack(&last.rows().map(|row| row[index]).collect::<Vec<_>>()));
        }
        Ok(Self {
            encoder: architecture.encoder(),
            architecture,
            path,
            rows: first.rows().flat_map(F32s::pack).collect(),
            bias: F32s::pack(first.bias).collect(),
            middle: (1..depth).map(|index| Dense::new(weights.layer(index))).collect(),
            move_rows,
            move_bias: last.bias.to_vec(),
        })
    }

    /// The probability of each of `moves`, which are legal in `position`; they sum to 1.
    pub fn priors(&self, position: &Chess, moves: &[Move]) -> Vec<f32> {
        let mut priors = self.path.run(Logits { policy: self, position, moves });
        let highest = priors.iter().copied().fold(f32::MIN, f32::max);
        for (prior, m) in priors.iter_mut().zip(moves) {
            // Absurd weights can overflow to NaN, which `max` drops.
            *prior = (*prior - highest).max(-60.0).exp() * promotion_share(m.promotion());
        }
        let total: f32 = priors.iter().sum();
        priors.iter_mut().for_each(|prior| *prior /= total);
        priors
    }
}

/// The four promotions on a square share one output, which is nearly always meant as a queen.
fn promotion_share(promotion: Option<Role>) -> f32 {
    match promotion {
        None => 1.0,
        Some(Role::Queen) => 0.96,
        Some(Role::Knight) => 0.02,
        Some(_) => 0.01,
    }
}

struct Logits<'a> {
    policy: &'a Policy,
    position: &'a Chess,
    moves: &'a [Move],
}

impl Kernel for Logits<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Vec<f32> {
        let Self { policy, position, moves } = self;
        let Architecture { mirror, encoding, activation, .. } = policy.architecture;
        let placement = Placement::of(position);
        let view = placement.view(position.turn(), mirror);
        let [active, _] = policy.encoder.active(&placement);
        let mut hidden = policy.bias.clone();
        let mut next = Vec::new();
        let width = hidden.len();
        for input in active {
            let (row, sign) = encoding.row(input);
            for (sum, &weight) in hidden.iter_mut().zip(&policy.rows[row * width..]) {
                *sum = simd.add(*sum, simd.mul(simd.splat(sign), weight));
            }
        }
        for sum in &mut hidden {
            *sum = simd.activate(activation, *sum);
        }
        for layer in &policy.middle {
            layer.forward(simd, activation, &hidden, &mut next);
            std::mem::swap(&mut hidden, &mut next);
        }
        let mut logits = Vec::with_capacity(moves.len());
        for &m in moves {
            let index = usize::from(view.move_index(m));
            logits.push(
                dense::dot(simd, &hidden, &policy.move_rows[index * hidden.len()..])
                    + policy.move_bias[index],
            );
        }
        logits
    }
}
