//! Writes the games of any inputs to one store.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::filters::Filters;
use super::input::InputFiles;
use super::seen::Seen;
use super::spool::{Spool, check_stop};
use super::store::{Record, Store, Writer, ensure_replaceable};
use super::summary::Summary;
use crate::support::files;
use crate::support::progress::Monitor;

/// Replaces the store at `output` with the games of `paths`, or leaves it as it was.
pub(crate) fn prepare(
    paths: &[PathBuf],
    filters: &Filters,
    output: &Path,
    monitor: &Monitor,
) -> Result<Summary> {
    ensure_replaceable(output)?;
    let mut inputs = InputFiles::find(paths)?;
    // A store that was written into its input folder is no input the next time.
    let target = output.canonicalize().ok();
    inputs.files.retain(|input| {
        input.store().is_none_or(|path| path == paths[input.argument] || path.canonicalize().ok() != target)
    });
    let stores = inputs.open_stores(filters)?;
    let scratch = files::parent(output);
    let spool = Spool::fill(&inputs.files, filters, scratch, monitor)?;
    let visit_all = |visit: &mut dyn FnMut(&Record) -> Result<()>| {
        let mut visit = |record: &Record| check_stop(monitor).and_then(|()| visit(record));
        let mut stores = stores.iter();
        inputs.files.iter().enumerate().try_for_each(|(index, input)| {
            match input.store().and_then(|_| stores.next()) {
                Some(store) => (0..store.len()).try_for_each(|game| visit(&store.record(game)?)),
                None => spool.visit(index, &mut visit),
            }
        })
    };

    // A game without scores gives way to a copy with them, wherever that stands.
    let mut scored = Seen::new();
    if !filters.keep_duplicates && (spool.has_scores() || stores.iter().any(Store::has_scores)) {
        visit_all(&mut |record| {
            if record.has_scores() && filters.rejects(&record.facts, record.plies).is_none() {
                scored.insert(record.hash());
            }
            Ok(())
        })?;
    }
    let mut seen = Seen::new();
    let mut is_first = |record: &Record| {
        let hash = record.hash();
        (record.has_scores() || !scored.contains(hash)) && seen.insert(hash)
    };

    let mut summary = spool.account.clone();
    summary.warnings.add(inputs.warnings.clone());
    let partial = files::partial_beside(output)?;
    let unwritable = || format!("cannot write {}", output.display());
    let mut writer = Writer::new(partial.as_file(), scratch).with_context(unwritable)?;
    visit_all(&mut |record| {
        if let Some(key) = filters.rejects(&record.facts, record.plies) {
            summary.filter(key);
        } else if filters.keep_duplicates || is_first(record) {
            summary.keep(record);
            writer.push(record).with_context(unwritable)?;
        } else {
            summary.duplicates += 1;
        }
        Ok(())
    })?;
    check_stop(monitor)?;
    summary.ensure_games()?;
    writer.finish(!filters.keep_duplicates).with_context(unwritable)?;
    files::commit(partial, output)?;
    Ok(summary)
}
