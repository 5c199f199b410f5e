//! `tercet train`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::HumanCount;

use super::Output;
use crate::config::Config;
use crate::run::{self, Existing, Outcome};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A TOML file, or a shipped config: quick, default, strong, bern, deep-pink, outcome, policy
    config: PathBuf,
    /// PGN files, folders, stores or `-`, in place of the config's games
    #[arg(long, value_name = "PATH")]
    games: Vec<PathBuf>,
    /// The run folder [default: runs/ and the config's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Short for --set train.steps=N
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Short for --set train.seed=N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Override a config key, as in --set model.hidden=[64,16]
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Continue the run in the folder from its last checkpoint
    #[arg(long)]
    resume: bool,
    /// Replace the run in the folder
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let mut overrides = args.set;
    overrides.extend(args.steps.map(|steps| format!("train.steps={steps}")));
    overrides.extend(args.seed.map(|seed| format!("train.seed={seed}")));
    if !args.games.is_empty() {
        let paths =
            toml::Value::try_from(&args.games).context("--games: a config can hold only UTF-8 paths")?;
        overrides.push(format!("data.games={paths}"));
    }
    let config = Config::load(&args.config, &overrides)?;
    let out = args.out.unwrap_or_else(|| default_folder(&args.config, args.resume));
    let existing = Existing::from_flags(args.resume, args.overwrite);
    let outcome = run::train(&config, &out, existing, &notify)?;
    output.print(&outcome, || describe(&outcome))
}

/// A run's own `config.toml` stands for that run when resuming.
fn default_folder(config: &Path, resume: bool) -> PathBuf {
    match config.parent().map(crate::folder::RunFolder::new) {
        Some(run) if resume && run.config() == config && run.manifest().exists() => {
            Path::new(".").join(run.path())
        }
        _ => Path::new("runs").join(config.file_stem().unwrap_or_default()),
    }
}

/// A closed terminal must not end an overnight run, as `eprintln!` would.
pub(super) fn notify(text: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{}", text.trim_end());
}

fn describe(outcome: &Outcome) -> String {
    let accuracy =
        outcome.validation_accuracy.map(|share| format!("; validation accuracy {:.1}%", 100.0 * share));
    format!(
        "Trained on {} samples in {:.0} s ({} a second){}.\nCheckpoint: {}\nReport:     {}",
        HumanCount(outcome.samples),
        outcome.seconds,
        HumanCount(outcome.samples_per_second as u64),
        accuracy.unwrap_or_default(),
        outcome.checkpoint.display(),
        outcome.report.display(),
    )
}
