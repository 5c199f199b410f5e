//! The players that the page may choose among. Requests pick by name from this list alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::engine::eval::AnyEvaluator;
use crate::lab::player::{Limit, Player, Spec};
use crate::support::files::short_names;
use crate::train::run_folder::RunFolder;

const SHIPPED: [&str; 4] = ["default", "heuristic", "material", "random"];

/// The shipped players, then those of the command line, each under a name of its own.
pub(crate) struct PlayerList(Vec<NamedPlayer>);

struct NamedPlayer {
    name: String,
    /// What people read: the name, with a path cut down to the part that tells.
    label: String,
    player: Player,
}

/// What the page needs to know to offer a player.
#[derive(Serialize)]
pub(super) struct PlayerInfo<'a> {
    name: &'a str,
    label: &'a str,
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

impl PlayerList {
    pub(crate) fn load(given: &[Spec]) -> Result<Self> {
        let shipped = SHIPPED.into_iter().map(str::parse).collect::<Result<Vec<Spec>>>()?;
        let others = given.iter().filter(|spec| !SHIPPED.contains(&spec.to_string().as_str()));
        let specs: Vec<_> = shipped.iter().chain(others).collect();
        let mut players: Vec<NamedPlayer> = Vec::new();
        for (spec, label) in specs.iter().zip(labels(&specs)) {
            let player = spec.load()?;
            let label = label.as_deref().unwrap_or(player.name());
            players.push(NamedPlayer {
                name: unused(player.name(), |name| players.iter().any(|named| named.name == name)),
                label: unused(label, |label| players.iter().any(|named| named.label == label)),
                player,
            });
        }
        Ok(Self(players))
    }

    pub(super) fn list(&self) -> Vec<PlayerInfo<'_>> {
        let list = self.0.iter().enumerate().map(|(index, NamedPlayer { name, label, player })| PlayerInfo {
            name,
            label,
            shipped: index < SHIPPED.len(),
            learned: self.net(name).is_ok(),
            search: player.evaluator().and(player.algorithm()).map(|algorithm| algorithm.name()),
            // Only a player that searches takes a limit.
            thinks: player.evaluator().is_some() || player.clone().or_limit(Limit::nodes(1)).limit().is_set(),
            limited: player.limit().is_set(),
        });
        list.collect()
    }

    pub(super) fn player(&self, name: &str) -> Result<&Player> {
        let found = self.0.iter().find(|named| named.name == name);
        found.map(|named| &named.player).with_context(|| format!("no player called {name:.80} is on offer"))
    }

    /// The learned evaluator of the player called `name`.
    pub(super) fn net(&self, name: &str) -> Result<AnyEvaluator> {
        let learned =
            self.player(name)?.evaluator().filter(|found| matches!(found, AnyEvaluator::Learned(_)));
        learned.with_context(|| format!("{name} has no net"))
    }
}

/// `wanted`, with a number after it if it is taken.
fn unused(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted} ({number})"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// A short name for each player that goes by a path: `mine` for a run, `mine/best` for its checkpoint.
fn labels(specs: &[&Spec]) -> Vec<Option<String>> {
    let places = specs.iter().map(|spec| match spec.path() {
        Some(path) if spec.name.is_none() => {
            let (place, within) = run_and_checkpoint(path);
            (place, Some(within + spec.keys()))
        }
        // A run in a folder called `default` must not read as the shipped net.
        _ => (PathBuf::from(spec.to_string()), None),
    });
    let (places, endings): (Vec<_>, Vec<_>) = places.unzip();
    short_names(&places).into_iter().zip(endings).map(|(name, ending)| Some(name + &ending?)).collect()
}

fn run_and_checkpoint(path: &Path) -> (PathBuf, String) {
    let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let run = whole.ancestors().take(3).find(|folder| RunFolder::new(folder).manifest().exists());
    match (run, whole.file_stem()) {
        (Some(run), Some(stem)) if whole.is_file() => (run.to_owned(), format!("/{}", stem.display())),
        _ => (whole, String::new()),
    }
}
