//! Matches between two players, and tournaments.

mod hosting;
mod options;
mod result;
mod tournament;

use super::error::{Error, ErrorKind, OrKind};
use super::player::Player;
use crate::lab::measure::{self, ResultKind};
use crate::support::progress::Monitor;

pub(crate) use hosting::Hosting;
use hosting::save_result;
pub use options::MatchOptions;
pub(super) use options::ensure_within;
pub use result::MatchResult;
pub(crate) use tournament::hosted_compare;
pub use tournament::{CompareOptions, Comparison, Rating, compare};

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

pub(crate) fn play_hosted_match(
    a: &Player,
    b: &Player,
    options: &MatchOptions,
    monitor: &Monitor,
    hosting: Hosting,
) -> Result<MatchResult, Error> {
    let length = options.length().or_kind(ErrorKind::Options)?;
    let settings = hosting.settings(options, [&a.0, &b.0]).or_kind(ErrorKind::Options)?;
    let result = measure::play_match(&a.0, &b.0, length, &settings, monitor).or_kind(ErrorKind::Match)?;
    save_result(&result.comparison, ResultKind::Match, monitor);
    Ok(MatchResult(result))
}
