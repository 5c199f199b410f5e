//! The players of a match or a tournament: loading them, and warnings about how they are to play.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::settings::Settings;
use crate::lab::player::{Limit, Player, Spec, Timeout, default_concurrency, default_limit, most_threads};
use crate::support::progress::Monitor;

/// The players of a match or a tournament, each with a limit and a name of its own.
pub(crate) fn load_all<'a>(
    specs: impl IntoIterator<Item = &'a Spec>,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Vec<Player>> {
    let players = specs.into_iter().map(|spec| spec.load_within(settings.timeout, monitor));
    let players = players.collect::<Result<Vec<_>>>()?;
    let limit = settings.limit.or(default_limit(&players));
    let mut taken = HashSet::new();
    let prepare = |player: Player| {
        let mut name = player.name().to_owned();
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{} ({number})", player.name());
        }
        player.renamed(name).or_limit(limit).with_small_hash_if_shallow()
    };
    Ok(players.into_iter().map(prepare).collect())
}

/// Players that are asked about single positions. Those that search and have no limit get `limit`, and one must.
pub(crate) fn load_outside_match<'a>(
    specs: impl IntoIterator<Item = &'a Spec>,
    limit: Limit,
    timeout: Timeout,
    monitor: &Monitor,
) -> Result<Vec<Player>> {
    let load = |spec: &Spec| Ok(spec.load_within(timeout, monitor)?.or_limit(limit));
    let players = specs.into_iter().map(load).collect::<Result<Vec<_>>>()?;
    ensure!(
        !limit.is_set() || players.iter().any(|player| player.limit() == limit),
        "{} has its own limit or does not search, so it cannot take {limit}",
        if let [only] = &players[..] { only.name() } else { "each player" },
    );
    let warnings = players.iter().flat_map(Player::warnings).chain(unused_timeout(&players, timeout));
    warnings.for_each(|warning| monitor.note(&format!("warning: {warning}")));
    Ok(players)
}

/// Settings that do nothing, or that spoil the result, when these players play `at_once` games at a time.
pub(super) fn setting_warnings(players: &[Player], settings: &Settings, at_once: u64) -> Vec<String> {
    let mut warnings: Vec<_> = players.iter().flat_map(Player::warnings).collect();
    let common = settings.limit;
    if common.is_set() && players.iter().all(|player| player.limit() != common) {
        warnings.push(format!("no player uses the limit {common}: each has its own, or does not search"));
    }
    let is_timed = players.iter().any(|player| player.limit().is_timed());
    let threads = at_once * most_threads(players) as u64;
    let cores = default_concurrency(1);
    if is_timed && threads > cores {
        warnings.push(format!(
            "{threads} threads share {cores} cores, so timed players get less than their time"
        ));
    }
    if !is_timed && settings.time_margin.is_some() {
        warnings.push("--time-margin does nothing: no player has a clock or a movetime".into());
    }
    if settings.adjudication.reads_scores()
        && players.iter().filter(|player| player.gives_scores()).count() < 2
    {
        warnings.push("--resign and --draw do nothing: they need two players that give scores".into());
    }
    warnings.extend(unused_timeout(players, settings.timeout));
    warnings
}

/// A warning if a timeout is given and applies to none of the players.
fn unused_timeout(players: &[Player], timeout: Timeout) -> Option<String> {
    (timeout.0.is_some() && !players.iter().any(Player::is_external))
        .then(|| "--timeout does nothing: no outside engine plays".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_players_own_limit_replaces_the_common_one() {
        let specs = ["material,depth=2", "material", "material", "random"].map(|text| text.parse().unwrap());
        let settings = Settings { limit: Limit::nodes(7), ..Settings::default() };
        let players = load_all(&specs, &settings, &Monitor::default()).unwrap();
        let found: Vec<_> =
            players.iter().map(|player| format!("{}: {}", player.name(), player.limit())).collect();
        assert_eq!(
            found,
            ["material,depth=2: depth=2", "material: nodes=7", "material (2): nodes=7", "random: none"]
        );
    }
}
