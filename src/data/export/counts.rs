//! The counts of what an export wrote and what it left out.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::support::humanize::{counted, grouped};

/// What was written.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Exported {
    /// Games and lone positions.
    pub(super) games: u64,
    /// In PGN the positions with a score, and otherwise the lines.
    pub(super) positions: u64,
    /// Lines with `*` for a result or a score that is not known.
    pub(super) incomplete: u64,
    /// Scored positions that a binary format does not take.
    pub(super) left_out: u64,
    pub(super) left_out_for: BTreeMap<LeftOut, u64>,
    /// Games that `prepare` takes back only with `--chess960`.
    pub(super) chess960: u64,
}

impl Exported {
    pub(super) fn add(&mut self, other: Self) {
        self.games += other.games;
        self.positions += other.positions;
        self.incomplete += other.incomplete;
        self.chess960 += other.chess960;
        for (reason, count) in other.left_out_for {
            self.leave_out(reason, count);
        }
    }

    pub(super) fn leave_out(&mut self, reason: LeftOut, count: u64) {
        self.left_out += count;
        *self.left_out_for.entry(reason).or_default() += count;
    }
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", counted(self.games, "game"), counted(self.positions, "labelled position"))?;
        if self.incomplete > 0 {
            write!(f, "\n  {} with * for a result or a score that is not known", grouped(self.incomplete))?;
        }
        for (reason, &count) in &self.left_out_for {
            write!(f, "\n  {} left out {}", grouped(count), reason.describe())?;
        }
        if self.chess960 > 0 {
            write!(
                f,
                "\n  {} of Chess960, which prepare reads with --chess960",
                counted(self.chess960, "game")
            )?;
        }
        Ok(())
    }
}

/// Why a scored position is not written. It counts under the first reason that holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LeftOut {
    NoResult,
    NoMove,
    Decided,
    BareKing,
    InCheck,
    Capture,
}

impl LeftOut {
    fn describe(self) -> &'static str {
        match self {
            Self::NoResult => "for lack of a result",
            Self::NoMove => "for lack of a move",
            Self::Decided => "for a mate or another forced win",
            Self::BareKing => "for a bare king",
            Self::InCheck => "for a check",
            Self::Capture => "for a capture or a promotion",
        }
    }
}
