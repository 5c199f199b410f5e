//! Settings that do nothing, or that spoil a result.

use super::settings::Settings;
use crate::lab::player::{Player, Timeout, copies_that_fit};

/// What is doubtful about these players' playing `at_once` games at a time.
pub(super) fn cautions(players: &[Player], settings: &Settings, at_once: u64) -> Vec<String> {
    let mut cautions: Vec<_> = players.iter().filter_map(Player::caution).collect();
    let common = settings.limit;
    if common.is_set() && players.iter().all(|player| player.limit() != common) {
        cautions.push(format!("no player uses the limit {common}: each has its own, or does not search"));
    }
    let is_timed = players.iter().any(|player| player.limit().is_timed());
    let (threads, cores) = (at_once * most_threads(players) as u64, copies_that_fit(1));
    if is_timed && threads > cores {
        cautions.push(format!(
            "{threads} threads share {cores} cores, so timed players get less than their time"
        ));
    }
    if !is_timed && settings.time_margin.is_some() {
        cautions.push("--time-margin does nothing: no player has a clock or a movetime".into());
    }
    if settings.adjudication.reads_scores()
        && players.iter().filter(|player| player.gives_scores()).count() < 2
    {
        cautions.push("--resign and --draw do nothing: they need two players that give scores".into());
    }
    cautions.extend(idle_timeout(players, settings.timeout));
    cautions
}

pub(super) fn most_threads(players: &[Player]) -> usize {
    players.iter().map(Player::threads).max().unwrap_or(1)
}

/// A warning if a timeout is given and applies to none of the players.
pub(crate) fn idle_timeout(players: &[Player], timeout: Timeout) -> Option<String> {
    (timeout.0.is_some() && !players.iter().any(Player::is_external))
        .then(|| "--timeout does nothing: no outside engine plays".into())
}
