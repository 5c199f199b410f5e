//! Writes the games of any inputs to one store.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::dedup::{Candidates, Visitor};
use super::filters::Filters;
use super::input::InputFiles;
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
    let scan = |visit: Visitor| {
        let mut stores = stores.iter();
        inputs.files.iter().enumerate().try_for_each(|(index, input)| {
            let mut visit = |record: &Record| check_stop(monitor).and_then(|()| visit(index, record));
            match input.store().and_then(|_| stores.next()) {
                Some(store) => (0..store.len()).try_for_each(|game| visit(&store.record(game)?)),
                None => spool.visit(index, &mut visit),
            }
        })
    };
    let candidates = Candidates {
        scan: &scan,
        count: spool.len() + stores.iter().map(Store::len).sum::<usize>(),
        has_scores: spool.has_scores() || stores.iter().any(Store::has_scores),
        is_distinct: false,
    };

    let mut summary = spool.summary.clone();
    summary.warnings.add(inputs.warnings.clone());
    let partial = files::partial_beside(output)?;
    let unwritable = || format!("cannot write {}", output.display());
    let mut writer = Writer::new(partial.as_file(), scratch).with_context(unwritable)?;
    // In one pass, since each would read the spool from disk again.
    candidates.select(filters, usize::MAX, &mut summary, &mut |_, record| {
        writer.push(record).with_context(unwritable)
    })?;
    check_stop(monitor)?;
    summary.ensure_games()?;
    writer.finish(!filters.keep_duplicates).with_context(unwritable)?;
    files::commit(partial, output)?;
    Ok(summary)
}
