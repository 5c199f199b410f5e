//! A PLAYER with its files loaded and its keys checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use super::external::Launcher;
use super::files::file_hash;
use super::function::Model;
use super::limit::Limit;
use super::probes::brief;
use super::scale::Scaled;
use super::spec::{PlayerId, Spec};
use crate::engine::eval::AnyEvaluator;
use crate::engine::search::{Algorithm, EngineOption, Options};
use crate::net::{Checkpoint, Network, Provenance};

const DEFAULT_NODES: u64 = 5_000;
/// Nodes mean something else to each outside engine, and some ignore them.
const DEFAULT_MILLISECONDS: u64 = 100;

/// What chooses a player's moves.
#[derive(Clone)]
pub(super) enum PlayerKind {
    /// A policy that plays alone has no evaluator.
    BuiltIn(Option<AnyEvaluator>, Options),
    Random,
    External(Launcher),
}

/// A player that threads can share. Each one plays through a [`engine`](Self::engine) of its own.
#[derive(Clone)]
pub(crate) struct Player {
    pub(super) name: String,
    /// The PLAYER and what it turned out to name.
    pub(super) identity: String,
    /// The net and the policy of a built-in player, where they are files.
    pub(super) checkpoints: Vec<PathBuf>,
    pub(super) spec: Spec,
    pub(super) limit: Limit,
    pub(super) kind: PlayerKind,
    /// What it searches with, if that is its evaluator on another scale.
    pub(super) scaled: Option<Scaled>,
    /// If it is a function.
    pub(super) model: Option<Arc<Model>>,
}

impl Player {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn identity(&self) -> &str {
        &self.identity
    }

    pub(crate) fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// The files that it plays by, its net first.
    pub(crate) fn files(&self) -> Vec<&Path> {
        match &self.kind {
            PlayerKind::External(launcher) => launcher.files.iter().map(|file| file.path.as_path()).collect(),
            _ => self.checkpoints.iter().map(PathBuf::as_path).collect(),
        }
    }

    /// A hash of each thing that it plays by and that [`identity`](Self::identity) leaves out.
    pub(crate) fn fingerprints(&self) -> Result<BTreeMap<String, String>> {
        let mut found = BTreeMap::new();
        if let PlayerKind::External(launcher) = &self.kind {
            let readable = launcher.files.iter().filter_map(|file| Some((file, file_hash(&file.path).ok()?)));
            found
                .extend(readable.map(|(file, hash)| (format!("the file {}", file.name), hash.trim().into())));
        } else if self.is_shipped() {
            let made = Network::embedded_checkpoint()?.metadata.training;
            let hash = xxh3_64(made.config.to_string().as_bytes());
            found.insert("the shipped net".into(), format!("step {} of config {hash:016x}", made.step));
        }
        if let Some(Scaled { hash: Some(hash), .. }) = self.scaled {
            found.insert("the function".into(), format!("hash {hash:016x}"));
        }
        Ok(found)
    }

    /// The factor on a net's scores, in a few digits, unless it plays as it is stored.
    pub(crate) fn rescaling(&self) -> Option<String> {
        self.scale().filter(|&scale| scale != 1.0 && !self.is_function()).map(brief)
    }

    /// What made each net that it plays by.
    pub(crate) fn provenance(&self) -> Result<Vec<Provenance>> {
        let files = self.files().into_iter().filter(|path| Checkpoint::is_at(path).unwrap_or(false));
        let shipped = self.is_shipped().then(Network::embedded_checkpoint);
        // An outside engine's safetensors may be another program's.
        let nets =
            files.map(Checkpoint::load).filter(|net| net.is_ok() || !self.is_external()).chain(shipped);
        nets.map(|net| Ok(net?.metadata.training)).collect()
    }

    pub(crate) fn is_shipped(&self) -> bool {
        self.spec.id == PlayerId::Default
    }

    /// What its values are multiplied by in the search, unless they are centipawns as they are.
    pub(crate) fn scale(&self) -> Option<f64> {
        self.scaled.as_ref().map(|scaled| scaled.scale)
    }

    pub(crate) fn is_function(&self) -> bool {
        self.model.is_some()
    }

    pub(super) fn batch(&self) -> Option<usize> {
        self.model.as_ref()?.batch
    }

    /// Fails once its function has, after which its values mean nothing.
    pub(crate) fn ensure_sound(&self) -> Result<()> {
        self.model.as_deref().map_or(Ok(()), Model::ensure_sound)
    }

    /// Of a key that does nothing under its limit, and of doubts about its scale.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let name = &self.name;
        let mut warnings = Vec::new();
        if self.spec.lacks_timing && self.limit.tc.is_none() {
            warnings.push(format!("`without=timing` does nothing for {name}, which plays without a clock"));
        }
        if let Some(Scaled { doubt: Some(doubt), .. }) = &self.scaled {
            warnings.push(format!("{name} {doubt}"));
        }
        warnings
    }

    /// Refuses an outside engine that knows only standard chess.
    pub(crate) fn ensure_chess960(&self) -> Result<()> {
        if let PlayerKind::External(launcher) = &self.kind { launcher.ensure_chess960() } else { Ok(()) }
    }

    /// Whether it may score its moves. An outside engine need not.
    pub(crate) fn gives_scores(&self) -> bool {
        !matches!(self.kind, PlayerKind::Random | PlayerKind::BuiltIn(None, _))
    }

    /// Its own limit, which may be unset.
    pub(crate) fn limit(&self) -> Limit {
        self.limit
    }

    /// Its static evaluator, which gives a net's scores as they are stored. Outside engines, `random` and a
    /// policy alone have none.
    pub(crate) fn evaluator(&self) -> Option<AnyEvaluator> {
        match &self.kind {
            PlayerKind::BuiltIn(evaluator, _) => evaluator.clone(),
            _ => None,
        }
    }

    /// Whether it is an evaluator with nothing said about how it searches.
    pub(crate) fn is_bare_evaluator(&self) -> bool {
        let is_rescaled = self.spec.scale.is_some() && !self.is_function();
        let is_tuned = is_rescaled || self.spec.without.is_some() || !self.spec.options.is_empty();
        self.algorithm() == Some(Algorithm::Full) && !self.limit.is_set() && !is_tuned
    }

    /// Its search, if it is one of Tercet's own.
    pub(crate) fn algorithm(&self) -> Option<Algorithm> {
        self.options().map(|options| options.algorithm)
    }

    pub(crate) fn options(&self) -> Option<&Options> {
        match &self.kind {
            PlayerKind::BuiltIn(_, options) => Some(options),
            _ => None,
        }
    }

    /// The same evaluator under another search.
    pub(crate) fn with_algorithm(&self, algorithm: Algorithm) -> Result<Self> {
        let mut player = self.clone();
        match &mut player.kind {
            PlayerKind::BuiltIn(_, options) if options.algorithm == algorithm => {}
            PlayerKind::BuiltIn(Some(_), options) => {
                (options.algorithm, options.without) = (algorithm, Default::default())
            }
            _ => bail!("{} has no evaluator for search={algorithm}", self.name),
        }
        Ok(player)
    }

    /// Gives `limit` to a player that searches and has none of its own.
    pub(crate) fn or_limit(self, limit: Limit) -> Self {
        let searches = !self.is_random() && self.algorithm() != Some(Algorithm::Policy);
        if searches { Self { limit: self.limit.or(limit), ..self } } else { self }
    }

    /// Makes its limit of nodes a soft one.
    pub(crate) fn with_soft_nodes(self) -> Self {
        Self { limit: Limit { is_soft: self.limit.nodes.is_some(), ..self.limit }, ..self }
    }

    /// Gives a built-in player whose `Hash` is not set a table no larger than its limit can use. A
    /// table is wiped for each game, which can take longer than a few shallow searches.
    pub(crate) fn with_small_hash(mut self) -> Self {
        /// Roughly what a few moves' searches of so many nodes each write.
        const NODES_PER_MB: u64 = 5_000;
        let is_given =
            self.spec.options.iter().any(|(name, _)| EngineOption::named(name) == Some(EngineOption::Hash));
        let nodes = self.nodes_a_move();
        if let PlayerKind::BuiltIn(_, options) = &mut self.kind
            && let Some(nodes) = nodes.filter(|_| !is_given)
        {
            options.hash_mb = nodes.div_ceil(NODES_PER_MB).min(options.hash_mb as u64) as usize;
        }
        self
    }

    /// The same, but only if a whole game's searches fit in the smallest table. Hundreds of such games can
    /// then be played at once.
    pub(crate) fn with_small_hash_if_shallow(self) -> Self {
        const SHALLOW_NODES: u64 = 1_000;
        if self.nodes_a_move().is_some_and(|nodes| nodes < SHALLOW_NODES) {
            self.with_small_hash()
        } else {
            self
        }
    }

    /// Roughly, if its limit says.
    fn nodes_a_move(&self) -> Option<u64> {
        let at_depth = self.limit.depth.map(|depth| 50 << depth.min(20));
        self.limit.nodes.into_iter().chain(at_depth).min()
    }

    pub(crate) fn is_random(&self) -> bool {
        matches!(self.kind, PlayerKind::Random)
    }

    pub(crate) fn is_external(&self) -> bool {
        matches!(self.kind, PlayerKind::External(_))
    }

    pub(crate) fn threads(&self) -> usize {
        match &self.kind {
            PlayerKind::BuiltIn(_, options) => options.threads,
            PlayerKind::Random => 1,
            PlayerKind::External(launcher) => launcher.threads,
        }
    }
}

/// The limit for these players when the user gives none.
pub(crate) fn default_limit(players: &[Player]) -> Limit {
    match players.iter().any(Player::is_external) {
        true => Limit::movetime(DEFAULT_MILLISECONDS),
        false => Limit::nodes(DEFAULT_NODES),
    }
}

/// How many players of this many threads the machine can run at once.
pub(crate) fn default_concurrency(threads: usize) -> u64 {
    (std::thread::available_parallelism().map_or(1, usize::from) / threads).max(1) as u64
}
