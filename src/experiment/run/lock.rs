//! The right to write in a run folder: one process at a time, and never over another run unasked.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::tensorboard;
use crate::lab::measure::kept_files;
use crate::lab::player::Spec;
use crate::net::saved::checkpoint_at;
use crate::support::files;
use crate::support::journal::{self, JournalHeader};
use crate::train;
use crate::train::config::{Backend, Config, Loaded};
use crate::train::run_folder::{Manifest, RunFolder, moments_path};

/// What to do if an output, such as a run folder, is already there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Existing {
    /// Fail, and leave it as it is.
    #[default]
    Refuse,
    /// Go on from where it stopped.
    Resume,
    /// Replace it.
    Overwrite,
}

impl Existing {
    pub(crate) fn from_flags(resume: bool, overwrite: bool) -> Self {
        match (resume, overwrite) {
            (true, _) => Self::Resume,
            (_, true) => Self::Overwrite,
            _ => Self::Refuse,
        }
    }
}

pub(super) struct RunLock<'a> {
    folder: &'a RunFolder,
    /// The given config, with the plan that the folder has recorded for it.
    pub(super) config: Config,
    pub(super) resumes: bool,
    /// The files that the given config was read from.
    pub(super) config_files: Vec<PathBuf>,
    _lock: File,
}

impl<'a> RunLock<'a> {
    /// Locks the folder and checks that the config may run there. It changes no run's files.
    pub(super) fn new(folder: &'a RunFolder, existing: Existing, loaded: &Loaded) -> Result<Self> {
        let name = folder.path().display();
        let lock = lock(folder)?;
        let holds_run = folder.manifest().exists();
        let mut config = loaded.config.clone();
        let resumes = holds_run && existing == Existing::Resume;
        if resumes {
            folder.read_manifest()?;
            config = check_resumable(folder, &config).map_err(|error| {
                anyhow!("{error:#}\nThe config that it had goes on with:\n  tercet train {name} --resume")
            })?;
        } else if existing == Existing::Overwrite {
            check_inputs_survive(folder, loaded)?;
        } else if holds_run {
            bail!(
                "{name} already holds a run; continue it with --resume, replace it with --overwrite, \
                 or choose another --out"
            );
        } else if let Some(path) = run_files(folder)?.iter().find(|path| path.exists()) {
            check_inputs_survive(folder, loaded)?;
            bail!("{} is in the way; replace it with --overwrite, or choose another --out", path.display());
        }
        // The run's own config names the backend, so that it repeats the run on any machine.
        config.train.backend = train::backend(&config)?;
        Ok(Self { folder, config_files: loaded.files.clone(), config, resumes, _lock: lock })
    }

    /// Makes the folder this run's. The manifest comes before the config, so that whatever a crash
    /// leaves can be resumed.
    pub(super) fn start(&self, manifest: &Manifest) -> Result<()> {
        let folder = self.folder;
        if !self.resumes {
            for path in run_files(folder)?.iter().filter(|&path| *path != folder.config()) {
                files::remove(path)?;
            }
            // It stays if it holds more than a run put there.
            let _ = fs::remove_dir(folder.comparison_folder());
        }
        folder.write_manifest(manifest)?;
        files::write_atomically(&folder.config(), self.config.to_toml()?.as_bytes())
    }
}

/// Keeps other processes from training in the folder, until the result is dropped.
pub(crate) fn lock(folder: &RunFolder) -> Result<File> {
    journal::lock(&folder.lock_file())?
        .with_context(|| format!("{} is in use by another training process", folder.path().display()))
}

/// Deletes the folder of a run whose [`run_files`] are gone, unless it holds something else.
pub(crate) fn remove_if_empty(folder: &RunFolder) -> Result<()> {
    files::remove(&folder.lock_file())?;
    for path in [folder.checkpoint_folder(), folder.comparison_folder(), folder.path().to_owned()] {
        let _ = fs::remove_dir(path);
    }
    Ok(())
}

/// Everything that a run or its matches write, and so all that overwriting one removes.
pub(crate) fn run_files(folder: &RunFolder) -> Result<Vec<PathBuf>> {
    let mut paths = vec![folder.final_checkpoint(), folder.best_checkpoint()];
    for (_, checkpoint) in folder.periodic_checkpoints() {
        let moments = moments_path(&checkpoint);
        paths.extend([checkpoint, moments]);
    }
    paths.extend(kept_files(folder)?.into_iter().chain(tensorboard::files(folder)));
    paths.extend([folder.metrics(), folder.ratings(), folder.comparison(), folder.report()]);
    paths.extend([folder.config(), folder.manifest()]);
    Ok(paths)
}

fn check_inputs_survive(folder: &RunFolder, Loaded { config, files, .. }: &Loaded) -> Result<()> {
    let real = |path: &PathBuf| path.canonicalize().ok();
    let doomed: Vec<_> = run_files(folder)?.iter().filter_map(real).collect();
    // A run may be made again from its own config, which is then written anew.
    let is_own = |file: &PathBuf| folder.manifest().exists() && real(file) == real(&folder.config());
    let configs = &files[..files.len() - usize::from(files.last().is_some_and(is_own))];
    let nets = |paths: Vec<PathBuf>| paths.iter().filter_map(|path| checkpoint_at(path).ok()).collect();
    let opponent = config.rating.opponent.parse().map_or(Vec::new(), |spec: Spec| spec.paths());
    for (input, paths) in [
        ("`train.init`", nets(vec![config.train.init.clone()])),
        ("`rating.opponent`", nets(opponent)),
        ("`data.games`", config.data.games.clone()),
        ("the config", configs.to_vec()),
    ] {
        if let Some(path) = paths.iter().find(|path| real(path).is_some_and(|path| doomed.contains(&path))) {
            let path = path.display();
            let name = folder.path().display();
            bail!("{input} needs {path}, which a new run in {name} would delete; choose another --out");
        }
    }
    Ok(())
}

/// The nets that the config names, by their content. One that is gone is left out, as a run that has
/// begun may no longer need it.
pub(super) fn files_header(config: &Config) -> JournalHeader {
    let mut header = JournalHeader::new();
    header.set_if_given("train.init", config.init_hash().ok());
    let opponent = (config.rating.games > 0).then(|| config.rating.opponent.parse::<Spec>().ok()).flatten();
    let nets =
        opponent.iter().flat_map(Spec::paths).map(|path| journal::content_hash(&checkpoint_at(&path)?));
    header.set_if_given("rating.opponent", nets.collect::<Result<String>>().ok());
    header
}

/// Fails unless the folder's run has the config `now`. Returns that, with the run's recorded plan.
pub(crate) fn check_resumable(folder: &RunFolder, now: &Config) -> Result<Config> {
    let mut now = now.clone();
    if !folder.config().exists() && !folder.metrics().exists() {
        // The run was killed before its first step.
        return Ok(now);
    }
    if let Ok(Manifest { files: Some(before), .. }) = folder.read_manifest() {
        files_header(&now)
            .ensure_agrees(&before)
            .with_context(|| format!("cannot resume {}", folder.path().display()))?;
    }
    let before = Config::load(&folder.config(), &[])?;
    if now.train.is_timed() && now.train.seconds == before.train.seconds {
        (now.train.steps, now.train.plan) = (before.train.steps, before.train.plan.clone());
    }
    // A run settles these two for itself, unless it is given them.
    if now.data.validation_fraction == Config::default().data.validation_fraction {
        now.data.validation_fraction = before.data.validation_fraction;
    }
    if now.train.backend == Backend::Auto {
        now.train.backend = before.train.backend;
    }
    // Steps follow from a time budget, so they are no news beside it.
    let is_retimed = now.train.seconds != before.train.seconds;
    let matters = |key: &str| match key {
        "data.games" => false,
        "train.steps" | "train.plan" => !is_retimed,
        _ => now.is_active(key),
    };
    let values = before.without_folders().values().into_iter().zip(now.without_folders().values());
    let differences: Vec<String> = values
        .filter(|((key, before), (_, now))| before != now && matters(key))
        .map(|((key, before), (_, now))| format!("\n  {key} was {before}, and is now {now}"))
        .collect();
    let name = folder.path().display();
    ensure!(differences.is_empty(), "cannot resume {name}: the config differs{}", differences.concat());
    Ok(now)
}
