//! `tercet train`, and the flags that it shares with `tercet sweep`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};

use super::{Output, progress};
use crate::experiment::run::{self, Existing, Outcome, Trained};
use crate::support::files;
use crate::support::humanize::grouped;
use crate::support::progress::Monitor;
use crate::train::config::{Assignment, Config, Document, Loaded, Overlay, shipped_names};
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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    steps: Option<i64>,
    /// Train for this long, with the rate's schedule fitted to it
    #[arg(long, value_name = "S", conflicts_with = "steps", value_parser = above_zero)]
    seconds: Option<f64>,
    /// Short for --set train.seed=N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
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
    pub(super) fn read(mut self, command: &str) -> Result<(PathBuf, Overlay)> {
        let config = self.config.take().or_else(|| self.config_among_games()).with_context(|| {
            let names = shipped_names().join(", ");
            format!(
                "name a config file or one of {names}, as in:\n  tercet {command} default --games FILE.pgn"
            )
        })?;
        let games =
            toml::Value::try_from(&self.games).context("--games: a config can hold only UTF-8 paths")?;
        let flags = [
            (!self.games.is_empty()).then(|| Assignment::new("data.games", games, "--games")),
            self.steps.map(|steps| Assignment::new("train.steps", steps, "--steps")),
            self.seconds.map(|seconds| Assignment::new("train.seconds", seconds, "--seconds")),
            self.seed.map(|seed| Assignment::new("train.seed", seed, "--seed")),
            self.lr.map(|rate| Assignment::new("optimiser.learning_rate", rate, "--lr")),
        ];
        let mut overlay = Overlay::parse(&self.set)?;
        overlay.assignments.extend(flags.into_iter().flatten());
        Ok((config, overlay))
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
    let outcome = train(args, progress::stoppable_monitor)?;
    output.print(&outcome, || describe(&outcome.trained))
}

/// The `monitor` is asked for once there is work to stop.
pub(super) fn train(args: Args, monitor: impl FnOnce() -> Monitor) -> Result<Outcome> {
    let (config, overrides) = args.keys.read("train")?;
    let document = Document::find(&config)?;
    ensure!(
        !crate::experiment::sweep::is_sweep_file(&document),
        "{0} describes a sweep. To run it:\n  tercet sweep {0}",
        config.display()
    );
    let resumed = document.file.as_deref().and_then(RunFolder::of_config).filter(|_| args.resume);
    let resumed = resumed.map(|run| Path::new(".").join(run.path()));
    let out = match args.out.or(resumed) {
        Some(out) => out,
        None => default_folder(&config, &document, "", args.overwrite)?,
    };
    let loaded = Loaded::new(&[document.into(), overrides])?;
    let existing = Existing::from_flags(args.resume, args.overwrite);
    run::train(&loaded, None, &out, existing, &monitor())
}

/// The output without `--out`: `runs/`, the name of `config` and an `ending`.
///
/// Configs of one name in different folders share it, so what it holds may be another's. Only a shipped
/// config or a file in the current folder may `overwrite` that.
pub(super) fn default_folder(
    config: &Path,
    document: &Document,
    ending: &str,
    overwrite: bool,
) -> Result<PathBuf> {
    let name = if config.is_dir() { config.file_name() } else { config.file_stem() };
    let folder = Path::new("runs").join(format!("{}{ending}", name.unwrap_or_default().display()));
    if overwrite
        && folder.exists()
        && let Some(file) = &document.file
    {
        let is_in = |place: &Path| same_file::is_same_file(files::parent(file), place).unwrap_or(false);
        ensure!(
            is_in(Path::new(".")) || is_in(&folder),
            "--overwrite would replace {0}, which may have nothing to do with {1}. Name the folder to \
             replace, as in --out {0}",
            folder.display(),
            config.display()
        );
    }
    Ok(folder)
}

fn describe(run: &Trained) -> String {
    let accuracy =
        run.validation_accuracy.map(|share| format!("\nValidation accuracy: {:.1}%", 100.0 * share));
    format!(
        "Trained on {} samples in {:.0} s ({} a second).{}\nCheckpoint: {}\nReport:     {}",
        grouped(run.samples),
        run.seconds,
        grouped(run.samples_per_second as u64),
        accuracy.unwrap_or_default(),
        run.checkpoint.display(),
        run.report.display(),
    )
}
