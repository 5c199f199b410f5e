//! What a sweep's folder has been asked to train, so that no later or simultaneous command mixes
//! other runs in.
//!
//! The header names each setting's config, games and first weights. A command that adds settings
//! appends its own header. Matches need no place in it: each is stored under a hash of all that
//! decides it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::grid::{Grid, setting_of};
use super::training::Datasets;
use crate::support::files;
use crate::support::journal::{Journal, JournalHeader};
use crate::support::progress::Monitor;
use crate::train::config::Config;
use crate::train::run_folder::RunFolder;

const GAMES: &str = "data.games";
const INIT: &str = "train.init";

pub(super) fn path(folder: &Path) -> PathBuf {
    folder.join("sweep.journal")
}

/// The runs that the sweep in `folder` has begun, under this and every earlier command. A folder whose
/// journal is missing or damaged is left with the names of its runs to go by.
pub(super) fn runs(folder: &Path) -> Vec<RunFolder> {
    let read = || Journal::open_in_turn(&path(folder))?.read::<JournalHeader>();
    let headers = if path(folder).exists() { read().ok().flatten() } else { None };
    let is_setting = |stem: &str| match &headers {
        Some((first, later)) => {
            later.iter().chain([first]).any(|header| header.get(&format!("{GAMES} of {stem}")).is_some())
        }
        None => true,
    };
    let is_own = |run: &RunFolder| {
        setting_of(&files::name_of(run.path())).is_some_and(is_setting) && run.manifest().exists()
    };
    files::entries(folder).map(RunFolder::new).filter(is_own).collect()
}

/// Fails unless `grid` agrees with all that the folder has been asked before, and then records it.
/// Shards that start together take turns at this.
pub(super) fn enter(folder: &Path, grid: &Grid, datasets: &Datasets, monitor: &Monitor) -> Result<()> {
    let header = header(grid, datasets)?;
    let cannot = || format!("cannot go on with the sweep in {}", folder.display());
    let mut journal = Journal::open_in_turn(&path(folder))?;
    let Some((first, later)) = journal.read::<JournalHeader>()? else {
        for before in headers_of_runs(grid, monitor)? {
            header.ensure_agrees(&before).with_context(cannot)?;
        }
        return journal.start(&header);
    };
    let earlier = || later.iter().chain([&first]);
    earlier().try_for_each(|before| header.ensure_agrees(before)).with_context(cannot)?;
    if earlier().all(|before| header.adds_to(before)) { journal.append(&header) } else { Ok(()) }
}

fn header(grid: &Grid, datasets: &Datasets) -> Result<JournalHeader> {
    let mut header = JournalHeader::new();
    for combination in &grid.combinations {
        let config = &combination.loaded.config;
        let name = |key: &str| format!("{key} of {}", combination.folder_stem);
        // A run's seed is in the name of its folder.
        for (key, value) in
            config.without_folders().values().into_iter().filter(|(key, _)| key != "train.seed")
        {
            header.set(name(&key), value);
        }
        // These two count by their content, wherever the files lie.
        let sources = datasets.games(config)?.sources().into_iter();
        let hashes: Vec<_> = sources.map(|source| source.hash + &source.score_hash).collect();
        header.set(name(GAMES), format!("hash {}", hashes.join(" ")));
        header.set(name(INIT), config.init_hash()?);
    }
    Ok(header)
}

/// For a folder of format 1, which has no journal: each run's config says which net it started from.
fn headers_of_runs(grid: &Grid, monitor: &Monitor) -> Result<Vec<JournalHeader>> {
    let mut headers = Vec::new();
    for task in grid.tasks.iter().filter(|task| task.folder.config().exists()) {
        let mut header = JournalHeader::new();
        match Config::load(&task.folder.config(), &[])?.init_hash() {
            Ok(hash) => {
                header.set(format!("{INIT} of {}", grid.combinations[task.combination].folder_stem), hash)
            }
            Err(error) => {
                monitor.note(&format!("warning: {}: {error:#}; it is taken to be the same", task.name))
            }
        }
        headers.push(header);
    }
    Ok(headers)
}
