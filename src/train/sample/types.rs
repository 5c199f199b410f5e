//! What a sample is, and what decides how one is drawn.

use shakmaty::{Chess, Color, Position};

use crate::net::Placement;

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
    /// Whether q is a lifted pair's, in which its side lacks a piece and is taken to be lost.
    pub(crate) gives_odds: bool,
    /// The share of the game that had been played.
    pub(crate) progress: f32,
    pub(crate) origin: Origin,
}

/// Where a triplet's q is found. Training has no use for it, so it is kept small.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Origin {
    /// The game's number in the collection.
    pub(crate) game: u32,
    /// How many of its moves lead to q.
    pub(crate) ply: u32,
}

impl Triplet {
    pub(crate) const LEAVES: usize = 4;

    /// q alone.
    pub(crate) fn of(q: Leaf) -> Self {
        Self {
            p: None,
            q,
            r: None,
            outcome: None,
            score: None,
            later: None,
            gives_odds: false,
            progress: 0.0,
            origin: Origin::default(),
        }
    }

    /// p, q, r and `later`, which is the order of their logits.
    #[inline(always)]
    pub(crate) fn leaves(&self) -> [Option<&Leaf>; Self::LEAVES] {
        [self.p.as_ref(), Some(&self.q), self.r.as_ref(), self.later.as_ref()]
    }
}

/// The position that the net is shown in place of x, usually the one in which x's captures end.
/// With f the value for the side to move, f(x) = sign f(leaf).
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

/// A position and its legal moves as policy outputs, the one played first.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Choice {
    pub(crate) placement: Placement,
    pub(crate) moves: Box<[u16]>,
}

impl Choice {
    /// The place of the move played, among `moves` and among their logits.
    pub(crate) const PLAYED: usize = 0;
}

/// One item of a batch: a triplet for a net that gives values, or a choice for a policy.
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
            // A net that gives values has only output 0.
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

/// What is drawn from a position of a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SampleKind {
    Triplets,
    /// Triplets with only q, and its result or score.
    Positions,
    /// For a policy.
    Choices,
}

/// What the sampler needs of a config. `Config::sampling` fills it in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    pub(crate) kind: SampleKind,
    /// Whether each position is replaced by the one in which its captures end.
    pub(crate) quiet_leaves: bool,
    /// Whether the net sees boards mirrored, which decides a policy's outputs.
    pub(crate) mirror: bool,
    /// Whether the objective uses a triplet's `p`.
    pub(crate) with_p: bool,
    /// Whether it uses `outcome`.
    pub(crate) with_outcome: bool,
    /// Whether it uses `later`.
    pub(crate) with_later: bool,
    /// The chance that a triplet also gives a pair of boards that differ by one piece.
    pub(crate) lifted_pairs: f64,
    /// A game's first plies, which give no sample.
    pub(crate) skip_plies: usize,
    /// Before this ply, the earlier a position is, the less often it is taken.
    pub(crate) thin_plies: usize,
    /// The share of the games that is held out.
    pub(crate) validation_fraction: f64,
    /// Samples in a batch.
    pub(crate) batch: usize,
    pub(crate) seed: u64,
}
