//! What is measured about a value net when it is saved: what a pawn is worth to it, and the error of
//! the engine's arithmetic.

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, Position};

use crate::engine::eval::worth;
use crate::net::{Head, Network, Placement, Quantisation, Scale, Weights, simd};
use crate::train::Trainer;
use crate::train::sample::{Leaf, Sample, Sampler, Triplet};

const POSITIONS: usize = 2000;
/// Below this a pawn is lost in the noise, and a fitted scale would be absurd.
const LEAST_LOGITS_PER_PAWN: f32 = 0.05;

/// A quiet position, and the same without one random pawn.
struct Probe {
    whole: Chess,
    lifted: Chess,
    /// +1 when the pawn was the mover's.
    sign: f32,
}

pub(super) struct Calibration {
    pawns: Vec<Probe>,
}

impl Calibration {
    pub(super) fn new(sampler: &Sampler) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let probe = |whole: &Chess| {
            let square = whole.board().pawns().into_iter().choose(&mut rng)?;
            let lifted = worth::edited(whole, |board| board.discard_piece_at(square))?;
            Some(Probe {
                whole: whole.clone(),
                lifted,
                sign: if whole.us().contains(square) { 1.0 } else { -1.0 },
            })
        };
        Ok(Self { pawns: sampler.quiet_positions(POSITIONS)?.iter().filter_map(probe).collect() })
    }

    /// `weights` are the trainer's, as they will be stored. It fails if the engine could not load them.
    /// The scale is fitted to a pawn, unless the run has a `fixed` one.
    pub(super) fn measure(
        &self,
        weights: &Weights,
        fixed: Option<Scale>,
        trainer: &mut dyn Trainer,
    ) -> Result<(Scale, Option<Quantisation>)> {
        if weights.architecture.head == Head::Policy {
            return Ok((Scale::UNFITTED, None));
        }
        let network = Network::new(weights, Scale::UNFITTED, simd::Isa::best())?;
        let mut accumulators = network.accumulators();
        let samples: Vec<Sample> = self.pawns.iter().map(|probe| alone(&probe.whole)).collect();
        let mut worth = 0.0;
        let mut total_error = 0.0;
        let mut worst_error = 0.0_f32;
        for (probe, exact) in self.pawns.iter().zip(trainer.logits(&samples)?) {
            let whole = network.logit(&probe.whole, &mut accumulators);
            worth += probe.sign * (whole - network.logit(&probe.lifted, &mut accumulators));
            total_error += (whole - exact).abs();
            worst_error = worst_error.max((whole - exact).abs());
        }
        let count = self.pawns.len().max(1) as f32;
        let fitted = match worth / count {
            pawn if pawn >= LEAST_LOGITS_PER_PAWN && pawn.is_finite() => {
                Scale { centipawns_per_logit: 100.0 / pawn, fitted: true }
            }
            _ => Scale::UNFITTED,
        };
        let scale = fixed.unwrap_or(fitted);
        let quantisation = Quantisation {
            mean_centipawns: total_error / count * scale.centipawns_per_logit,
            max_centipawns: worst_error * scale.centipawns_per_logit,
        };
        anyhow::ensure!(quantisation.mean_centipawns.is_finite(), "its output is not finite");
        Ok((scale, (!self.pawns.is_empty()).then_some(quantisation)))
    }
}

fn alone(position: &Chess) -> Sample {
    let q = Leaf { placement: Placement::of(position), sign: 1.0 };
    Sample::Triplet(Triplet::of(q))
}

#[cfg(test)]
mod tests {
    use shakmaty::{ByRole, Role};

    use super::*;
    use crate::data::{Filters, Games};
    use crate::engine::eval::Net;
    use crate::support::progress::Monitor;
    use crate::train::sample::is_quiet;

    #[test]
    fn the_shipped_net_knows_what_a_clean_piece_is_worth() {
        let games = Games::bundled(&Filters::default(), &std::env::temp_dir(), &Monitor::default()).unwrap();
        let mut net = Net::shipped().unwrap();
        let mut worths = ByRole::<Vec<i32>>::default();
        for number in (0..games.len()).step_by(20) {
            let mut positions = Vec::new();
            games.get(number).unwrap().replay(|position, _| positions.push(position.clone())).unwrap();
            let Some(position) = positions.get(24 + number / 20 % 36) else { continue };
            let is_level = worth::score_for(&mut net, position, position.turn()).abs() <= 50;
            if is_level && is_quiet(position) && position.board().occupied().count() >= 20 {
                for (_, piece, worth) in worth::piece_worths(&mut net, position) {
                    worths.get_mut(piece.role).push(worth);
                }
            }
        }
        let means = worths.map(|worths| worths.iter().sum::<i32>() / worths.len().max(1) as i32);
        println!("{means:?}");
        for (role, least) in [(Role::Pawn, 90), (Role::Knight, 300), (Role::Rook, 350), (Role::Queen, 480)] {
            assert!(*means.get(role) >= least, "{means:?}");
        }
    }
}
