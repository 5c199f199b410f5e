//! Writes the games of any inputs to one store.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::dedup::{Candidates, Visitor};
use super::filters::Filters;
use super::input::InputFiles;
use super::spool::{Spool, check_stop};
use super::store::{Record, Store, Writer};
use super::summary::Summary;
use crate::support::destination::Destination;
use crate::support::progress::Monitor;

/// Replaces the store at `output` with the games of `paths`, or leaves it as it was.
pub(crate) fn prepare(
    paths: &[PathBuf],
    filters: &Filters,
    output: &Destination,
    monitor: &Monitor,
) -> Result<Summary> {
    let inputs = InputFiles::find(paths)?;
    let stores = inputs.open_stores(filters)?;
    let scratch = &output.scratch();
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
    let pending = output.create()?;
    let unwritable = || output.cannot_write();
    let mut writer = Writer::new(pending.file(), scratch).with_context(unwritable)?;
    // In one pass, since each would read the spool from disk again.
    candidates.select(filters, usize::MAX, &mut summary, &mut |_, record| {
        writer.push(record).with_context(unwritable)
    })?;
    check_stop(monitor)?;
    summary.ensure_games()?;
    writer.finish(!filters.keep_duplicates).with_context(unwritable)?;
    pending.finish()?;
    Ok(summary)
}
