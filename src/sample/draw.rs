//! One sample from one ply of a game.

use rand::{Rng, RngExt};
use shakmaty::{Chess, KnownOutcome, Move, Position};

use super::{Choice, Kind, Leaf, Options, Sample, Triplet, quiet};
use crate::net::{Features, View};

/// A move of a game.
pub(super) struct Ply<'a> {
    pub(super) before: &'a Chess,
    pub(super) played: Move,
    pub(super) result: Option<KnownOutcome>,
    /// The share of the game that had been played.
    pub(super) progress: f32,
}

/// `None` when the ply teaches nothing: the move was forced, it leads to mate, or the result that
/// is to be learned is unknown.
pub(super) fn draw(options: &Options, ply: &Ply, rng: &mut impl Rng) -> Option<Sample> {
    let &Ply { before: p, played, result, progress } = ply;
    let outcome = result.map(|result| result.winner().map_or(0.5, |winner| f32::from(winner != p.turn())));
    let after = |m| {
        let mut position = p.clone();
        position.play_unchecked(m);
        leaf(options, &position)
    };
    let other_moves = || {
        let mut moves = p.legal_moves();
        moves.swap_remove(moves.iter().position(|&m| m == played)?);
        (!moves.is_empty()).then_some(moves)
    };
    Some(match options.kind {
        Kind::Triplets => {
            let others = other_moves()?;
            let random = others[rng.random_range(0..others.len())];
            let (q, p) = (after(played)?, options.with_p.then(|| leaf(options, p)).flatten());
            Sample::Triplet(Triplet { p, q, r: after(random), outcome, later: None, progress })
        }
        Kind::Outcomes => {
            Sample::Triplet(Triplet { outcome: Some(outcome?), progress, ..Triplet::of(after(played)?) })
        }
        Kind::Choices => {
            let view = View::of(p, p.turn(), options.mirror);
            let (first, others) = (view.move_index(played), other_moves()?);
            let distinct =
                others.iter().filter(|m| m.promotion().is_none_or(|role| role == shakmaty::Role::Queen));
            let others = distinct.map(|&m| view.move_index(m)).filter(|&index| index != first);
            let moves = [first].into_iter().chain(others).collect();
            Sample::Choice(Choice { features: Features::seen(p, view), moves })
        }
    })
}

fn leaf(options: &Options, position: &Chess) -> Option<Leaf> {
    let end = if options.quiet_leaves { &quiet::leaf(position)? } else { position };
    let sign = if end.turn() == position.turn() { 1.0 } else { -1.0 };
    Some(Leaf { features: Features::of(end, options.mirror), sign })
}
