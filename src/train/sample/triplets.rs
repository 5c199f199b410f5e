//! One sample from one position of a game.

use shakmaty::{Chess, Move, Position, Role};

use super::game_stream::{Generator, Ply};
use super::types::{Choice, Leaf, Options, Sample, SampleKind, Triplet};
use super::{quiescence, random_move};
use crate::chess::board::BitInstructions;
use crate::net::Placement;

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

pub(super) struct TripletMaker {
    options: Options,
    bits: BitInstructions,
    /// For each source, the number after its last game's, and the scale of its scores.
    scales: Vec<(usize, Option<f32>)>,
}

fn after(position: &Chess, played: Move) -> Chess {
    let mut position = position.clone();
    position.play_unchecked(played);
    position
}

impl TripletMaker {
    pub(super) fn new(options: Options, scales: Vec<(usize, Option<f32>)>) -> Self {
        Self { options, bits: BitInstructions::detect(), scales }
    }

    /// `None` when the position teaches nothing: it leads to mate, or has nothing that the objective
    /// learns from, as after a forced move.
    pub(super) fn sample(&self, at: &Ply, rng: &mut Generator) -> Option<Sample> {
        if self.options.kind == SampleKind::Choices {
            return at.choice.and_then(|(before, played)| self.choice(before, played)).map(Sample::Choice);
        }
        self.triplet(at, rng).map(|(triplet, _)| Sample::Triplet(triplet))
    }

    /// It draws from `rng` as [`sample`](Self::sample) does.
    pub(super) fn example(&self, at: &Ply, rng: &mut Generator) -> Option<Example> {
        let (triplet, other) = self.triplet(at, rng)?;
        let (p, played) = at.choice?;
        let other = other?;
        let positions = [p.clone(), at.position.clone(), after(p, other)];
        let leaf = |position: &Chess| {
            if self.options.quiet_leaves { self.quiet_leaf(position) } else { Some(position.clone()) }
        };
        let leaves = positions.each_ref().map(leaf);
        let score = triplet.score.and(at.score);
        Some(Example { triplet, played, other, positions, leaves, score })
    }

    /// A triplet, or q alone, and the move that leads to r.
    #[inline(always)]
    fn triplet(&self, at: &Ply, rng: &mut Generator) -> Option<(Triplet, Option<Move>)> {
        let Options { kind, with_p, with_outcome, .. } = self.options;
        let turn = at.position.turn();
        let choice = at.choice.filter(|_| kind == SampleKind::Triplets);
        let other = choice.and_then(|(p, played)| {
            Some((
                p,
                self.bits.run(
                    #[inline(always)]
                    || random_move::draw(p, played, rng),
                )?,
            ))
        });
        let outcome = at.result.map(|result| result.winner().map_or(0.5, |winner| f32::from(winner == turn)));
        // After a forced move the result would only count again for the position before it.
        let learns_outcome = with_outcome && outcome.is_some() && (choice.is_none() || other.is_some());
        let score = at.score.zip(self.scale(at.game));
        if other.is_none() && !learns_outcome && score.is_none() {
            return None;
        }
        let q = self.leaf(at.position)?;
        let score = score
            .filter(|_| self.is_quiet(at.position, &q))
            .map(|(white, scale)| (1.0 + (f32::from(white) * turn.fold_wb(-1.0, 1.0) / scale).exp()).recip());
        let mut triplet = Triplet { outcome, score, progress: at.progress, ..Triplet::of(q) };
        if let Some((p, other)) = other {
            (triplet.p, triplet.r) = (with_p.then(|| self.leaf(p)).flatten(), self.leaf(&after(p, other)));
        }
        (other.is_some() || learns_outcome || score.is_some())
            .then_some((triplet, other.map(|(_, other)| other)))
    }

    fn scale(&self, game: usize) -> Option<f32> {
        self.scales.iter().find(|&&(end, _)| game < end)?.1
    }

    /// A score is the search's, and says what the board alone is worth only if no capture changes that.
    fn is_quiet(&self, position: &Chess, leaf: &Leaf) -> bool {
        match self.options.quiet_leaves {
            true => *leaf == Leaf::of(position, position.turn()),
            false => self.quiet_leaf(position).as_ref() == Some(position),
        }
    }

    pub(super) fn quiet_leaf(&self, position: &Chess) -> Option<Chess> {
        quiescence::leaf(position, self.bits, Chess::clone)
    }

    fn leaf(&self, position: &Chess) -> Option<Leaf> {
        let turn = position.turn();
        let keep = move |end: &Chess| Leaf::of(end, turn);
        if self.options.quiet_leaves {
            quiescence::leaf(position, self.bits, keep)
        } else {
            Some(keep(position))
        }
    }

    fn choice(&self, position: &Chess, played: Move) -> Option<Choice> {
        let placement = Placement::of(position);
        let legal = position.legal_moves();
        let view = placement.view(position.turn(), self.options.mirror);
        let first = view.move_index(played);
        let distinct = legal.iter().filter(|m| m.promotion().is_none_or(|role| role == Role::Queen));
        let others = distinct.map(|&m| view.move_index(m)).filter(|&index| index != first);
        let moves = [first].into_iter().chain(others).collect();
        (legal.len() > 1).then_some(Choice { placement, moves })
    }
}
