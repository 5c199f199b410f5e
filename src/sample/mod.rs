//! From stored games to batches, on rayon. A batch depends on the seed and the step alone.

mod captures;
mod draw;
mod enrich;
mod quiet;
mod sampler;
mod shuffle;
#[cfg(test)]
mod tests;

use crate::net::Features;

pub(crate) use sampler::Sampler;

pub(crate) const DEFAULT_VALIDATION_FRACTION: f64 = 0.02;

/// Whether a game belongs to validation. It goes by the hash of the moves and by no seed, so a game
/// is on the same side in every run and every collection.
pub(crate) fn is_held_out(game_hash: u64, fraction: f64) -> bool {
    ((shuffle::mix(game_hash, 0) >> 11) as f64) < fraction * (1_u64 << 53) as f64
}

/// What is drawn from a ply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Triplets,
    /// Triplets with only q and the result.
    Outcomes,
    Choices,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    pub(crate) kind: Kind,
    pub(crate) quiet_leaves: bool,
    pub(crate) mirror: bool,
    /// Whether the objective uses a triplet's `p`, and its `later`.
    pub(crate) with_p: bool,
    pub(crate) with_later: bool,
    pub(crate) lifted_pairs: f64,
    pub(crate) skip_plies: usize,
    pub(crate) thin_plies: usize,
    pub(crate) validation_fraction: f64,
    pub(crate) batch: usize,
    pub(crate) seed: u64,
}

/// The position that stands in for x, so that f(x) = sign f(leaf).
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Leaf {
    pub(crate) features: Features,
    /// -1 when the leaf has the other side to move.
    pub(crate) sign: f32,
}

/// A position p, q after the move played, and r after a random other move. A leaf is absent when
/// its line ends in mate, or the objective has no use for it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Triplet {
    pub(crate) p: Option<Leaf>,
    pub(crate) q: Leaf,
    pub(crate) r: Option<Leaf>,
    /// The game's result for q's side to move: 1, 1/2 or 0.
    pub(crate) outcome: Option<f32>,
    /// q of the game's next triplet, in which the same side moves.
    pub(crate) later: Option<Leaf>,
    /// The share of the game that had been played.
    pub(crate) progress: f32,
}

impl Triplet {
    pub(crate) const LEAVES: usize = 4;

    /// q alone.
    pub(crate) fn of(q: Leaf) -> Self {
        Self { p: None, q, r: None, outcome: None, later: None, progress: 0.0 }
    }

    #[inline(always)]
    pub(crate) fn leaves(&self) -> [Option<&Leaf>; Self::LEAVES] {
        [self.p.as_ref(), Some(&self.q), self.r.as_ref(), self.later.as_ref()]
    }
}

/// A position and its legal moves as policy outputs, the one played first.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Choice {
    pub(crate) features: Features,
    pub(crate) moves: Box<[u16]>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Sample {
    Triplet(Triplet),
    Choice(Choice),
}

impl Sample {
    /// Each position that goes through the net, with the outputs wanted of it. A sample's logits
    /// are always laid out in this order.
    #[inline(always)]
    pub(crate) fn queries(&self) -> impl Iterator<Item = (&Features, &[u16])> {
        fn value(leaf: &Leaf) -> (&Features, &[u16]) {
            (&leaf.features, &[0])
        }
        let queries = match self {
            Self::Triplet(triplet) => triplet.leaves().map(|leaf| leaf.map(value)),
            Self::Choice(choice) => [Some((&choice.features, &choice.moves[..])), None, None, None],
        };
        queries.into_iter().flatten()
    }

    pub(crate) fn triplet(&self) -> Option<&Triplet> {
        if let Self::Triplet(triplet) = self { Some(triplet) } else { None }
    }

    pub(crate) fn logit_count(&self) -> usize {
        self.queries().map(|(_, outputs)| outputs.len()).sum()
    }
}
