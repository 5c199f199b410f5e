//! `tercet train`, and the flags that it shares with `tercet sweep`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};

use super::{Output, progress};
use crate::api::{self, Overrides, TrainOptions};
use crate::experiment::run::Existing;
use crate::train::config::{Config, shipped_names};
use crate::train::run_folder::RunFolder;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    keys: ConfigFlags,
    /// The run folder [default: runs/ and the config's name]
    #[arg(short, long, value_name = "DIR", value_parser = super::output::folder())]
    out: Option<PathBuf>,
    /// Continue the run in the folder from its last checkpoint
    #[arg(long)]
    resume: bool,
    /// Replace the run in the folder
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    #[command(flatten)]
    _others: KeysAsFlags,
}

/// A config, and the flags that override its keys.
#[derive(clap::Args)]
pub(super) struct ConfigFlags {
    #[arg(help = format!("A TOML file, a run folder, or a shipped config: {}", shipped_names().join(", ")))]
    config: Option<PathBuf>,
    /// PGN files, folders, stores or `-`, in place of the config's games
    #[arg(long, value_name = "PATH", num_args = 1..)]
    games: Vec<PathBuf>,
    /// Short for --set train.steps=N
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Train for this long, with the rate's schedule fitted to it
    #[arg(long, value_name = "S", conflicts_with = "steps", value_parser = above_zero)]
    seconds: Option<f64>,
    /// Short for --set train.seed=N
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Short for --set optimiser.learning_rate=RATE
    #[arg(long, value_name = "RATE", value_parser = above_zero)]
    lr: Option<f64>,
    /// Override a config key, as in --set model.hidden=[64,16]
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

fn above_zero(text: &str) -> Result<f64> {
    text.trim().parse().ok().filter(|&number| number > 0.0).context("expected a number above 0")
}

impl ConfigFlags {
    /// CONFIG, and the keys that the flags of `command` set.
    pub(super) fn read(mut self, command: &str) -> Result<(PathBuf, Overrides)> {
        let config = self.config.take().or_else(|| self.config_among_games()).with_context(|| {
            let names = shipped_names().join(", ");
            format!(
                "name a config file or one of {names}, as in:\n  tercet {command} default --games FILE.pgn"
            )
        })?;
        let overrides = Overrides {
            keys: self.set.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
            games: self.games,
            steps: self.steps,
            seconds: self.seconds,
            seed: self.seed,
            learning_rate: self.lr,
        };
        Ok((config, overrides))
    }

    /// `--games` takes every path after it, so it also gets the CONFIG of `--games a.pgn quick`.
    fn config_among_games(&mut self) -> Option<PathBuf> {
        let is_config = |path: &PathBuf| {
            shipped_names().iter().any(|name| path == Path::new(name))
                || path.extension().is_some_and(|end| end == "toml")
                || RunFolder::new(path).manifest().exists()
        };
        let last = self.games.len().checked_sub(1).filter(|&last| last > 0)?;
        Some(self.games.remove(self.games.iter().rposition(is_config).unwrap_or(last)))
    }
}

/// People try `--kappa 1`. Each key that is not a flag is a hidden one, which says what to write.
pub(super) struct KeysAsFlags;

impl clap::Args for KeysAsFlags {
    fn augment_args(mut command: Command) -> Command {
        for (key, _) in Config::default().values() {
            let flag = key.rsplit('.').next().unwrap_or_default().replace('_', "-");
            if command.get_arguments().all(|other| other.get_long() != Some(&flag)) {
                // Without its `string` feature clap takes only static names.
                let (id, flag): (&str, &str) = (key.leak(), flag.leak());
                let arg = Arg::new(id).long(flag).hide(true).num_args(0..=1).default_missing_value("true");
                command = command.arg(arg.allow_negative_numbers(true));
            }
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for KeysAsFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Some(key) = matches.ids().map(clap::Id::as_str).find(|id| id.contains('.')) else {
            return Ok(Self);
        };
        let value = matches.get_one::<String>(key).map_or("", String::as_str);
        let advice = format!("that is a config key; write --set {key}={value}");
        Err(clap::Error::raw(ErrorKind::UnknownArgument, advice))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(drop)
    }
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let (name, overrides) = args.keys.read("train")?;
    let config = api::Config::load_with(name, &overrides)?;
    let options = TrainOptions { out: args.out, existing: Existing::from_flags(args.resume, args.overwrite) };
    let training = api::train(&config, &options, &progress::stoppable_monitor())?;
    output.print(&training, || training.to_string())
}
