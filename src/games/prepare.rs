//! Writes the games of any inputs to one store.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::filters::Filters;
use super::input::{self, Inputs, Origin};
use super::seen::Seen;
use super::spool::{Spool, check_interrupt};
use super::store::{Record, Store, Writer};
use super::summary::Summary;
use crate::{files, interrupt};

/// Replaces the store at `output` with the games of `paths`, or leaves it as it was.
pub(crate) fn prepare(paths: &[PathBuf], filters: &Filters, output: &Path) -> Result<Summary> {
    ensure_replaceable(output)?;
    let mut inputs = Inputs::find(paths)?;
    // A store that was written into its input folder is no input the next time.
    let target = output.canonicalize().ok();
    inputs.files.retain(|input| match &input.origin {
        Origin::Store(path) => *path == paths[input.argument] || path.canonicalize().ok() != target,
        _ => true,
    });
    let scratch = output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let spool = Spool::fill(&inputs.files, filters, scratch)?;
    let mut summary = Summary { warnings: inputs.warnings, ..Summary::default() };
    summary.add_losses(spool.losses.clone());

    // Until here Ctrl-C could leave nothing behind; from here the partial file must be removed.
    interrupt::watch();
    let partial = files::partial_beside(output)?;
    let unwritable = || format!("cannot write {}", output.display());
    let mut writer = Writer::new(partial.as_file(), scratch).with_context(unwritable)?;
    let mut seen = Seen::new();
    let mut add = |record: &Record| {
        if let Some(key) = filters.rejects(&record.facts, record.plies) {
            summary.filter(key);
        } else if filters.keep_duplicates || seen.insert(record.hash()) {
            summary.keep(record.plies, record.facts.outcome.is_some());
            writer.push(record).with_context(unwritable)?;
        } else {
            summary.duplicates += 1;
        }
        check_interrupt()
    };
    for (index, input) in inputs.files.iter().enumerate() {
        if let Origin::Store(path) = &input.origin {
            let store = Store::open(path)?;
            (0..store.len()).try_for_each(|game| add(&store.record(game)?))?;
        } else {
            spool.visit(index, &mut add)?;
        }
    }
    summary.ensure_games()?;
    writer.finish(!filters.keep_duplicates).with_context(unwritable)?;
    files::commit(partial, output)?;
    Ok(summary)
}

/// A slip of the hand must not cost someone their PGN.
fn ensure_replaceable(output: &Path) -> Result<()> {
    let name = output.display();
    ensure!(output != Path::new("-"), "a store cannot go to standard output: give -o a file name");
    let is_folder = output.is_dir() || output.as_os_str().to_string_lossy().ends_with('/');
    ensure!(!is_folder, "{name} is a folder: give -o a file name");
    if let Ok(existing) = fs::metadata(output) {
        let is_ours = existing.is_file() && (existing.len() == 0 || input::is_store(output)?);
        ensure!(is_ours, "{name} exists and is not a game store, so it will not be overwritten");
    }
    Ok(())
}
