//! Opening a PLAYER's files and checking its keys.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::command::{is_program, locate};
use super::external::{Launcher, Timeout};
use super::files::file_hash;
use super::function::Model;
use super::loaded::{Player, PlayerKind};
use super::scale::Scaled;
use super::spec::{BUILT_IN, PlayerId, Spec, did_you_mean};
use crate::engine::eval::AnyEvaluator;
use crate::engine::search::{Algorithm, Engine, EngineOption, Options};
use crate::net::saved::checkpoint_at;
use crate::net::{Checkpoint, Network, Policy};
use crate::support::progress::{Interrupted, Monitor};

impl Spec {
    /// Opens the player's files, or tries its engine, and refuses keys that would do nothing.
    pub(crate) fn load(&self) -> Result<Player> {
        self.load_within(Timeout::default(), &Monitor::default())
    }

    /// As [`load`](Self::load), with another timeout for an outside engine, and a way to end the wait.
    pub(crate) fn load_within(&self, timeout: Timeout, monitor: &Monitor) -> Result<Player> {
        let loaded = self.load_unnamed(timeout, monitor);
        ensure!(!monitor.is_stopped(), Interrupted("nothing was played".into()));
        let player = loaded.with_context(|| format!("player `{self}`"))?;
        Ok(Player { name: self.name.clone().unwrap_or(player.name), ..player })
    }

    fn load_unnamed(&self, timeout: Timeout, monitor: &Monitor) -> Result<Player> {
        self.check_keys()?;
        let mut player = Player {
            name: self.to_string(),
            identity: self.to_string(),
            checkpoints: Vec::new(),
            spec: self.clone(),
            limit: self.limit,
            kind: PlayerKind::Random,
            scaled: None,
            model: None,
        };
        match &self.id {
            PlayerId::Random => {}
            PlayerId::Uci(command) => {
                let launcher = Launcher::probe(command, &self.options, timeout, &|| monitor.is_stopped())?;
                player.name = format!("{}{}", launcher.name, self.keys());
                player.identity += &launcher.implied_keys;
                // A program may be allowed to run and not to be read.
                player.identity += &file_hash(launcher.program()).unwrap_or_default();
                player.kind = PlayerKind::External(launcher);
            }
            _ => player.kind = self.load_built_in(&mut player)?,
        }
        Ok(player)
    }

    fn check_keys(&self) -> Result<()> {
        let is_external = matches!(self.id, PlayerId::Uci(_));
        let search =
            (!is_external && self.id != PlayerId::Random).then(|| self.algorithm.unwrap_or_default());
        let searches = is_external || search.is_some_and(|search| search != Algorithm::Policy);
        let has_options = is_external || search.is_some_and(Algorithm::uses_table);
        let has_policy = search.is_some_and(Algorithm::uses_policy);
        let is_full = search == Some(Algorithm::Full);
        let is_function = matches!(self.id, PlayerId::Function(_));
        let is_net = matches!(self.id, PlayerId::Default | PlayerId::Path(_));
        let rules = [
            (
                self.scale.is_some(),
                searches && (is_net || is_function),
                "`scale`",
                "nets and functions that search",
            ),
            (self.output.is_some(), is_function, "`output`", "functions"),
            (self.batch.is_some(), is_function, "`batch`", "functions"),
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

    fn load_built_in(&self, player: &mut Player) -> Result<PlayerKind> {
        let defaults = Options::default();
        let mut options = Options {
            algorithm: self.algorithm.unwrap_or_default(),
            k: self.k.unwrap_or(defaults.k),
            without: self.without.unwrap_or_default(),
            // Its clock is read in this process, as the search begins and ends.
            move_overhead: Duration::ZERO,
            ..defaults
        };
        for (name, value) in &self.options {
            set_option(&mut options, name, value).with_context(|| format!("`option.{name}={value}`"))?;
        }
        let mut policy = self.policy.as_deref().filter(|&path| path != "default");
        let evaluator = match &self.id {
            PlayerId::Material => Some(AnyEvaluator::Material),
            PlayerId::Heuristic => Some(AnyEvaluator::Heuristic),
            PlayerId::Own(own) => Some(AnyEvaluator::clone(&own.0)),
            PlayerId::Function(function) => {
                let model = Arc::new(Model::new(function.clone(), self.batch));
                let scaled = Scaled::function(&model, self.output.unwrap_or_default(), self.scale)?;
                player.model = Some(model);
                Some(player.scaled.insert(scaled).evaluator.clone())
            }
            PlayerId::Path(path) if !path.exists() => return Err(no_such_player(path)),
            PlayerId::Path(path) if options.algorithm == Algorithm::Policy && self.policy.is_none() => {
                policy = Some(path);
                None
            }
            PlayerId::Path(path) => Some(load_net(path, player)?),
            _ => {
                if self.scale.is_some() {
                    player.scaled = Scaled::net(&Network::embedded_checkpoint()?, self.scale)?;
                }
                Some(AnyEvaluator::learned(Network::embedded()?))
            }
        };
        options.policy = match policy {
            Some(path) => Some(Policy::load(&checkpoint(path, player)?)?),
            None => options.algorithm.uses_policy().then(Policy::embedded).transpose()?,
        };
        // Whatever the search refuses, such as more memory than there is, is refused before any game.
        Engine::new(AnyEvaluator::Material, options.clone())?;
        Ok(PlayerKind::BuiltIn(evaluator, options))
    }
}

/// The checkpoint that `path` stands for, which `player` then counts among its files.
fn checkpoint(path: &Path, player: &mut Player) -> Result<PathBuf> {
    let file = checkpoint_at(path)?;
    if file.is_file() {
        player.identity += &file_hash(&file)?;
        player.checkpoints.push(file.clone());
    }
    Ok(file)
}

fn load_net(path: &Path, player: &mut Player) -> Result<AnyEvaluator> {
    let file = checkpoint(path, player)?;
    let net = Checkpoint::load(&file);
    // Some file systems call every file a program.
    let is_engine = is_program(path) && path.extension().is_none_or(|end| end != "safetensors");
    ensure!(net.is_ok() || !is_engine, "it is a program, not a checkpoint; {}", engine_hint(path));
    let net = net?;
    let network =
        Network::from_checkpoint(&net).with_context(|| format!("cannot load {}", file.display()))?;
    player.scaled = Scaled::net(&net, player.spec.scale)?;
    Ok(AnyEvaluator::learned(network))
}

fn set_option(options: &mut Options, name: &str, value: &str) -> Result<()> {
    let option = EngineOption::named(name).filter(|option| option.is_for_players()).with_context(|| {
        let known: Vec<_> =
            EngineOption::all().filter(|option| option.is_for_players()).map(EngineOption::name).collect();
        let hint = did_you_mean(name, known.iter().copied());
        format!("no such option{hint} (built-in players have {})", known.join(", "))
    })?;
    let notes = option.set(options, value)?;
    ensure!(
        option != EngineOption::SyzygyPath || options.syzygy.is_some(),
        "no tables: {}",
        notes.join("; ")
    );
    Ok(())
}

/// The error for a path that is not there, which may be a mistyped name.
fn no_such_player(path: &Path) -> anyhow::Error {
    let text = path.display().to_string();
    let is_word = !text.contains(std::path::is_separator) && !text.ends_with(".safetensors");
    let is_installed = locate(&text).is_some_and(|found| is_program(&found));
    let hint = match did_you_mean(&text, BUILT_IN) {
        hint if is_installed || (hint.is_empty() && is_word) => format!("; {}", engine_hint(path)),
        hint => hint,
    };
    anyhow!(
        "no such file or folder{hint} (a player is {}, a checkpoint, a run folder or uci:COMMAND)",
        BUILT_IN.join(", ")
    )
}

fn engine_hint(path: &Path) -> String {
    format!("for an engine write `uci:{}`", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_would_do_nothing_are_refused() {
        for (text, expected) in [
            ("materail", "did you mean `material`?"),
            ("material,search=minmax", "did you mean `minimax`?"),
            ("random,depth=2", "a limit does not apply"),
            ("default,search=policy,nodes=9", "a limit does not apply"),
            ("random,search=minimax", "`search` does not apply"),
            ("uci:engine,search=full", "`search` does not apply"),
            ("material,scale=2", "only to nets and functions"),
            ("default,scale=-1", "a number above 0"),
            ("default,batch=8", "only to functions"),
            ("material,k=3", "only to search=topk"),
            ("material,policy=default", "`policy` does not apply"),
            ("material,search=basic,without=singular", "only to search=full"),
            ("material,search=minimax,option.Hash=1", "an option does not apply"),
            ("material,option.Thread=2", "did you mean `Threads`?"),
            ("material,option.SyzygyPath=no-such-folder", "cannot read tables"),
            ("checkpoints/policy.safetensors", "it is a policy network"),
            ("checkpoints/default.safetensors,search=policy", "it is an evaluator"),
            ("default,search=topk,policy=checkpoints/default.safetensors", "it is an evaluator"),
            ("some-engine", "for an engine write `uci:some-engine`"),
            #[cfg(unix)]
            ("/bin/sh", "for an engine write `uci:/bin/sh`"),
            ("src", "holds no checkpoint"),
        ] {
            let error = text.parse().and_then(|spec: Spec| spec.load()).err().expect(text);
            assert!(error.root_cause().to_string().contains(expected), "{text}: {error:#}");
        }
    }

    #[test]
    fn a_built_in_player_keeps_no_time_back() {
        let player = "material".parse::<Spec>().unwrap().load().unwrap();
        assert_eq!(player.options().unwrap().move_overhead, Duration::ZERO);
    }
}
