//! The players of a match or a tournament.

use std::collections::HashSet;

use anyhow::Result;

use super::Settings;
use crate::player::load::default_limit;
use crate::player::{Player, Spec};

/// The players of a match or a tournament, each with a limit and a name of its own.
pub(crate) fn load_all<'a>(
    specs: impl IntoIterator<Item = &'a Spec>,
    settings: &Settings,
) -> Result<Vec<Player>> {
    let players =
        specs.into_iter().map(|spec| spec.load_within(settings.timeout)).collect::<Result<Vec<_>>>()?;
    let limit = settings.limit.or(default_limit(&players));
    let mut taken = HashSet::new();
    let seat = |mut player: Player| {
        let given = player.name.clone();
        for number in 2.. {
            if taken.insert(player.name.clone()) {
                break;
            }
            player.name = format!("{given} ({number})");
        }
        player.or_limit(limit)
    };
    Ok(players.into_iter().map(seat).collect())
}
