//! A PLAYER with its files loaded and its keys checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::Timeout;
use super::external::Launcher;
use super::limit::Limit;
use super::spec::{Source, Spec, did_you_mean, no_such_player};
use crate::eval::AnyEvaluator;
use crate::files;
use crate::folder::checkpoint_at;
use crate::interrupt::{self, Interrupted};
use crate::net::{Network, Policy};
use crate::search::{Algorithm, Engine, Knob, Options};

const LARGEST_FILE: u64 = 4 << 30;
const DEFAULT_NODES: u64 = 5_000;
/// Nodes mean something else to each outside engine, and some ignore them.
const DEFAULT_MILLISECONDS: u64 = 100;

/// What chooses a player's moves.
#[derive(Clone)]
pub(crate) enum Kind {
    /// A policy that plays alone has no evaluator.
    BuiltIn(Option<AnyEvaluator>, Options),
    Random,
    External(Launcher),
}

/// A player that threads can share. Each one plays through a [`thinker`](Self::thinker) of its own.
#[derive(Clone)]
pub(crate) struct Player {
    pub(crate) name: String,
    /// The PLAYER and what it turned out to name.
    identity: String,
    limit: Limit,
    /// Whether `without` or an option is given.
    is_tuned: bool,
    pub(crate) kind: Kind,
}

impl Spec {
    /// Opens the player's files, or tries its engine, and refuses keys that would do nothing.
    pub(crate) fn load(&self) -> Result<Player> {
        self.load_within(Timeout::default())
    }

    /// As [`load`](Self::load), with another patience for an outside engine.
    pub(crate) fn load_within(&self, timeout: Timeout) -> Result<Player> {
        let loaded = self.load_unnamed(timeout);
        ensure!(!interrupt::requested(), Interrupted("nothing was played".into()));
        let player = loaded.with_context(|| format!("player `{self}`"))?;
        Ok(Player { name: self.name.clone().unwrap_or(player.name), ..player })
    }

    fn load_unnamed(&self, timeout: Timeout) -> Result<Player> {
        self.check_keys()?;
        let (mut name, mut identity) = (self.to_string(), self.to_string());
        let kind = match &self.source {
            Source::Random => Kind::Random,
            Source::Uci(command) => {
                let launcher = Launcher::probe(command, &self.options, timeout)?;
                name = format!("{}{}", launcher.name, self.keys());
                // A program may be allowed to run and not to be read.
                identity += &file_hash(launcher.program()).unwrap_or_default();
                Kind::External(launcher)
            }
            _ => self.load_built_in(&mut identity)?,
        };
        let is_tuned = self.without.is_some() || !self.options.is_empty();
        Ok(Player { name, identity, limit: self.limit, is_tuned, kind })
    }

    fn check_keys(&self) -> Result<()> {
        let is_external = matches!(self.source, Source::Uci(_));
        let search =
            (!is_external && self.source != Source::Random).then(|| self.algorithm.unwrap_or_default());
        let searches = is_external || search.is_some_and(|search| search != Algorithm::Policy);
        let has_options = is_external || search.is_some_and(Algorithm::uses_table);
        let (has_policy, is_full) =
            (search.is_some_and(Algorithm::uses_policy), search == Some(Algorithm::Full));
        let rules = [
            (self.algorithm.is_some(), search.is_some(), "`search`", "Tercet's own evaluators"),
            (self.limit.is_set(), searches, "a limit", "players that search"),
            (self.policy.is_some(), has_policy, "`policy`", "search=policy, topk and mcts"),
            (self.k.is_some(), search == Some(Algorithm::TopK), "`k`", "search=topk"),
            (self.without.is_some(), is_full, "`without`", "search=full"),
            (!self.options.is_empty(), has_options, "an option", "uci: players, search=full and basic"),
        ];
        for (is_given, applies, key, users) in rules {
            ensure!(applies || !is_given, "{key} does not apply to this player, only to {users}");
        }
        Ok(())
    }

    fn load_built_in(&self, identity: &mut String) -> Result<Kind> {
        let defaults = Options::default();
        let mut options = Options {
            algorithm: self.algorithm.unwrap_or_default(),
            k: self.k.unwrap_or(defaults.k),
            without: self.without.unwrap_or_default(),
            ..defaults
        };
        for (name, value) in &self.options {
            set_option(&mut options, name, value).with_context(|| format!("`option.{name}={value}`"))?;
        }
        let mut policy = self.policy.as_deref().filter(|&path| path != "default");
        let evaluator = match &self.source {
            Source::Material => Some(AnyEvaluator::Material),
            Source::Heuristic => Some(AnyEvaluator::Heuristic),
            Source::Path(path) if !path.exists() => return Err(no_such_player(path)),
            Source::Path(path) if options.algorithm == Algorithm::Policy && self.policy.is_none() => {
                policy = Some(path);
                None
            }
            Source::Path(path) => Some(AnyEvaluator::learned(Network::load(&checkpoint(path, identity)?)?)),
            _ => Some(AnyEvaluator::learned(Network::embedded()?)),
        };
        options.policy = match policy {
            Some(path) => Some(Policy::load(&checkpoint(path, identity)?)?),
            None => options.algorithm.uses_policy().then(Policy::embedded).transpose()?,
        };
        // Whatever the search refuses, such as more memory than there is, is refused before any game.
        Engine::new(AnyEvaluator::Material, options.clone())?;
        Ok(Kind::BuiltIn(evaluator, options))
    }
}

/// The checkpoint that `path` stands for. Its hash is added to `identity`.
fn checkpoint(path: &Path, identity: &mut String) -> Result<PathBuf> {
    let file = checkpoint_at(path)?;
    if file.is_file() {
        *identity += &file_hash(&file)?;
    }
    Ok(file)
}

fn file_hash(path: &Path) -> Result<String> {
    Ok(format!(" (file hash {:016x})", xxh3_64(&files::read_bounded(path, LARGEST_FILE)?)))
}

fn set_option(options: &mut Options, name: &str, value: &str) -> Result<()> {
    let knob = Knob::named(name).filter(|knob| knob.is_for_players()).with_context(|| {
        let known: Vec<_> = Knob::all().filter(|knob| knob.is_for_players()).map(Knob::name).collect();
        let hint = did_you_mean(name, known.iter().copied());
        format!("no such option{hint} (built-in players have {})", known.join(", "))
    })?;
    let notes = knob.set(options, value)?;
    ensure!(knob != Knob::SyzygyPath || options.syzygy.is_some(), "no tables: {}", notes.join("; "));
    Ok(())
}

impl Player {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn identity(&self) -> &str {
        &self.identity
    }

    /// Its own limit, which may be unset.
    pub(crate) fn limit(&self) -> Limit {
        self.limit
    }

    /// Its static evaluator. Outside engines, `random` and a policy alone have none.
    pub(crate) fn evaluator(&self) -> Option<AnyEvaluator> {
        match &self.kind {
            Kind::BuiltIn(evaluator, _) => evaluator.clone(),
            _ => None,
        }
    }

    /// Whether it is an evaluator with nothing said about how it searches.
    pub(crate) fn is_bare_evaluator(&self) -> bool {
        self.algorithm() == Some(Algorithm::Full) && !self.limit.is_set() && !self.is_tuned
    }

    /// Its search, if it is one of Tercet's own.
    pub(crate) fn algorithm(&self) -> Option<Algorithm> {
        self.options().map(|options| options.algorithm)
    }

    pub(crate) fn options(&self) -> Option<&Options> {
        match &self.kind {
            Kind::BuiltIn(_, options) => Some(options),
            _ => None,
        }
    }

    /// The same evaluator under another search.
    pub(crate) fn with_algorithm(&self, algorithm: Algorithm) -> Result<Self> {
        let mut player = self.clone();
        match &mut player.kind {
            Kind::BuiltIn(_, options) if options.algorithm == algorithm => {}
            Kind::BuiltIn(Some(_), options) => {
                (options.algorithm, options.without) = (algorithm, Default::default())
            }
            _ => bail!("{} has no evaluator for search={algorithm}", self.name),
        }
        Ok(player)
    }

    /// Gives `limit` to a player that searches and has none of its own.
    pub(crate) fn or_limit(self, limit: Limit) -> Self {
        let searches = !matches!(self.kind, Kind::Random) && self.algorithm() != Some(Algorithm::Policy);
        if searches { Self { limit: self.limit.or(limit), ..self } } else { self }
    }

    pub(crate) fn is_external(&self) -> bool {
        matches!(self.kind, Kind::External(_))
    }

    pub(crate) fn threads(&self) -> usize {
        match &self.kind {
            Kind::BuiltIn(_, options) => options.threads,
            Kind::Random => 1,
            Kind::External(launcher) => launcher.threads,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Settings;
    use crate::arena::seats::load_all;

    #[test]
    fn keys_that_would_do_nothing_are_refused() {
        for (text, expected) in [
            ("materail", "did you mean `material`?"),
            ("material,search=minmax", "did you mean `minimax`?"),
            ("random,depth=2", "a limit does not apply"),
            ("default,search=policy,nodes=9", "a limit does not apply"),
            ("random,search=minimax", "`search` does not apply"),
            ("uci:engine,search=full", "`search` does not apply"),
            ("material,k=3", "only to search=topk"),
            ("material,policy=default", "`policy` does not apply"),
            ("material,search=basic,without=singular", "only to search=full"),
            ("material,search=minimax,option.Hash=1", "an option does not apply"),
            ("material,option.Thread=2", "did you mean `Threads`?"),
            ("material,option.SyzygyPath=no-such-folder", "no-such-folder"),
            ("checkpoints/policy.safetensors", "policy"),
            ("checkpoints/default.safetensors,search=policy", "policy"),
            ("default,search=topk,policy=checkpoints/default.safetensors", "policy"),
            ("src", "holds no checkpoint"),
        ] {
            let error = text.parse().and_then(|spec: Spec| spec.load()).err().expect(text);
            assert!(error.root_cause().to_string().contains(expected), "{text}: {error:#}");
        }
    }

    #[test]
    fn a_players_own_limit_replaces_the_common_one() {
        let specs = ["material,depth=2", "material", "material", "random"].map(|text| text.parse().unwrap());
        let players = load_all(&specs, &Settings { limit: Limit::nodes(7), ..Settings::default() }).unwrap();
        let found: Vec<_> =
            players.iter().map(|player| format!("{}: {}", player.name, player.limit)).collect();
        assert_eq!(
            found,
            ["material,depth=2: depth=2", "material: nodes=7", "material (2): nodes=7", "random: none"]
        );
    }
}
