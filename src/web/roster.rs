//! The players that the page may choose among. Requests pick by name from this list alone.

use anyhow::{Context, Result};
use serde::Serialize;

use crate::eval::AnyEvaluator;
use crate::player::{Limit, Player, Spec};

const SHIPPED: [&str; 4] = ["default", "heuristic", "material", "random"];

/// The shipped players, then those of the command line, each under a name of its own.
pub(crate) struct Roster(Vec<(String, Player)>);

/// What the page needs to know to offer a player.
#[derive(Serialize)]
pub(super) struct Offer<'a> {
    name: &'a str,
    shipped: bool,
    /// Whether the lens can look through its net.
    learned: bool,
    /// Its search, if another can be chosen.
    search: Option<&'static str>,
    /// Whether it gets stronger with depth or time.
    thinks: bool,
    /// Whether the command line gave it a limit.
    limited: bool,
}

impl Roster {
    pub(crate) fn load(given: &[Spec]) -> Result<Self> {
        let shipped = SHIPPED.into_iter().map(str::parse).collect::<Result<Vec<Spec>>>()?;
        let mut roster = Self(Vec::new());
        let others = given.iter().filter(|spec| !SHIPPED.contains(&spec.to_string().as_str()));
        for spec in shipped.iter().chain(others) {
            let player = spec.load()?;
            let mut name = player.name().to_owned();
            for number in 2.. {
                if roster.player(&name).is_err() {
                    break;
                }
                name = format!("{} ({number})", player.name());
            }
            roster.0.push((name, player));
        }
        Ok(roster)
    }

    pub(super) fn offers(&self) -> Vec<Offer<'_>> {
        let offers = self.0.iter().enumerate().map(|(index, (name, player))| Offer {
            name,
            shipped: index < SHIPPED.len(),
            learned: self.net(name).is_ok(),
            search: player.evaluator().and(player.algorithm()).map(|algorithm| algorithm.name()),
            // Only a player that searches takes a limit.
            thinks: player.evaluator().is_some() || player.clone().or_limit(Limit::nodes(1)).limit().is_set(),
            limited: player.limit().is_set(),
        });
        offers.collect()
    }

    pub(super) fn player(&self, name: &str) -> Result<&Player> {
        let found = self.0.iter().find(|(offered, _)| offered == name);
        found.map(|(_, player)| player).with_context(|| format!("no player called {name:.80} is on offer"))
    }

    /// The learned evaluator of the player called `name`.
    pub(super) fn net(&self, name: &str) -> Result<AnyEvaluator> {
        let learned =
            self.player(name)?.evaluator().filter(|found| matches!(found, AnyEvaluator::Learned(_)));
        learned.with_context(|| format!("{name} has no net"))
    }
}
