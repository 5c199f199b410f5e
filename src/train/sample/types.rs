//! What a sample is, and what decides how one is drawn.

use shakmaty::{Chess, Color, Position};

use crate::net::Placement;

/// What is drawn from a ply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SampleKind {
    Triplets,
    /// Triplets with only q, and its result or score.
    Positions,
    Choices,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    pub(crate) kind: SampleKind,
    pub(crate) quiet_leaves: bool,
    pub(crate) mirror: bool,
    /// Whether the objective uses a triplet's `p`, its `outcome`, and its `later`.
    pub(crate) with_p: bool,
    pub(crate) with_outcome: bool,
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
    pub(crate) placement: Placement,
    /// -1 when the leaf has the other side to move.
    pub(crate) sign: f32,
}

impl Leaf {
    /// `end` in place of a position in which `turn` is to move.
    #[inline(always)]
    pub(super) fn of(end: &Chess, turn: Color) -> Self {
        Self { placement: Placement::of(end), sign: if end.turn() == turn { 1.0 } else { -1.0 } }
    }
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
    /// The result that q's score forecasts for its side to move, if q is quiet and has one.
    pub(crate) score: Option<f32>,
    /// q of the game's next triplet, in which the same side moves.
    pub(crate) later: Option<Leaf>,
    /// The share of the game that had been played.
    pub(crate) progress: f32,
}

impl Triplet {
    pub(crate) const LEAVES: usize = 4;

    /// q alone.
    pub(crate) fn of(q: Leaf) -> Self {
        Self { p: None, q, r: None, outcome: None, score: None, later: None, progress: 0.0 }
    }

    #[inline(always)]
    pub(crate) fn leaves(&self) -> [Option<&Leaf>; Self::LEAVES] {
        [self.p.as_ref(), Some(&self.q), self.r.as_ref(), self.later.as_ref()]
    }
}

/// A position and its legal moves as policy outputs, the one played first.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Choice {
    pub(crate) placement: Placement,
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
    pub(crate) fn queries(&self) -> impl Iterator<Item = (&Placement, &[u16])> {
        fn value(leaf: &Leaf) -> (&Placement, &[u16]) {
            (&leaf.placement, &[0])
        }
        let queries = match self {
            Self::Triplet(triplet) => triplet.leaves().map(|leaf| leaf.map(value)),
            Self::Choice(choice) => [Some((&choice.placement, &choice.moves[..])), None, None, None],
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
