//! What the pieces are worth: a least-squares fit of an evaluator's score to the material counts of
//! quiet positions, and the same fit of the results of their games.

use anyhow::Result;
use nalgebra::{Matrix6, Vector6};
use rayon::prelude::*;
use serde::Serialize;
use shakmaty::{Chess, Color, Position, Role};

use crate::engine::eval::{Evaluator, worth};
use crate::experiment::report::positions;

/// The positions of a game are alike, so the errors come from leaving out whole runs of neighbours.
const JACKKNIFE_BLOCKS: usize = 20;
/// Student's t for a 95% interval from that many blocks.
const STANDARD_ERRORS: f64 = 2.09;
/// A weight this small is rounding, though an exact fit finds no error in it.
const NEGLIGIBLE: f64 = 1e-6;

/// In pawns, with the half-width of the 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Worth {
    pub(crate) pawns: f64,
    pub(crate) error: f64,
}

/// From pawn to queen. A fit has none unless it finds a pawn clearly worth something.
pub(crate) type Worths = Option<[Worth; 5]>;

#[derive(Debug, Serialize)]
pub(crate) struct PieceValues {
    positions: usize,
    pub(crate) by_net: Worths,
    pub(crate) by_results: Worths,
    /// What the two fits show, in a sentence.
    pub(crate) verdict: String,
}

impl PieceValues {
    /// Fits both over the same quiet positions of the bundled games, `most_positions` or fewer.
    pub(crate) fn fit(evaluator: &(impl Evaluator + Sync), most_positions: usize) -> Result<Self> {
        let all = positions::with_results()?;
        let count = most_positions.min(all.positions.len());
        let positions = &all.positions[..count];
        let score =
            |evaluator: &mut _, position| f64::from(worth::score_for(evaluator, position, Color::White));
        let scores: Vec<f64> = positions.par_iter().map_init(|| evaluator.clone(), score).collect();
        let by_net = worths(positions, &scores);
        let by_results = worths(positions, &all.results[..count]);
        Ok(Self { positions: count, by_net, by_results, verdict: verdict(by_net, by_results) })
    }
}

fn verdict(by_net: Worths, by_results: Worths) -> String {
    let Some(by_net) = by_net else {
        return "The net gives a pawn no clear worth, so its pieces cannot be counted in pawns.".into();
    };
    let Some(by_results) = by_results else {
        return "These games are too few to say what a pawn is worth to their results.".into();
    };
    let percentages = [1, 2, 3, 4].map(|piece| 100.0 * by_net[piece].pawns / by_results[piece].pawns);
    let least = percentages.into_iter().fold(f64::INFINITY, f64::min);
    let most = percentages.into_iter().fold(f64::NEG_INFINITY, f64::max);
    format!(
        "Counted in pawns, the net gives the pieces {least:.0}% to {most:.0}% of the worth that they had \
         in these games."
    )
}

/// Fits `targets`, which are for White, and divides by the pawn's weight.
fn worths(positions: &[Chess], targets: &[f64]) -> Worths {
    let mut blocks = [NormalEquations::default(); JACKKNIFE_BLOCKS];
    let mut whole = NormalEquations::default();
    for (index, (position, &target)) in positions.iter().zip(targets).enumerate() {
        let leads = material_leads(position);
        whole.add(&leads, target);
        blocks[index * JACKKNIFE_BLOCKS / positions.len()].add(&leads, target);
    }
    let weights = whole.solve()?;
    let refits: Vec<_> = blocks.iter().map(|block| whole.without(block).solve()).collect::<Option<_>>()?;
    if weights[0] <= jackknife_error(&refits, |refit| refit[0]).max(NEGLIGIBLE) {
        return None;
    }
    Some(std::array::from_fn(|piece| Worth {
        pawns: weights[piece] / weights[0],
        error: jackknife_error(&refits, |refit| refit[piece] / refit[0]),
    }))
}

/// How many more of each role White has, from pawn to queen, and then a 1 for being White.
fn material_leads(position: &Chess) -> Vector6<f64> {
    let material = position.board().material();
    let lead = |role| f64::from(material.white[role]) - f64::from(material.black[role]);
    Vector6::new(
        lead(Role::Pawn),
        lead(Role::Knight),
        lead(Role::Bishop),
        lead(Role::Rook),
        lead(Role::Queen),
        1.0,
    )
}

/// Half the 95% interval of a `figure`, from fits that each leave out one block.
fn jackknife_error(refits: &[Vector6<f64>], figure: impl Fn(&Vector6<f64>) -> f64) -> f64 {
    let count = refits.len() as f64;
    let mean = refits.iter().map(&figure).sum::<f64>() / count;
    let squares: f64 = refits.iter().map(|refit| (figure(refit) - mean).powi(2)).sum();
    STANDARD_ERRORS * (squares * (count - 1.0) / count).sqrt()
}

/// The sums XᵀX and Xᵀy of a least-squares problem.
#[derive(Clone, Copy, Default)]
struct NormalEquations {
    xx: Matrix6<f64>,
    xy: Vector6<f64>,
}

impl NormalEquations {
    fn add(&mut self, x: &Vector6<f64>, y: f64) {
        self.xx += x * x.transpose();
        self.xy += x * y;
    }

    fn without(&self, part: &Self) -> Self {
        Self { xx: self.xx - part.xx, xy: self.xy - part.xy }
    }

    /// There is no solution if the sides never differ in some role.
    fn solve(&self) -> Option<Vector6<f64>> {
        Some(self.xx.cholesky()?.solve(&self.xy))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::eval::Material;

    #[test]
    fn material_gives_its_own_values_and_the_results_rank_the_pieces() {
        let values = PieceValues::fit(&Material, usize::MAX).unwrap();
        for (worth, expected) in values.by_net.unwrap().into_iter().zip([1.0, 3.0, 3.0, 5.0, 9.0]) {
            assert!((worth.pawns - expected).abs() < 1e-6 && worth.error < 1e-6, "{worth:?}");
        }
        let by_results = values.by_results.unwrap();
        assert!(by_results.is_sorted_by_key(|worth| worth.pawns), "{values:?}");
        // The manual says that the results fall short of the textbook.
        for (result, textbook) in by_results.into_iter().zip(values.by_net.unwrap()).skip(1) {
            assert!(result.error > 0.0 && result.pawns + result.error < textbook.pawns, "{values:?}");
        }
    }

    #[test]
    fn the_verdict_has_the_least_and_the_greatest_share() {
        let worths = |values: [f64; 5]| Some(values.map(|pawns| Worth { pawns, error: 0.0 }));
        let verdict = verdict(worths([1.0, 3.0, 3.0, 2.0, 8.0]), worths([1.0, 2.0, 3.0, 4.0, 8.0]));
        assert!(verdict.contains("50% to 150%"), "{verdict}");
    }

    #[test]
    fn nothing_is_counted_in_pawns_that_are_worth_nothing_or_less() {
        let positions = positions::quiet().unwrap();
        for pawn in [0.0, -1.0] {
            let target =
                |position| material_leads(position).dot(&Vector6::new(pawn, 3.0, 3.0, 5.0, 9.0, 0.0));
            assert!(worths(positions, &positions.iter().map(target).collect::<Vec<_>>()).is_none(), "{pawn}");
        }
        assert!(worths(positions, &vec![0.0; positions.len()]).is_none());
        assert!(worths(&[], &[]).is_none());
    }
}
