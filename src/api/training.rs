//! Training a net.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Serialize;

use super::config::Config;
use super::error::{Error, ErrorKind, OrKind};
use crate::experiment::run::{self, Existing};
use crate::support::files;
use crate::support::humanize::grouped;
use crate::support::progress::Monitor;
use crate::train::run_folder::{RunFolder, path_hash};

/// Where a run is kept.
#[derive(Debug, Clone, Default)]
pub struct TrainOptions {
    /// The run folder. By default it is `runs/` and the config's name.
    pub out: Option<PathBuf>,
    /// What to do if the folder already holds a run.
    pub existing: Existing,
}

/// Trains a net, as `tercet train` does. If the `monitor` stops it, it saves a checkpoint to resume from.
///
/// ```
/// use tercet::{Config, Monitor, Net, Overrides, TrainOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path().join("run");
/// let config = Config::load_with("quick", &Overrides { steps: Some(2), ..Overrides::default() })?;
/// let options = TrainOptions { out: Some(out), ..TrainOptions::default() };
/// let training = tercet::train(&config, &options, &Monitor::default())?;
/// assert_eq!(training.steps(), 2);
/// let net = Net::load(training.checkpoint())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn train(config: &Config, options: &TrainOptions, monitor: &Monitor) -> Result<Training, Error> {
    let out = options.folder(config).or_kind(ErrorKind::Options)?;
    run::train(&config.loaded, None, &out, options.existing, monitor)
        .map(Training)
        .or_kind(ErrorKind::Training)
}

impl TrainOptions {
    fn folder(&self, config: &Config) -> anyhow::Result<PathBuf> {
        let own_run = config.file.as_deref().and_then(RunFolder::of_config);
        match (&self.out, own_run) {
            (Some(out), _) => Ok(out.clone()),
            (None, Some(run)) if self.existing == Existing::Resume => Ok(Path::new(".").join(run.path())),
            (None, _) => default_folder(&config.name, config.file.as_deref(), "", self.existing),
        }
    }
}

/// The output without `--out`: `runs/`, the name of `config` and an `ending`. `file` is the config's, if it has one.
///
/// Configs of one name in different folders share it, so what it holds may be another's. Only a shipped
/// config, a file in the current folder, or the file that made it may overwrite that.
pub(super) fn default_folder(
    config: &Path,
    file: Option<&Path>,
    ending: &str,
    existing: Existing,
) -> anyhow::Result<PathBuf> {
    let name = if config.is_dir() { config.file_name() } else { config.file_stem() };
    let folder = Path::new("runs").join(format!("{}{ending}", name.unwrap_or_default().display()));
    if existing == Existing::Overwrite
        && folder.exists()
        && let Some(file) = file
    {
        let is_in = |place: &Path| same_file::is_same_file(files::parent(file), place).unwrap_or(false);
        ensure!(
            is_in(Path::new(".")) || is_in(&folder) || was_started_from(&folder, file),
            "--overwrite would replace {0}, which may have nothing to do with {1}. Name the folder to \
             replace, as in --out {0}",
            folder.display(),
            config.display()
        );
    }
    Ok(folder)
}

/// Whether the run in a folder, or a run of the sweep there, was started from this config file.
fn was_started_from(folder: &Path, file: &Path) -> bool {
    let inside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let runs = inside.chain([folder.to_owned()]).map(RunFolder::new);
    runs.filter_map(|run| run.read_manifest().ok()).any(|run| run.started_from.contains(&path_hash(file)))
}

/// A finished run. It displays as `tercet train` prints it, and serialises as that command's JSON.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Training(run::Outcome);

impl Training {
    /// The final net.
    pub fn checkpoint(&self) -> &Path {
        &self.0.trained.checkpoint
    }

    /// The run's HTML page.
    pub fn report(&self) -> &Path {
        &self.0.trained.report
    }

    /// How many times the weights were updated.
    pub fn steps(&self) -> u64 {
        self.0.trained.steps
    }

    /// How many samples that took.
    pub fn samples(&self) -> u64 {
        self.0.trained.samples
    }

    /// The share of held-out triplets that the net ranks rightly. It says little of strength: play a match for that.
    pub fn validation_accuracy(&self) -> Option<f64> {
        self.0.trained.validation_accuracy
    }

    /// What a person should know of the run.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}

impl fmt::Display for Training {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = &self.0.trained;
        let rate = grouped(run.samples_per_second as u64);
        writeln!(
            f,
            "Trained on {} samples in {:.0} s ({rate} a second).",
            grouped(run.samples),
            run.seconds
        )?;
        if let Some(share) = run.validation_accuracy {
            writeln!(f, "Validation accuracy: {:.1}%", 100.0 * share)?;
        }
        write!(f, "Checkpoint: {}\nReport:     {}", run.checkpoint.display(), run.report.display())
    }
}
