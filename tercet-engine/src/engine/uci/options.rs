//! The UCI options.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use shakmaty::CastlingMode;

use super::output::{info_string, send};
use super::parse::first_word;
use crate::engine::eval::AnyEvaluator;
use crate::engine::search::{Algorithm, Engine, EngineOption, Options};
use crate::net::saved::checkpoint_at;
use crate::net::{Network, Policy};

const EVALUATORS: [&str; 3] = ["learned", "material", "heuristic"];
/// How UCI writes an empty string.
const EMPTY: &str = "<empty>";

/// A net that the user named, or why it did not load. The failure is kept, so that the engine
/// refuses to play rather than play with a net that was not asked for.
type NetOption<T> = Option<Result<Arc<T>, String>>;

/// The options' current values.
#[derive(Default)]
pub(super) struct UciOptions {
    pub(super) search: Options,
    pub(super) show_wdl: bool,
    pub(super) ponder: bool,
    pub(super) chess960: bool,
    /// An index into [`EVALUATORS`].
    evaluator: usize,
    network: NetOption<Network>,
    policy: NetOption<Policy>,
    /// Whether an engine made before now is out of date.
    pub(super) changed: bool,
}

impl UciOptions {
    /// Lists the options for the host.
    pub(super) fn declare() {
        let declare = |name: &str, rest: String| send(format_args!("option name {name} type {rest}"));
        let combo = |name, values: &[&str]| {
            declare(name, format!("combo default {} var {}", values[0], values.join(" var ")))
        };
        for option in EngineOption::all() {
            let spin = option.spin().map(|(default, range)| {
                format!("spin default {default} min {} max {}", range.start(), range.end())
            });
            declare(option.name(), spin.unwrap_or_else(|| format!("string default {EMPTY}")));
        }
        combo("Evaluator", &EVALUATORS);
        combo("Search", &Algorithm::ALL.map(Algorithm::name));
        for name in ["Ponder", "UCI_ShowWDL", "UCI_Chess960"] {
            declare(name, "check default false".into());
        }
        for name in ["EvalFile", "PolicyFile"] {
            declare(name, format!("string default {EMPTY}"));
        }
    }

    /// Handles what follows `setoption`.
    pub(super) fn set(&mut self, text: &str) -> Result<()> {
        let (name, value) = split(text).context("expected `setoption name NAME value VALUE`")?;
        self.assign(&name.to_ascii_lowercase(), value).with_context(|| format!("option {name}"))
    }

    fn assign(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "ponder" => self.ponder = parse_check(value)?,
            "uci_chess960" => self.chess960 = parse_check(value)?,
            "uci_showwdl" => self.show_wdl = parse_check(value)?,
            "search" => (self.search.algorithm, self.changed) = (value.parse()?, true),
            "evaluator" => {
                let found = EVALUATORS.iter().position(|known| known.eq_ignore_ascii_case(value));
                self.evaluator =
                    found.with_context(|| format!("`{value}` is not one of {}", EVALUATORS.join(", ")))?;
                self.changed = true;
            }
            "evalfile" => {
                self.changed = true;
                load_net(&mut self.network, value, Network::load)?;
            }
            "policyfile" => {
                self.changed = true;
                load_net(&mut self.policy, value, Policy::load)?;
            }
            _ => {
                let option = EngineOption::named(name).context("there is no such option")?;
                option.set(&mut self.search, value)?.iter().for_each(info_string);
                self.changed |= option.needs_new_engine();
            }
        }
        Ok(())
    }

    pub(super) fn castling(&self) -> CastlingMode {
        CastlingMode::from_chess960(self.chess960)
    }

    pub(super) fn evaluator(&self) -> Result<AnyEvaluator> {
        Ok(match EVALUATORS[self.evaluator] {
            "material" => AnyEvaluator::Material,
            "heuristic" => AnyEvaluator::Heuristic,
            _ => {
                AnyEvaluator::learned(loaded(&self.network, "EvalFile")?.map_or_else(Network::embedded, Ok)?)
            }
        })
    }

    /// A new engine with these settings.
    pub(super) fn engine(&self) -> Result<Engine> {
        let evaluator = self.evaluator()?;
        let mut options = self.search.clone();
        if options.algorithm.uses_policy() {
            options.policy = loaded(&self.policy, "PolicyFile")?;
        }
        if !options.algorithm.uses_table() && (options.threads > 1 || options.syzygy.is_some()) {
            info_string(format_args!(
                "the {} search uses one thread and no endgame tables",
                options.algorithm
            ));
        }
        Engine::new(evaluator, options)
    }
}

/// An option's name, and its value with the spaces inside it intact.
fn split(text: &str) -> Option<(String, &str)> {
    let ("name", mut rest) = first_word(text) else { return None };
    let mut name = Vec::new();
    loop {
        match first_word(rest) {
            ("value" | "", value) => return Some((name.join(" "), if value == EMPTY { "" } else { value })),
            (word, after) => {
                name.push(word);
                rest = after;
            }
        }
    }
}

fn parse_check(value: &str) -> Result<bool> {
    value.to_ascii_lowercase().parse().map_err(|_| anyhow!("`{value}` is neither true nor false"))
}

/// Loads the net at `path`. An empty path chooses the embedded one.
fn load_net<T>(chosen: &mut NetOption<T>, path: &str, load: fn(&Path) -> Result<Arc<T>>) -> Result<()> {
    let load = || load(&checkpoint_at(Path::new(path))?);
    *chosen = (!path.is_empty()).then(|| load().map_err(|error| format!("{error:#}")));
    chosen.clone().transpose().map(drop).map_err(anyhow::Error::msg)
}

fn loaded<T>(chosen: &NetOption<T>, option: &str) -> Result<Option<Arc<T>>> {
    chosen.clone().transpose().map_err(|error| anyhow!("no search until {option} is set again: {error}"))
}
