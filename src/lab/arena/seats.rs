//! The players of a match or a tournament.

use std::collections::HashSet;

use anyhow::Result;

use super::settings::Settings;
use crate::lab::player::{Player, Spec, default_limit};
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
    let seat = |player: Player| {
        let mut name = player.name().to_owned();
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{} ({number})", player.name());
        }
        player.renamed(name).or_limit(limit)
    };
    Ok(players.into_iter().map(seat).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::player::Limit;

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
