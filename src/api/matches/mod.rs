//! Matches between two players.

mod options;
mod result;

use std::sync::Arc;

use super::error::{Error, ErrorKind, OrKind};
use super::player::Player;
use crate::experiment::run;
use crate::lab::arena::{Host, Settings, Spectator};
use crate::lab::measure::{self, Comparison, ResultKind};
use crate::support::progress::Monitor;
use crate::train::run_folder::RunFolder;

pub use options::MatchOptions;
pub use result::MatchResult;

/// Plays `a` against `b`, as `tercet match` does: each opening twice, with the colours swapped.
///
/// The result of a player that is a run folder is also kept there, and shown in its report.
///
/// ```
/// use tercet::{MatchOptions, Monitor};
///
/// let options = MatchOptions { games: Some(4), nodes: Some(200), ..MatchOptions::default() };
/// let result = tercet::play_match(&"material".parse()?, &"random".parse()?, &options, &Monitor::default())?;
/// assert_eq!((result.games(), result.losses()), (4, 0));
/// # Ok::<(), tercet::Error>(())
/// ```
pub fn play_match(
    a: &Player,
    b: &Player,
    options: &MatchOptions,
    monitor: &Monitor,
) -> Result<MatchResult, Error> {
    play_hosted_match(a, b, options, monitor, Hosting::default())
}

/// What the command line and Python add to a match.
#[derive(Default)]
pub(crate) struct Hosting {
    pub(crate) spectator: Option<Arc<dyn Spectator>>,
    /// Without a PGN, save the games in the current folder when interrupted.
    pub(crate) rescue: bool,
    pub(crate) host: Option<Host>,
}

pub(crate) fn play_hosted_match(
    a: &Player,
    b: &Player,
    options: &MatchOptions,
    monitor: &Monitor,
    Hosting { spectator, rescue, host }: Hosting,
) -> Result<MatchResult, Error> {
    let length = options.length().or_kind(ErrorKind::Options)?;
    let settings = options.settings(&[a.0.files(), b.0.files()].concat()).or_kind(ErrorKind::Options)?;
    let settings = Settings { spectator, rescue, host, ..settings };
    let result = measure::play_match(&a.0, &b.0, length, &settings, monitor).or_kind(ErrorKind::Match)?;
    save_result(&result.comparison, ResultKind::Match, monitor);
    Ok(MatchResult(result))
}

/// Keeps a result with its runs, and in their reports. A folder that cannot be written must not cost
/// the user the result.
pub(crate) fn save_result(result: &Comparison, kind: ResultKind, monitor: &Monitor) {
    if let Err(error) = result.save(kind) {
        monitor.note(&format!("warning: {error:#}"));
    }
    for folder in result.folders() {
        run::report(&RunFolder::new(folder), monitor);
    }
}
