//! How many centipawns of a source's scores make one logit of the expected result.
//!
//! Every engine has a scale of its own, and a net that is taught two at once learns neither.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use super::game_stream::{GameStream, Split};
use super::plies::Ply;
use super::quiescence::is_quiet;
use super::shuffle::Generator;
use super::types::Options;
use crate::data::Games;
use crate::engine::eval::Material;
use crate::train::logistic::expected_result;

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
    let positions = scored_positions(games, range, options)?;
    let results: Vec<(f32, f32)> = positions.iter().filter_map(|at| Some((at.score, at.result?))).collect();
    let fits = [
        (ScaleReference::Net, net.and_then(|net| against(&positions, net))),
        (ScaleReference::Results, likeliest(&results)),
        (ScaleReference::Material, against(&positions, &mut material_logit)),
    ];
    for (fitted_to, scale) in fits {
        if let Some(centipawns_per_logit) = scale
            && PLAUSIBLE.contains(&centipawns_per_logit)
        {
            return Ok(ScoreScale { centipawns_per_logit, fitted_to });
        }
    }
    Ok(ScoreScale { centipawns_per_logit: 100.0 / LOGITS_PER_PAWN, fitted_to: ScaleReference::Nothing })
}

/// The scale under which a judge's `centipawns` for the side to move forecast the games' results best, unless
/// they have too few results or the judge cannot foretell them.
pub(crate) fn fit_to_results(
    games: &Games,
    options: Options,
    mut centipawns: impl FnMut(&Chess) -> f32,
) -> Result<Option<f32>> {
    let stream = GameStream::new(games, 0..games.len(), options, Split::Training);
    let take = |at: &Ply, _: &mut Generator| {
        let result = at.result_for_mover()?;
        is_quiet(at.position).then(|| (at.position.clone(), result))
    };
    let mut results = Vec::new();
    for found in stream.first(POSITIONS, |visits| stream.visit(visits, take)) {
        let (position, result) = found?;
        results.push((centipawns(&position).clamp(-LARGEST_SCORE, LARGEST_SCORE), result));
    }
    Ok(likeliest(&results))
}

/// A quiet position, with its score and its game's result for the side to move.
struct Scored {
    position: Chess,
    score: f32,
    result: Option<f32>,
}

fn scored_positions(games: &Games, range: Range<usize>, options: Options) -> Result<Vec<Scored>> {
    let stream = GameStream::new(games, range, options, Split::Training);
    let take = |at: &Ply, _: &mut Generator| {
        let score = at.score_for_mover()?.clamp(-LARGEST_SCORE, LARGEST_SCORE);
        let position = is_quiet(at.position).then(|| at.position.clone())?;
        Some(Scored { position, score, result: at.result_for_mover() })
    };
    stream.first(POSITIONS, |visits| stream.visit(visits, take)).collect()
}

fn material_logit(position: &Chess) -> f32 {
    Material::balance(position) as f32 / 100.0 * LOGITS_PER_PAWN
}

/// The scale under which the scores agree best with another judge's logits.
fn against(positions: &[Scored], logit: &mut dyn FnMut(&Chess) -> f32) -> Option<f32> {
    slope(positions.iter().map(|at| (logit(&at.position), at.score)))
}

/// The least-squares slope of scores on logits, from pairs of a logit and a score.
fn slope(pairs: impl Iterator<Item = (f32, f32)>) -> Option<f32> {
    let mut count = 0;
    let mut products = 0.0;
    let mut squares = 0.0;
    for (logit, score) in pairs {
        if logit != 0.0 && logit.abs() < LARGEST_LOGIT {
            count += 1;
            products += f64::from(logit * score);
            squares += f64::from(logit * logit);
        }
    }
    (count >= LEAST_POSITIONS).then(|| (products / squares) as f32)
}

/// The scale under which the scores forecast the results best, from pairs of a score and a result.
fn likeliest(results: &[(f32, f32)]) -> Option<f32> {
    const BISECTIONS: usize = 16;
    // Too small a scale makes the forecasts too sure. This sum is the likelihood's slope, and crosses zero once.
    let is_too_small = |scale: f32| {
        let mut excess = 0.0;
        for &(score, result) in results {
            excess += f64::from(score * (expected_result(score / scale) - result));
        }
        excess > 0.0
    };
    let mut low = PLAUSIBLE.start;
    let mut high = PLAUSIBLE.end;
    if results.len() < LEAST_POSITIONS || !is_too_small(low) || is_too_small(high) {
        return None;
    }
    for _ in 0..BISECTIONS {
        let middle = (low * high).sqrt();
        if is_too_small(middle) {
            low = middle;
        } else {
            high = middle;
        }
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
