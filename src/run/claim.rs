//! The right to write in a run folder: one process at a time, and never over another run unasked.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::shelf;
use crate::config::Config;
use crate::files;
use crate::folder::{Manifest, RunFolder};
use crate::games::Source;

/// What to do when the folder already holds a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Existing {
    Refuse,
    Resume,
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

pub(super) struct Claim<'a> {
    folder: &'a RunFolder,
    /// The run that is being continued.
    resumed: Option<Manifest>,
    /// The system frees the lock however the process ends.
    _lock: File,
}

impl<'a> Claim<'a> {
    /// Locks the folder and checks that `config` may run there. It changes no run's files.
    pub(super) fn new(folder: &'a RunFolder, existing: Existing, config: &Config) -> Result<Self> {
        let name = folder.path().display();
        let lock = fs::create_dir_all(folder.path()).and_then(|()| File::create(folder.path().join(".lock")));
        let lock = lock.with_context(|| format!("cannot write in {name}"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!("{name} is in use by another training process"),
            Err(TryLockError::Error(error)) => {
                return Err(error).with_context(|| format!("cannot lock {name}"));
            }
        }
        let holds_run = folder.manifest().exists();
        let mut resumed = None;
        match existing {
            Existing::Resume if holds_run => {
                resumed = Some(folder.read_manifest()?);
                check_config(folder, config)?;
            }
            Existing::Overwrite => {
                let real = |path: &Path| path.canonicalize().ok();
                let init = real(&config.train.init).zip(real(folder.path()));
                ensure!(
                    !init.is_some_and(|(init, folder)| init.starts_with(folder)),
                    "`train.init` lies in {name}, which --overwrite would empty; choose another --out"
                );
            }
            _ if holds_run => bail!(
                "{name} already holds a run; continue it with --resume, replace it with --overwrite, or choose another --out"
            ),
            _ => {
                if let Some(path) = run_files(folder).iter().find(|path| path.exists()) {
                    bail!(
                        "{} is in the way; replace it with --overwrite, or choose another --out",
                        path.display()
                    );
                }
            }
        }
        Ok(Self { folder, resumed, _lock: lock })
    }

    pub(super) fn resumes(&self) -> bool {
        self.resumed.is_some()
    }

    /// Files may have been moved or renamed, but must hold the same games in the same order.
    pub(super) fn check_data(&self, now: &Manifest) -> Result<()> {
        let Some(before) = &self.resumed else { return Ok(()) };
        let hashes = |manifest: &Manifest| {
            manifest.sources.iter().map(|source| source.hash.clone()).collect::<Vec<_>>()
        };
        let describe =
            |Source { name, hash, games, .. }: &Source| format!("{name} ({games} games, hash {hash})");
        let list = |manifest: &Manifest| manifest.sources.iter().map(describe).collect::<Vec<_>>().join(", ");
        ensure!(
            hashes(before) == hashes(now),
            "cannot resume {}: the data differs\n  the games were {}\n  and are now {}",
            self.folder.path().display(),
            list(before),
            list(now)
        );
        Ok(())
    }

    /// Makes the folder this run's. The manifest comes first, so that whatever a crash leaves can
    /// be resumed.
    pub(super) fn start(&self, config: &Config, manifest: &Manifest) -> Result<()> {
        let places = [self.folder.path().to_owned(), self.folder.checkpoint_folder()];
        let entries = places.iter().filter_map(|place| fs::read_dir(place).ok()).flatten().flatten();
        let partial =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(files::PARTIAL_PREFIX));
        partial.map(|entry| entry.path()).try_for_each(|path| shelf::remove(&path))?;
        if !self.resumes() {
            run_files(self.folder).iter().try_for_each(|path| shelf::remove(path))?;
            files::write_atomically(&self.folder.manifest(), &serde_json::to_vec_pretty(manifest)?)?;
        }
        files::write_atomically(&self.folder.config(), config.to_toml()?.as_bytes())
    }
}

/// Everything that a run writes, and so all that overwriting one removes.
fn run_files(folder: &RunFolder) -> Vec<PathBuf> {
    let mut paths = vec![folder.final_checkpoint(), folder.best_checkpoint()];
    for (_, checkpoint) in folder.periodic_checkpoints() {
        let moments = shelf::moments_path(&checkpoint);
        paths.extend([checkpoint, moments]);
    }
    paths.extend([folder.metrics(), folder.ratings(), folder.comparison(), folder.report()]);
    paths.extend([folder.config(), folder.manifest()]);
    paths
}

fn check_config(folder: &RunFolder, now: &Config) -> Result<()> {
    if !folder.config().exists() && !folder.metrics().exists() {
        // The run was killed before its first step.
        return Ok(());
    }
    let before = Config::load(&folder.config(), &[])?;
    let values = before.without_folders().values().into_iter().zip(now.without_folders().values());
    let differences: Vec<String> = values
        .filter(|((key, before), (_, now))| before != now && key != "data.games")
        .map(|((key, before), (_, now))| format!("\n  {key} was {before}, and is now {now}"))
        .collect();
    ensure!(
        differences.is_empty(),
        "cannot resume {}: the config differs{}",
        folder.path().display(),
        differences.concat()
    );
    Ok(())
}
