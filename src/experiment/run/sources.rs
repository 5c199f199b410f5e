//! What a run makes of each of its sources: its share of a batch, and the scale of its scores.

use anyhow::{Result, ensure};
use shakmaty::Chess;

use crate::data::Games;
use crate::net::{Network, Scale, simd};
use crate::support::humanize::grouped;
use crate::support::progress::Monitor;
use crate::train::config::Config;
use crate::train::sample::{self, Sampler, ScaleReference, ScoreScale, SourceMix};

/// The sampler of a new run.
pub(crate) fn sampler<'a>(config: &Config, games: &'a Games) -> Result<Sampler<'a>> {
    sampler_with(config, games, &score_scales(config, games, &Monitor::default())?)
}

pub(super) fn sampler_with<'a>(
    config: &Config,
    games: &'a Games,
    scales: &[Option<ScoreScale>],
) -> Result<Sampler<'a>> {
    let score_scales = scales.iter().map(|scale| scale.map(|scale| scale.centipawns_per_logit)).collect();
    Sampler::new(games, config.sampling(), &SourceMix { shares: config.data.shares.clone(), score_scales })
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
    ensure!(
        games.sources().iter().enumerate().any(|(index, source)| source.scored > 0 && is_used(index)),
        "`objective.score_weight` is set, but no position in the games has a score. Add engine or Lichess \
         games with scores in their comments, or make some:\n  tercet selfplay default -o own.store"
    );
    let network = config
        .init()?
        .map(|weights| Network::new(&weights, Scale::UNFITTED, simd::Isa::best()))
        .transpose()?;
    let mut net = network.as_ref().map(|network| {
        let (mut accumulators, scale) = (network.accumulators(), config.objective.outcome_scale as f32);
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
