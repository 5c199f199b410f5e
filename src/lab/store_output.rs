//! Where the games of self-play and of labelling go: to `STORE.resume` until they are all there, and then to the store.
//!
//! A store holds no settings, so `STORE.journal` keeps the header of its job, and the hash of each
//! store that the job has finished.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::data::{self, Filters, Games, UnfinishedStore};
use crate::support::destination::Destination;
use crate::support::files::{self, holds_something};
use crate::support::journal::{Journal, JournalHeader, content_hash};
use crate::support::progress::Monitor;

/// An engine that fails in this many games in a row is not going to recover.
pub(crate) const MOST_FAILURES_IN_A_ROW: u64 = 10;

/// An entry of the journal.
#[derive(PartialEq, Serialize, Deserialize)]
struct Finished {
    store_hash: String,
}

/// What may be done with the games of an earlier invocation.
#[derive(Clone, Copy)]
pub(crate) struct Earlier {
    pub(crate) resume: bool,
    pub(crate) overwrite: bool,
}

/// The files of a job in progress.
pub(crate) struct Output {
    pub(crate) unfinished: UnfinishedStore,
    store: PathBuf,
    journal: Journal,
}

impl Output {
    /// With the games that the job of this `header` has already made, finished or not.
    pub(crate) fn open(
        store: &Path,
        header: &JournalHeader,
        Earlier { resume, overwrite }: Earlier,
        monitor: &Monitor,
    ) -> Result<Self> {
        let [path, journal_path] = ["resume", "journal"].map(|ending| store.with_added_extension(ending));
        let unknown = || {
            let advice = match path.exists() {
                true => format!("move it aside to go on with the games of {} alone", path.display()),
                false => "name another file, and train on both".into(),
            };
            format!(
                "cannot extend {}: no {} says how it was made; {advice}",
                store.display(),
                journal_path.display()
            )
        };
        if !overwrite && holds_something(store) {
            ensure!(data::is_store(store)?, "{} is not a game store", store.display());
            ensure!(journal_path.exists(), unknown());
        }
        let mut journal = Journal::open(&journal_path)?;
        if overwrite {
            UnfinishedStore::ensure_replaceable(&path)?;
            journal.start(header)?;
            files::remove(Destination::unchecked(store).regular_file()?)?;
            files::remove(&path)?;
        }

        let begun = path.exists().then(|| UnfinishedStore::resume(&path)).transpose()?;
        let begun = begun.filter(|begun| begun.games > 0);
        if let Some(UnfinishedStore { games, description, .. }) = &begun {
            let name = path.display();
            ensure!(
                resume,
                "{name} holds {games} games: add --resume to go on or --overwrite to replace them"
            );
            let before = serde_json::from_str(description).with_context(|| format!("{name} is damaged"))?;
            header.ensure_continues(&before).with_context(|| format!("cannot resume from {name}"))?;
        }
        let finished = if holds_something(store) {
            let is_own = journal.resume(header)?.contains(&Finished { store_hash: content_hash(store)? });
            ensure!(is_own, unknown());
            let filters = Filters { keep_duplicates: true, ..Filters::default() };
            Some(Games::open(&[store.into()], &filters, files::parent(store), monitor)?)
        } else {
            journal.start(header)?;
            None
        };

        let mut unfinished =
            begun.map_or_else(|| UnfinishedStore::create(&path, &serde_json::to_string(header)?), Ok)?;
        if let Some(games) = finished {
            for index in unfinished.games as usize..games.len() {
                unfinished.push_stored(&games.get(index)?)?;
            }
        }
        Ok(Self { unfinished, store: store.into(), journal })
    }

    /// Writes the store.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.unfinished.finish(&self.store)?;
        self.journal.append(&Finished { store_hash: content_hash(&self.store)? })
    }
}
