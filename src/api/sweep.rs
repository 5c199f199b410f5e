//! Training each combination of some settings, and ranking them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Serialize;

use super::config::Overrides;
use super::error::{Error, ErrorKind, OrKind};
use super::matches::{MatchOptions, Rating, ensure_within};
use super::player::Player;
use super::training::default_folder;
use crate::experiment::run::Existing;
use crate::experiment::sweep::{self, Execution, Request, SweepResult};
use crate::lab::player::MOST_CONCURRENCY;
use crate::support::progress::Monitor;
use crate::train::config::Document;

const MOST_SEEDS_OR_GAMES: u64 = 1_000_000_000;

/// Each field is the flag of that name of `tercet sweep`, and overrides what a sweep file says.
#[derive(Debug, Clone, Default)]
pub struct SweepOptions {
    /// Changes to every setting.
    pub overrides: Overrides,
    /// Each is a key and the values to try, as in `"objective.kappa=[0, 0.2]"`.
    pub vary: Vec<String>,
    /// Nets for each setting: 3 by default.
    pub seeds: Option<u64>,
    /// Games that each net plays: 200 by default.
    pub games_per_net: Option<u64>,
    /// Nodes a move: 1,000 by default.
    pub nodes: Option<u64>,
    /// Time a move, in place of nodes.
    pub movetime: Option<Duration>,
    /// Players to rate beside `material` and `heuristic`.
    pub opponents: Vec<Player>,
    /// The sweep's folder. By default it is `runs/`, the config's name and `-sweep`.
    pub out: Option<PathBuf>,
    /// What to do if the folder already holds a sweep.
    pub existing: Existing,
    /// Train only part I of N of the runs, as in `"2/8"`.
    pub shard: Option<String>,
    /// The cores to use, if not all.
    pub concurrency: Option<u64>,
}

impl SweepOptions {
    fn request(&self, document: Document) -> anyhow::Result<Request> {
        ensure_within("seeds", self.seeds, MOST_SEEDS_OR_GAMES)?;
        ensure_within("games_per_net", self.games_per_net, MOST_SEEDS_OR_GAMES)?;
        ensure!(self.nodes.is_none() || self.movetime.is_none(), "give nodes or movetime, not both");
        let limit =
            MatchOptions { nodes: self.nodes, movetime: self.movetime, ..MatchOptions::default() }.limit()?;

        let mut request = Request::new(document, self.overrides.overlay()?)?;
        request.vary_as_typed(&self.vary)?;
        for opponent in &self.opponents {
            request.add_opponent(&opponent.to_string(), opponent.0.clone());
        }
        request.seeds = self.seeds.unwrap_or(request.seeds);
        request.games_per_net = self.games_per_net.unwrap_or(request.games_per_net);
        request.limit = limit.or(request.limit);
        Ok(request)
    }

    fn execution<'a>(&self, out: &'a Path) -> anyhow::Result<Execution<'a>> {
        ensure_within("concurrency", self.concurrency, MOST_CONCURRENCY)?;
        let shard = self.shard.as_deref().map(str::parse).transpose().context("--shard")?;
        ensure!(shard.is_none() || self.existing != Existing::Overwrite, "a shard cannot overwrite a sweep");
        Ok(Execution { out, existing: self.existing, shard, cores: self.concurrency })
    }
}

/// Runs `tercet sweep` on a config or a sweep file. If the `monitor` stops it, what was done is kept.
pub fn sweep(config: impl AsRef<Path>, options: &SweepOptions, monitor: &Monitor) -> Result<Sweep, Error> {
    let config = config.as_ref();
    let document = Document::find(config).or_kind(ErrorKind::Config)?;
    let out = match &options.out {
        Some(out) => out.clone(),
        None => default_folder(config, document.file.as_deref(), "-sweep", options.existing)
            .or_kind(ErrorKind::Options)?,
    };
    let request = options.request(document).or_kind(ErrorKind::Options)?;
    let execution = options.execution(&out).or_kind(ErrorKind::Options)?;
    sweep::sweep(&request, &execution, monitor).map(Sweep).or_kind(ErrorKind::Training)
}

/// The result of a sweep. It serialises as the JSON of `tercet sweep`.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Sweep(pub(crate) SweepResult);

impl Sweep {
    /// Of the settings that gave a net, the best first. A shard that leaves the ranking to another has none.
    pub fn ratings(&self) -> Vec<Rating> {
        let SweepResult::Ranked(ranking) = &self.0 else { return Vec::new() };
        let standings = ranking.settings.iter().map(|setting| &setting.standing);
        standings
            .filter_map(|it| Some(Rating { name: it.name.clone(), elo: it.elo?, elo_error: it.elo_error? }))
            .collect()
    }
}
