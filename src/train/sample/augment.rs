//! What training adds to the samples of one visit to a game.

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

use super::types::{Leaf, Options, Sample, Triplet};

/// Pieces that may go before the one in which a pair differs.
const MOST_LIFTED_FIRST: usize = 2;

/// `samples` are in the order of the game, all with the same side to move.
pub(super) fn augment(options: &Options, samples: &mut Vec<Sample>, rng: &mut impl Rng) {
    let count = samples.len();
    for index in 0..count {
        let later = samples[..count].get(index + 1).and_then(Sample::triplet).map(|next| next.q);
        let Sample::Triplet(triplet) = &mut samples[index] else { return };
        triplet.later = later.filter(|_| options.with_later && triplet.outcome.is_some());
        if options.lifted_pairs > 0.0 && rng.random_bool(options.lifted_pairs) {
            let pair = lifted_pair(triplet.q, options.mirror, rng);
            samples.extend(pair.map(Sample::Triplet));
        }
    }
}

/// Two boards that differ by one piece, ranked on the ground that a piece is worth having. They show
/// the lopsided material that a search meets all the time, and masters hardly ever.
fn lifted_pair(mut whole: Leaf, mirror: bool, rng: &mut impl Rng) -> Option<Triplet> {
    for _ in 0..rng.random_range(0..=MOST_LIFTED_FIRST) {
        whole = lift(whole, mirror, rng)?.0;
    }
    let (lifted, gains) = lift(whole, mirror, rng)?;
    let (q, r) = if gains { (whole, lifted) } else { (lifted, whole) };
    Some(Triplet { r: Some(r), ..Triplet::of(q) })
}

/// The leaf without a random piece, and whether that should raise f.
fn lift(Leaf { placement, sign }: Leaf, mirror: bool, rng: &mut impl Rng) -> Option<(Leaf, bool)> {
    // Drawn on the mover's view, so that boards which the net cannot tell apart give the same pair.
    let view = placement.view(placement.turn, mirror);
    let seen = view.squares(placement.occupied() & !placement.kings()).into_iter().choose(rng)?;
    let square = view.squares(seen.into()).first()?;
    let gains = placement.by_color(!placement.turn).contains(square) == (sign > 0.0);
    Some((Leaf { placement: placement.without(square), sign }, gains))
}
