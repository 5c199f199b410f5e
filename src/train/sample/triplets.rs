//! One sample from one position of a game. Start with [`TripletMaker::triplet`].

use shakmaty::{Chess, Move, Position, Role};

use super::lone::looks_quiet;
use super::plies::{Ply, Quickly, UNKNOWN_PROGRESS, after, result_for, score_for};
use super::shuffle::Generator;
use super::types::{Choice, Leaf, Options, Origin, Sample, SampleKind, Triplet};
use super::{quiescence, random_move};
use crate::chess::board::BitInstructions;
use crate::data::LonePosition;
use crate::net::Placement;
use crate::train::logistic::expected_result;

pub(super) struct TripletMaker {
    options: Options,
    bits: BitInstructions,
    /// In the order of the games.
    scales: Vec<SourceScale>,
}

/// How to read the scores of one source's games.
pub(super) struct SourceScale {
    /// The number after its last game's.
    pub(super) end: usize,
    /// `None` if its scores are not used.
    pub(super) centipawns_per_logit: Option<f32>,
}

/// A triplet with the boards that it was made from.
pub(crate) struct Example {
    pub(crate) triplet: Triplet,
    pub(crate) played: Move,
    pub(crate) other: Move,
    /// p, q and r.
    pub(crate) positions: [Chess; 3],
    /// What stands in for each, unless its line ends in mate.
    pub(crate) leaves: [Option<Chess>; 3],
    /// q's, in centipawns for White, if the objective uses it.
    pub(crate) score: Option<i16>,
}

impl TripletMaker {
    pub(super) fn new(options: Options, scales: Vec<SourceScale>) -> Self {
        debug_assert!(scales.is_sorted_by_key(|scale| scale.end));
        Self { options, bits: BitInstructions::detect(), scales }
    }

    /// `None` when the position teaches nothing: it leads to mate, or has nothing that the objective
    /// learns from, as after a forced move.
    pub(super) fn sample(&self, at: &Ply, rng: &mut Generator) -> Option<Sample> {
        match self.options.kind {
            SampleKind::Triplets | SampleKind::Positions => {
                let (triplet, _) = self.triplet(at, rng)?;
                Some(Sample::Triplet(triplet))
            }
            SampleKind::Choices => {
                let (p, played) = at.choice?;
                self.choice(p, played).map(Sample::Choice)
            }
        }
    }

    /// What a lone position gives with no search. One that has a score is left out unless it looks quiet, since
    /// its score is then of another board.
    #[inline(always)]
    pub(super) fn quick_sample(&self, lone: &LonePosition, game: usize) -> Quickly<Sample> {
        let placement = lone.placement;
        let outcome = lone.outcome.map(|result| result_for(placement.turn, result));
        let score = lone.score.and_then(|score| self.score_target(score_for(placement.turn, score), game));
        let teaches = score.is_some() || (self.options.with_outcome && outcome.is_some());
        if !teaches || self.options.kind == SampleKind::Choices {
            return Quickly::LeftOut;
        }
        if !looks_quiet(&placement) {
            return if score.is_some() { Quickly::LeftOut } else { Quickly::NeedsBoard };
        }
        let q = Leaf { placement, sign: 1.0 };
        Quickly::Taken(Sample::Triplet(Triplet {
            outcome,
            score,
            progress: UNKNOWN_PROGRESS,
            origin: Origin { game: game as u32, ply: 0 },
            ..Triplet::of(q)
        }))
    }

    /// A triplet, or q alone, and the move that leads to r.
    #[inline(always)]
    fn triplet(&self, at: &Ply, rng: &mut Generator) -> Option<(Triplet, Option<Move>)> {
        // Step 1: draw a legal move other than the one played.
        let choice = if self.options.kind == SampleKind::Triplets { at.choice } else { None };
        let other = choice.and_then(|(p, played)| self.other_move(p, played, rng));
        let was_forced = choice.is_some() && other.is_none();

        // Step 2: see whether there is anything to learn, before the costly search for leaves. After
        // a forced move the result would only count again for the position before it.
        let outcome = at.result_for_mover();
        let learns_outcome = self.options.with_outcome && outcome.is_some() && !was_forced;
        let needs_score = other.is_none() && !learns_outcome;
        let score = at.score_for_mover().and_then(|score| self.score_target(score, at.game));
        if needs_score && score.is_none() {
            return None;
        }

        // Step 3: q. Its score is a search's, and says what the board alone is worth only if no
        // capture changes that.
        let q = self.leaf(at.position)?;
        let score = score.filter(|_| self.is_quiet(at.position, &q));
        if needs_score && score.is_none() {
            return None;
        }
        let origin = Origin { game: at.game as u32, ply: at.ply as u32 };
        let mut triplet = Triplet { outcome, score, progress: at.progress, origin, ..Triplet::of(q) };

        // Step 4: p and r.
        if let Some((p, played)) = choice
            && let Some(other) = other
        {
            debug_assert!(other != played, "r must differ from q");
            if self.options.with_p {
                triplet.p = self.leaf(p);
            }
            triplet.r = self.leaf(&after(p, other));
        }
        Some((triplet, other))
    }

    /// `None` if the move played was the only legal one.
    #[inline(always)]
    fn other_move(&self, p: &Chess, played: Move, rng: &mut Generator) -> Option<Move> {
        // `run` lets what is inlined into it use this processor's instructions for counting bits.
        self.bits.run(
            #[inline(always)]
            || random_move::draw(p, played, rng),
        )
    }

    /// The result that a score from this game forecasts.
    #[inline]
    fn score_target(&self, score: f32, game: usize) -> Option<f32> {
        let source = self.scales.iter().find(|source| game < source.end)?;
        Some(expected_result(score / source.centipawns_per_logit?))
    }

    /// What the net is shown for a position, or `None` if its captures end in mate.
    fn leaf(&self, position: &Chess) -> Option<Leaf> {
        let turn = position.turn();
        if self.options.quiet_leaves {
            quiescence::leaf(position, self.bits, move |end: &Chess| Leaf::of(end, turn))
        } else {
            Some(Leaf::of(position, turn))
        }
    }

    /// The position in which the captures end, or `None` if that is mate.
    pub(super) fn quiet_leaf(&self, position: &Chess) -> Option<Chess> {
        quiescence::leaf(position, self.bits, Chess::clone)
    }

    /// Whether a position is its own quiet leaf. `leaf` spares a second search where it came from one.
    fn is_quiet(&self, position: &Chess, leaf: &Leaf) -> bool {
        if self.options.quiet_leaves {
            *leaf == Leaf::of(position, position.turn())
        } else {
            quiescence::is_quiet(position)
        }
    }

    /// A policy's sample, or `None` if the move was forced.
    fn choice(&self, position: &Chess, played: Move) -> Option<Choice> {
        let legal = position.legal_moves();
        if legal.len() <= 1 {
            return None;
        }
        let placement = Placement::of(position);
        let view = placement.view(position.turn(), self.options.mirror);
        let played = view.move_index(played);
        let mut moves = Vec::with_capacity(legal.len());
        moves.push(played);
        for legal_move in legal {
            // The promotions on a square share one output, which is listed for the queen's.
            let is_underpromotion = legal_move.promotion().is_some_and(|role| role != Role::Queen);
            let output = view.move_index(legal_move);
            if !is_underpromotion && output != played {
                moves.push(output);
            }
        }
        Some(Choice { placement, moves: moves.into() })
    }

    /// The triplet that [`sample`](Self::sample) would give, with its boards. It draws the same from `rng`.
    pub(super) fn example(&self, at: &Ply, rng: &mut Generator) -> Option<Example> {
        let (triplet, other) = self.triplet(at, rng)?;
        let other = other?;
        let (p, played) = at.choice?;
        let positions = [p.clone(), at.position.clone(), after(p, other)];
        let leaves = positions.each_ref().map(|position| {
            if self.options.quiet_leaves { self.quiet_leaf(position) } else { Some(position.clone()) }
        });
        let score = if triplet.score.is_some() { at.score } else { None };
        Some(Example { triplet, played, other, positions, leaves, score })
    }
}
