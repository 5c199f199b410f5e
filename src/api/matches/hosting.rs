//! What comes before and after the games of a match or a tournament.

use std::sync::Arc;

use anyhow::Result;

use super::options::MatchOptions;
use crate::experiment::run;
use crate::lab::arena::{Host, Settings, Spectator};
use crate::lab::measure::{Comparison, ResultKind};
use crate::lab::player::Spec;
use crate::support::progress::Monitor;
use crate::train::run_folder::RunFolder;

/// What the command line and Python add to a match.
#[derive(Default)]
pub(crate) struct Hosting {
    pub(crate) spectator: Option<Arc<dyn Spectator>>,
    /// Without a PGN, save the games in the current folder when interrupted.
    pub(crate) rescue: bool,
    pub(crate) host: Option<Host>,
}

impl Hosting {
    pub(super) fn settings<'a>(
        self,
        options: &MatchOptions,
        players: impl IntoIterator<Item = &'a Spec>,
    ) -> Result<Settings> {
        let Self { spectator, rescue, host } = self;
        let files: Vec<_> = players.into_iter().flat_map(Spec::files).collect();
        Ok(Settings { spectator, rescue, host, ..options.settings(&files)? })
    }
}

/// Keeps a result with its runs, and in their reports. A folder that cannot be written must not cost
/// the user the result.
pub(super) fn save_result(result: &Comparison, kind: ResultKind, monitor: &Monitor) {
    if let Err(error) = result.save(kind) {
        monitor.note(&format!("warning: {error:#}"));
    }
    for folder in result.folders() {
        run::report(&RunFolder::new(folder), monitor);
    }
}
