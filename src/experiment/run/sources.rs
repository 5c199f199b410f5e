//! What a run makes of its games: each source's share of a batch and the scale of its scores, and
//! whether they are too few.

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::init;
use crate::data::Games;
use crate::net::{Network, Scale, simd};
use crate::support::humanize::grouped;
use crate::support::progress::Monitor;
use crate::train::config::Config;
use crate::train::sample::{self, Sampler, ScaleReference, ScoreScale, SourceMix};

/// A smaller collection is soon learned by heart, and has few games to validate on.
const SMALL_COLLECTION: usize = 1_500;
/// Fewer games than this have none to spare.
const LEAST_GAMES_TO_SPLIT: usize = 10;
const LARGEST_FITTED_FRACTION: f64 = 0.2;
const MOST_PASSES: f64 = 10.0;
/// Positions for each weight of the pieces' inputs. With fewer than the first number a net plays no better than
/// `heuristic`, and with the second a minute of training beats it.
const FEWEST_POSITIONS_PER_WEIGHT: u64 = 3;
const ENOUGH_POSITIONS_PER_WEIGHT: u64 = 10;
const POSITIONS_PER_GAME: u64 = 80;

pub(super) fn is_small(games: u64) -> bool {
    (LEAST_GAMES_TO_SPLIT..SMALL_COLLECTION).contains(&(games as usize))
}

/// Unless the config gives a share of its own, a small collection holds out as many games as a larger one.
pub(super) fn fit_validation_fraction(config: &mut Config, games: &Games) {
    let fraction = &mut config.data.validation_fraction;
    if is_small(games.separable()) && *fraction == Config::default().data.validation_fraction {
        *fraction =
            (*fraction * SMALL_COLLECTION as f64 / games.separable() as f64).min(LARGEST_FITTED_FRACTION);
    }
}

/// A warning, if the games are far too few for a new net of this size.
pub(super) fn too_little_data(config: &Config, games: &Games) -> Option<String> {
    let positions = games.plies() + games.len() as u64;
    let width = *config.model.hidden.first()?;
    let weights = (config.model.piece_rows() * width) as u64;
    let is_new = config.train.init.as_os_str().is_empty();
    let enough = ENOUGH_POSITIONS_PER_WEIGHT * weights;
    (is_new && positions < FEWEST_POSITIONS_PER_WEIGHT * weights).then(|| {
        format!(
            "{} positions are far too few for this net, whose first layer is {width} wide, so it will play \
             badly. It needs {} or more, which is about {} games. Use more games, or a narrower `model.hidden`",
            grouped(positions),
            grouped(enough.next_multiple_of(10_000)),
            grouped((enough / POSITIONS_PER_GAME).next_multiple_of(100))
        )
    })
}

/// A warning, if so many steps go over some of the games too often.
pub(super) fn too_many_passes(sampler: &Sampler, steps: u64, has_validation: bool) -> Option<String> {
    let passes = sampler.passes_per_step() * steps as f64;
    let enough = (MOST_PASSES / sampler.passes_per_step()).ceil() as u64;
    let remedy = if has_validation { "best.safetensors, more games," } else { "more games" };
    (passes > MOST_PASSES).then(|| {
        format!(
            "this run passes over some of its games {} times, and may learn them by heart. Use \
             {remedy} or at most --steps {enough}",
            grouped(passes as u64)
        )
    })
}

/// The sampler of a new run.
pub(crate) fn sampler<'a>(config: &Config, games: &'a Games) -> Result<Sampler<'a>> {
    sampler_with(config, games, &score_scales(config, games, &Monitor::default())?)
}

pub(super) fn sampler_with<'a>(
    config: &Config,
    games: &'a Games,
    scales: &[Option<ScoreScale>],
) -> Result<Sampler<'a>> {
    Sampler::new(games, config.sampling(), &mix(config, scales))
}

pub(super) fn mix(config: &Config, scales: &[Option<ScoreScale>]) -> SourceMix {
    let score_scales = scales.iter().map(|scale| scale.map(|scale| scale.centipawns_per_logit)).collect();
    SourceMix { shares: config.data.shares.clone(), score_scales }
}

/// Fits each source's scale, and notes it. A run that does not learn from scores has none.
pub(super) fn score_scales(
    config: &Config,
    games: &Games,
    monitor: &Monitor,
) -> Result<Vec<Option<ScoreScale>>> {
    if config.objective.weight("score") == 0.0 || !config.is_active("objective.score_weight") {
        return Ok(Vec::new());
    }
    let is_used = |index: usize| config.data.shares.get(index).is_none_or(|&share| share > 0.0);
    if !games.sources().iter().enumerate().any(|(index, source)| source.scored > 0 && is_used(index)) {
        // The recipe and `nnue` take scores where they find them. Any other weight asks for them.
        let weight = |config: &Config| config.objective.weight("score");
        ensure!(
            [weight(&Config::default()), weight(&Config::shipped("nnue")?)].contains(&weight(config)),
            "`objective.score_weight` is set, but no position in the games has a score. Add engine or Lichess \
             games with scores in their comments, or make some:\n  tercet selfplay default -o own.store"
        );
        return Ok(Vec::new());
    }
    let network = init::load(config, games)?
        .map(|init| Network::new(&init.weights, Scale::UNFITTED, simd::Isa::best()))
        .transpose()?;
    let mut net = network.as_ref().map(|network| {
        let mut accumulators = network.accumulators();
        let scale = config.objective.outcome_scale as f32;
        move |position: &Chess| scale * network.logit(position, &mut accumulators)
    });
    let mut scales = Vec::new();
    for (source, range) in games.sources().into_iter().zip(games.source_ranges()) {
        let net = net.as_mut().map(|net| net as &mut dyn FnMut(&Chess) -> f32);
        let scale = (source.scored > 0)
            .then(|| sample::fit_scale(games, range, config.sampling(), net))
            .transpose()?;
        if let Some(ScoreScale { centipawns_per_logit, fitted_to }) = scale {
            let reference = match fitted_to {
                ScaleReference::Net => "by the net of `train.init`",
                ScaleReference::Results => "by the games' results",
                ScaleReference::Material => "by material",
                ScaleReference::Nothing => "a guess, as they are too few or fit nothing",
            };
            let count = grouped(source.scored);
            monitor.note(&format!(
                "{}: {count} scores at {centipawns_per_logit:.0} cp a logit ({reference})",
                source.name
            ));
        }
        scales.push(scale);
    }
    Ok(scales)
}
