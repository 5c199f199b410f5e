//! The PLAYER syntax: what plays, then any number of `,key=value`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::command;
use super::function::{Function, Output};
use super::limit::{self, Limit, TimeControl};
use crate::engine::eval::AnyEvaluator;
use crate::engine::search::{Algorithm, Without};
use crate::net::saved::checkpoint_at;

pub(super) const BUILT_IN: [&str; 4] = ["default", "material", "heuristic", "random"];
const KEYS: [&str; 10] =
    ["name", "search", "depth", "nodes", "movetime", "tc", "policy", "k", "without", "scale"];
const LARGEST_BATCH: u64 = 1_000_000;

/// What `--help` says about players.
pub(crate) const PLAYER_HELP: &str = "\
A PLAYER is default (the shipped net), material, heuristic, random, a
checkpoint, a run folder or uci:COMMAND, then any of these, each after a comma:
  name=TEXT            what results call it
  search=NAME          full (the default), basic, alphabeta, minimax, policy,
                       topk or mcts
  depth=, nodes=, movetime=, tc=
                       its own limit, in place of the command's
  policy=CHECKPOINT    the policy net of policy, topk and mcts
  k=N                  the moves that topk keeps
  without=GROUP+GROUP  parts of the full search to leave out
  scale=X              what a net's scores are multiplied by in the search
  option.NAME=VALUE    a UCI option; built-in players have Threads, Hash and
                       SyzygyPath
For example: material,search=minimax,depth=2
             \"uci:stockfish,option.Use NNUE=false,nodes=1000\"";

/// What plays.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum PlayerId {
    Default,
    Material,
    Heuristic,
    Random,
    /// A checkpoint or a run folder.
    Path(PathBuf),
    /// A command line.
    Uci(String),
    Own(OwnEvaluator),
    Function(Function),
}

/// An evaluator that the program has handed in. Only its clones equal it.
#[derive(Clone)]
pub(super) struct OwnEvaluator(pub(super) Arc<AnyEvaluator>);

impl PartialEq for OwnEvaluator {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for OwnEvaluator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OwnEvaluator")
    }
}

/// A PLAYER as the user wrote it. Its files are opened by [`load`](Self::load).
#[derive(Debug, Clone)]
pub(crate) struct Spec {
    text: String,
    /// Where in `text` the keys begin.
    keys_at: usize,
    /// In lower case.
    keys_given: Vec<String>,
    pub(super) id: PlayerId,
    pub(crate) name: Option<String>,
    /// Whether a tournament leaves the name of a run's one net without its step.
    pub(crate) has_exact_name: bool,
    pub(super) algorithm: Option<Algorithm>,
    pub(super) limit: Limit,
    pub(super) policy: Option<PathBuf>,
    pub(super) k: Option<usize>,
    pub(super) without: Option<Without>,
    pub(super) lacks_timing: bool,
    pub(super) scale: Option<f64>,
    pub(super) output: Option<Output>,
    pub(super) batch: Option<usize>,
    /// The `option.NAME` keys, in order.
    pub(super) options: Vec<(String, String)>,
}

impl FromStr for Spec {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let keys_at = end_of_id(text);
        let id = match &text[..keys_at] {
            "" => bail!("a player is {}, a checkpoint, a run folder or uci:COMMAND", BUILT_IN.join(", ")),
            "default" => PlayerId::Default,
            "material" => PlayerId::Material,
            "heuristic" => PlayerId::Heuristic,
            "random" => PlayerId::Random,
            other => {
                other.strip_prefix("uci:").map_or(PlayerId::Path(other.into()), |c| PlayerId::Uci(c.into()))
            }
        };
        Self::with_keys(id, text, keys_at)
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Spec {
    fn of(id: PlayerId) -> Self {
        Self {
            text: String::new(),
            keys_at: 0,
            keys_given: Vec::new(),
            id,
            name: None,
            has_exact_name: false,
            algorithm: None,
            limit: Limit::default(),
            policy: None,
            k: None,
            without: None,
            lacks_timing: false,
            scale: None,
            output: None,
            batch: None,
            options: Vec::new(),
        }
    }

    fn with_keys(id: PlayerId, text: &str, keys_at: usize) -> Result<Self> {
        let mut spec = Self { text: text.into(), keys_at, ..Self::of(id) };
        let mut rest = &text[keys_at..];
        let mut seen = Vec::new();
        while let Some(field) = rest.strip_prefix(',') {
            let (key, after) = key_of(field).with_context(|| format!("expected key=value at `{rest}`"))?;
            let (value, next) = after.split_at(end_of_value(after, key == "policy"));
            ensure!(!seen.contains(&key.to_lowercase()), "`{key}` is given twice");
            seen.push(key.to_lowercase());
            spec.set(key, value).with_context(|| format!("`{key}={value}`"))?;
            rest = next;
        }
        ensure!(
            spec.limit.tc.is_none() || spec.limit.movetime.is_none(),
            "give `tc` or `movetime`, not both"
        );
        ensure!(
            spec.limit.is_set() || !seen.contains(&"tc".into()),
            "with no clock it needs `depth`, `nodes` or `movetime`"
        );
        Ok(Self { keys_given: seen, ..spec })
    }

    /// The player that has this evaluator. Its `text` is a name, and then any keys.
    pub(crate) fn of_evaluator(text: &str, evaluator: AnyEvaluator) -> Result<Self> {
        Self::of_program(text, PlayerId::Own(OwnEvaluator(Arc::new(evaluator))))
    }

    /// Likewise for a function.
    pub(crate) fn of_function(text: &str, function: Function) -> Result<Self> {
        Self::of_program(text, PlayerId::Function(function))
    }

    fn of_program(text: &str, id: PlayerId) -> Result<Self> {
        let keys_at = text.find(',').unwrap_or(text.len());
        ensure!(!text[..keys_at].trim().is_empty(), "it needs a name");
        Self::with_keys(id, text, keys_at)
    }

    /// Sets a key that its text lacks. The text, and so its name in results, stays as it is.
    pub(crate) fn or_key(mut self, key: &str, value: &str) -> Result<Self> {
        if !self.keys_given.iter().any(|given| given == key) {
            self.set(key, value).with_context(|| format!("`{key}={value}`"))?;
        }
        Ok(self)
    }

    /// The player of a checkpoint or run folder, whatever characters its path holds.
    pub(crate) fn checkpoint(path: &Path) -> Self {
        let text = path.display().to_string();
        Self { keys_at: text.len(), text, ..Self::of(PlayerId::Path(path.into())) }
    }

    /// The checkpoint or run folder that plays, if one does.
    pub(crate) fn path(&self) -> Option<&Path> {
        if let PlayerId::Path(path) = &self.id { Some(path) } else { None }
    }

    /// All that it says which may be the path of a file that it needs.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let words = match &self.id {
            PlayerId::Uci(command) => {
                command::split(command).into_iter().flatten().chain([command.clone()]).collect()
            }
            _ => Vec::new(),
        };
        let values = words.iter().filter_map(|word| Some(word.split_once('=')?.1));
        let texts = words.iter().chain(self.options.iter().map(|(_, value)| value)).map(String::as_str);
        texts
            .chain(values)
            .map(Path::new)
            .chain(self.path())
            .chain(self.policy.as_deref())
            .map(Path::to_owned)
            .collect()
    }

    /// The files that it needs, which no output may replace.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        self.paths().iter().filter_map(|path| checkpoint_at(path).ok()).collect()
    }

    /// The same keys for another checkpoint, under another name.
    pub(crate) fn for_checkpoint(&self, path: PathBuf, name: String) -> Self {
        Self { id: PlayerId::Path(path), name: Some(name), ..self.clone() }
    }

    /// The keys as they were written, each with its comma.
    pub(crate) fn keys(&self) -> &str {
        &self.text[self.keys_at..]
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        ensure!(!value.contains(char::is_control), "the value has a control character");
        if let Some(option) = key.strip_prefix("option.") {
            self.options.push((option.trim().into(), value.into()));
            return Ok(());
        }
        ensure!(!value.trim().is_empty(), "the value is missing");
        match key {
            "name" => self.name = Some(value.trim().into()),
            "search" => self.algorithm = Some(parse_algorithm(value)?),
            "depth" => self.limit.depth = Some(limit::parse_depth(value)?),
            "nodes" => self.limit.nodes = Some(limit::parse_count(value)?),
            "movetime" => self.limit.movetime = Some(limit::parse_movetime(value)?),
            "tc" => self.limit.tc = TimeControl::parse(value)?,
            "policy" => self.policy = Some(value.into()),
            "k" => self.k = Some(limit::parse_up_to(value, 256)? as usize),
            "scale" => self.scale = Some(parse_scale(value)?),
            "output" => self.output = Some(value.trim().parse()?),
            "batch" => self.batch = Some(limit::parse_up_to(value, LARGEST_BATCH)? as usize),
            "without" => {
                self.without = Some(value.parse()?);
                self.lacks_timing = value.to_lowercase().contains("timing");
            }
            _ => {
                let options = ["option.Threads", "option.Hash", "option.SyzygyPath"];
                let hint = did_you_mean(key, KEYS.into_iter().chain(options));
                bail!("no such key{hint} (the keys are {} and option.NAME)", KEYS.join(", "))
            }
        }
        Ok(())
    }
}

fn parse_scale(text: &str) -> Result<f64> {
    let scale = text.trim().parse::<f64>().ok();
    scale.filter(|scale| scale.is_finite() && *scale > 0.0).context("expected a number above 0")
}

fn parse_algorithm(name: &str) -> Result<Algorithm> {
    let hint = || did_you_mean(name, Algorithm::ALL.map(Algorithm::name));
    name.parse().map_err(|error| anyhow!("{error}{}", hint()))
}

/// Splits `key=...`, if that is how `field` begins.
fn key_of(field: &str) -> Option<(&str, &str)> {
    let (key, after) = field.trim_start().split_once('=')?;
    let is_word = key.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    let is_option = key.starts_with("option.") && !key.contains(|c: char| c == ',' || c.is_control());
    (!key.is_empty() && (is_word || is_option)).then_some((key, after))
}

/// Where a value may end: at each comma that a key follows, and at the end.
fn ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let commas = text.match_indices(',').map(|(at, _)| at);
    commas.filter(|at| key_of(&text[at + 1..]).is_some()).chain([text.len()])
}

/// A value ends at the next key, unless it is a path that exists with that key as a part of it.
fn end_of_value(text: &str, is_path: bool) -> usize {
    let existing = ends(text).rev().find(|&end| is_path && Path::new(&text[..end]).exists());
    existing.or(ends(text).next()).unwrap_or(text.len())
}

fn end_of_id(text: &str) -> usize {
    if let Some(command) = text.strip_prefix("uci:") {
        let existing =
            ends(command).rev().find(|&end| command::program_at(Path::new(&command[..end])).is_some());
        let outside_quotes = ends(command).find(|&end| command::split(&command[..end]).is_some());
        return "uci:".len() + existing.or(outside_quotes).unwrap_or(command.len());
    }
    let first = text.split(',').next().unwrap_or_default();
    let end = end_of_value(text, true);
    // What follows a player that is whole without it is a mistyped key, not a part of a path.
    let is_whole = BUILT_IN.contains(&first) || Path::new(first).exists();
    if is_whole && !Path::new(&text[..end]).exists() { first.len() } else { end }
}

/// `; did you mean ...?` with the nearest name, or nothing if none is near.
pub(crate) fn did_you_mean<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let similarity = |name: &str| {
        let bare = name.strip_prefix("option.").filter(|_| !word.contains('.')).unwrap_or(name);
        strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &bare.to_lowercase())
    };
    let nearest = names.into_iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    nearest
        .filter(|name| similarity(name) >= 0.5)
        .map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read() {
        let spec: Spec = "material,search=minimax, depth=2,name=Doe, J".parse().unwrap();
        assert_eq!((spec.id, spec.algorithm), (PlayerId::Material, Some(Algorithm::Minimax)));
        assert_eq!((spec.limit.depth, spec.name.as_deref()), (Some(2), Some("Doe, J")));
    }

    #[test]
    fn commands_and_paths_keep_their_commas_and_spaces() {
        let spec: Spec = "uci:my engine -x 'a,b=c' 1,2,option.Use NNUE=false,tc=1+0.1".parse().unwrap();
        assert_eq!(spec.id, PlayerId::Uci("my engine -x 'a,b=c' 1,2".into()));
        assert_eq!(spec.options, [("Use NNUE".into(), "false".into())]);

        let folder = tempfile::tempdir().unwrap();
        let run = folder.path().join("my runs, old/kappa=1,k=2");
        std::fs::create_dir_all(&run).unwrap();
        let spec: Spec = format!("{0},policy={0},k=3", run.display()).parse().unwrap();
        assert_eq!((spec.id, spec.policy, spec.k), (PlayerId::Path(run.clone()), Some(run), Some(3)));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("", "a player is"),
            ("material,dpeth=2", "did you mean `depth`?"),
            ("default,threads=2", "did you mean `option.Threads`?"),
            ("material,depth", "expected key=value at `,depth`"),
            ("material,depth=0", "from 1 to 100"),
            ("material,nodes=", "missing"),
            ("material,depth=1,depth=2", "given twice"),
            ("material,tc=1,movetime=5", "not both"),
            ("material,tc=inf", "needs `depth`, `nodes` or `movetime`"),
            ("uci:x,option.Hash=1\nquit", "control character"),
        ] {
            let message = format!("{:#}", text.parse::<Spec>().unwrap_err());
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
