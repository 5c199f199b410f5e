//! What training adds to the samples of one visit to a game: later positions, and lifted pairs.

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};
use shakmaty::Square;

use super::types::{Leaf, Options, Sample, Triplet};
use crate::net::Placement;

/// Pieces that may go before the one in which a pair differs.
const MOST_LIFTED_FIRST: usize = 2;
/// Counting pawns and kings. On an emptier board a side can often draw a piece down.
const LEAST_PIECES_AT_ODDS: usize = 20;

/// The `samples` from `first` on are in the order of the game, all with the same side to move. A policy's
/// stay as they are.
#[inline(always)]
pub(super) fn augment(options: &Options, samples: &mut Vec<Sample>, first: usize, rng: &mut impl Rng) {
    if options.with_later {
        link_to_later(&mut samples[first..]);
    }
    if options.lifted_pairs > 0.0 {
        add_lifted_pairs(options, samples, first, rng);
    }
}

/// Gives each triplet that has a result the next one's q, whose value the outcome term takes as a forecast.
pub(super) fn link_to_later(samples: &mut [Sample]) {
    for next in 1..samples.len() {
        let later = samples[next].triplet().map(|triplet| triplet.q);
        if let Sample::Triplet(triplet) = &mut samples[next - 1]
            && triplet.outcome.is_some()
        {
            triplet.later = later;
        }
    }
}

/// Makes a pair from a share of the triplets, and puts the pairs after them.
#[inline(always)]
fn add_lifted_pairs(options: &Options, samples: &mut Vec<Sample>, first: usize, rng: &mut impl Rng) {
    for index in first..samples.len() {
        if let Some(triplet) = samples[index].triplet()
            && rng.random_bool(options.lifted_pairs)
            && let Some(pair) = lifted_pair(triplet, options.mirror, rng)
        {
            samples.push(Sample::Triplet(pair));
        }
    }
}

/// Two boards that differ by one piece, ranked on the ground that a piece is worth having. They show
/// the lopsided material that a search meets all the time, and masters hardly ever.
fn lifted_pair(from: &Triplet, mirror: bool, rng: &mut impl Rng) -> Option<Triplet> {
    let mut whole = from.q.placement;
    let lifted_first = rng.random_range(0..=MOST_LIFTED_FIRST);
    for _ in 0..lifted_first {
        whole = whole.without(random_piece(&whole, mirror, rng)?);
    }
    let square = random_piece(&whole, mirror, rng)?;

    // Both values are for the piece's owner, so the ranking term's f(r) > f(q) says that it wants the piece.
    let sign = if whole.by_color(whole.turn).contains(square) { 1.0 } else { -1.0 };
    let q = Leaf { placement: whole.without(square), sign };
    let r = Leaf { placement: whole, sign };

    let owners_result = from.outcome.map(|result| if sign == from.q.sign { result } else { 1.0 - result });
    let [pawns, ..] = whole.by_role();
    let gives_odds = lifted_first == 0
        && !pawns.contains(square)
        && whole.occupied().count() >= LEAST_PIECES_AT_ODDS
        && owners_result.is_some_and(|result| result < 1.0);
    Some(Triplet { r: Some(r), gives_odds, origin: from.origin, ..Triplet::of(q) })
}

/// The square of any piece but a king.
fn random_piece(placement: &Placement, mirror: bool, rng: &mut impl Rng) -> Option<Square> {
    // It is drawn on the mover's view, so that boards which the net cannot tell apart give the same pair.
    let view = placement.view(placement.turn, mirror);
    let pieces = placement.occupied() & !placement.kings();
    let seen = view.squares(pieces).into_iter().choose(rng)?;
    // A view only flips the board, so applying it again leads back.
    view.squares(seen.into()).first()
}
