//! How many centipawns of a source's scores make one logit of the expected result.
//!
//! Every engine has a scale of its own, and a net that is taught two at once learns neither.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::game_stream::{GameStream, Generator, Ply, Split};
use super::triplets::TripletMaker;
use super::types::Options;
use crate::data::Games;
use crate::engine::eval::Material;

const POSITIONS: usize = 50_000;
/// A fit to fewer positions is mostly luck.
const LEAST_POSITIONS: usize = 200;
/// Larger scores, and larger logits, say only that a game is decided.
const LARGEST_SCORE: f32 = 1_000.0;
const LARGEST_LOGIT: f32 = 2.5;
/// What a pawn of material is worth in master games, in logits of the expected result.
const LOGITS_PER_PAWN: f32 = 0.6;
/// A scale outside this range is no fit.
const PLAUSIBLE: Range<f32> = 10.0..5_000.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScoreScale {
    pub(crate) centipawns_per_logit: f32,
    pub(crate) fitted_to: ScaleReference,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScaleReference {
    /// The net that the run starts from.
    Net,
    Results,
    Material,
    /// Nothing fits, so 100 centipawns are taken for a pawn.
    Nothing,
}

/// The scale of the scores of the games in `range`, by the first reference that fits. `net` gives
/// the logit of the expected result for the side to move.
pub(crate) fn fit_scale(
    games: &Games,
    range: Range<usize>,
    options: Options,
    net: Option<&mut dyn FnMut(&Chess) -> f32>,
) -> Result<ScoreScale> {
    let stream = GameStream { games, range, options, split: Split::Training, seed: 0 };
    let maker = TripletMaker::new(options, Vec::new());
    let take = |at: &Ply, _: &mut Generator| {
        let score = f32::from(at.score?);
        let turn = at.position.turn();
        let position = maker.quiet_leaf(at.position).filter(|leaf| leaf == at.position)?;
        let result = at.result.map(|result| result.winner().map_or(0.5, |winner| f32::from(winner == turn)));
        Some((position, turn.fold_wb(score, -score).clamp(-LARGEST_SCORE, LARGEST_SCORE), result))
    };
    let scored = stream
        .first(POSITIONS, |visits| stream.visit(visits, take, |_, _| ()))
        .collect::<Result<Vec<_>>>()?;
    let against = |logit: &mut dyn FnMut(&Chess) -> f32| {
        slope(scored.iter().map(|(position, score, _)| (logit(position), *score)))
    };
    let results: Vec<_> = scored.iter().filter_map(|&(_, score, result)| Some((score, result?))).collect();
    let fits = [
        (ScaleReference::Net, net.and_then(against)),
        (ScaleReference::Results, likeliest(&results)),
        (
            ScaleReference::Material,
            against(&mut |position| Material::balance(position) as f32 / 100.0 * LOGITS_PER_PAWN),
        ),
    ];
    let fit = fits
        .into_iter()
        .find_map(|(reference, scale)| Some((reference, scale.filter(|scale| PLAUSIBLE.contains(scale))?)));
    let (fitted_to, centipawns_per_logit) = fit.unwrap_or((ScaleReference::Nothing, 100.0 / LOGITS_PER_PAWN));
    Ok(ScoreScale { centipawns_per_logit, fitted_to })
}

/// The least-squares slope of scores on logits.
fn slope(pairs: impl Iterator<Item = (f32, f32)>) -> Option<f32> {
    let pairs: Vec<_> = pairs.filter(|(logit, _)| *logit != 0.0 && logit.abs() < LARGEST_LOGIT).collect();
    let sum = |term: fn(&(f32, f32)) -> f32| pairs.iter().map(|pair| f64::from(term(pair))).sum::<f64>();
    (pairs.len() >= LEAST_POSITIONS).then(|| (sum(|(x, y)| x * y) / sum(|(x, _)| x * x)) as f32)
}

/// The scale under which the scores forecast the results best.
fn likeliest(results: &[(f32, f32)]) -> Option<f32> {
    // The likelihood's slope, which crosses zero once.
    let is_too_steep = |scale: f32| {
        let excess = |&(score, result): &(f32, f32)| {
            f64::from(score * ((1.0 + (-score / scale).exp()).recip() - result))
        };
        results.iter().map(excess).sum::<f64>() > 0.0
    };
    let Range { start: mut low, end: mut high } = PLAUSIBLE;
    if results.len() < LEAST_POSITIONS || !is_too_steep(low) || is_too_steep(high) {
        return None;
    }
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        (low, high) = if is_too_steep(middle) { (middle, high) } else { (low, middle) };
    }
    Some(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_fits_recover_a_known_scale() {
        let scores = (-500..500).map(|score| score as f32);
        let results: Vec<_> =
            scores.clone().map(|score| (score, (1.0 + (-score / 170.0).exp()).recip())).collect();
        assert!((likeliest(&results).unwrap() - 170.0).abs() < 0.5);
        assert!((slope(scores.map(|score| (score / 90.0, score))).unwrap() - 90.0).abs() < 0.01);
        assert_eq!(likeliest(&results.iter().map(|&(score, _)| (score, 0.5)).collect::<Vec<_>>()), None);
    }
}
