//! What reading the inputs came to: games kept, skipped and filtered, and warnings.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use indicatif::HumanCount;
use serde::Serialize;

const EXAMPLES_PER_REASON: usize = 3;
const WARNINGS_SHOWN: usize = 20;

/// Why a game could not be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    IllegalMove,
    AmbiguousMove,
    UnreadableMove,
    NullMove,
    Variant,
    BadFen,
    NoMoves,
    UnclosedComment,
    UnclosedVariation,
    CutOff,
    TooLong,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::IllegalMove => "illegal move",
            Self::AmbiguousMove => "ambiguous move",
            Self::UnreadableMove => "unreadable move",
            Self::NullMove => "null move",
            Self::Variant => "not standard chess",
            Self::BadFen => "bad start position",
            Self::NoMoves => "no moves",
            Self::UnclosedComment => "unclosed comment",
            Self::UnclosedVariation => "unclosed variation",
            Self::CutOff => "cut off",
            Self::TooLong => "too long",
        })
    }
}

/// Where a skipped game went wrong.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Example {
    pub(super) reason: Reason,
    pub(super) file: String,
    pub(super) line: u64,
    pub(super) detail: String,
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}: {}", self.file, self.line, self.detail)
    }
}

/// The account of one reading. Every game met is kept, a duplicate, skipped or filtered.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Summary {
    pub(super) games: u64,
    pub(super) plies: u64,
    pub(super) duplicates: u64,
    pub(super) skipped: BTreeMap<Reason, u64>,
    pub(super) filtered: BTreeMap<&'static str, u64>,
    /// Kept games that are unfinished, were lost on time, or state two results.
    pub(super) without_outcome: u64,
    pub(super) examples: Vec<Example>,
    pub(super) warnings: Vec<String>,
}

impl Summary {
    pub(super) fn keep(&mut self, plies: usize, has_outcome: bool) {
        self.games += 1;
        self.plies += plies as u64;
        self.without_outcome += u64::from(!has_outcome);
    }

    pub(super) fn filter(&mut self, key: &'static str) {
        *self.filtered.entry(key).or_default() += 1;
    }

    /// Counts a skipped game, and asks where it was if it is among the first of its kind.
    pub(super) fn skip(&mut self, reason: Reason, example: impl FnOnce() -> Example) {
        let count = self.skipped.entry(reason).or_default();
        *count += 1;
        if *count <= EXAMPLES_PER_REASON as u64 {
            self.examples.push(example());
        }
    }

    /// Adds what another part of the input left out. The order of the parts does not matter.
    pub(super) fn add_losses(&mut self, other: Self) {
        for (reason, count) in other.skipped {
            *self.skipped.entry(reason).or_default() += count;
        }
        for (key, count) in other.filtered {
            *self.filtered.entry(key).or_default() += count;
        }
        self.warnings.extend(other.warnings);
        self.warnings.sort();
        self.examples.extend(other.examples);
        self.examples.sort();
        let kinds = self.examples.chunk_by(|a, b| a.reason == b.reason);
        self.examples = kinds.flat_map(|kind| kind.iter().take(EXAMPLES_PER_REASON)).cloned().collect();
    }

    /// Fails, and says why, if no game was kept.
    pub(super) fn ensure_games(&self) -> Result<()> {
        let why = match (self.skipped.is_empty(), self.filtered.is_empty()) {
            (true, true) => "no games were found",
            (true, false) => "no games are left: every one was filtered out",
            (false, true) => "no games could be read",
            (false, false) => "no games are left: every one was skipped or filtered out",
        };
        ensure!(self.games > 0, "{why}{}", self.losses());
        Ok(())
    }

    /// A line for each kind of loss and each warning, with a line end before it.
    fn losses(&self) -> String {
        let mut lines = vec![String::new()];
        if self.duplicates > 0 {
            lines.push(format!("  {} dropped as duplicates", HumanCount(self.duplicates)));
        }
        for (key, &count) in &self.filtered {
            lines.push(format!("  {} filtered out by {key}", HumanCount(count)));
        }
        for (&reason, &count) in &self.skipped {
            lines.push(format!("  {} skipped: {reason}", HumanCount(count)));
            let examples = self.examples.iter().filter(|example| example.reason == reason);
            lines.extend(examples.map(|example| format!("      {example}")));
        }
        lines.extend(self.warnings.iter().take(WARNINGS_SHOWN).map(|text| format!("  warning: {text}")));
        if self.warnings.len() > WARNINGS_SHOWN {
            lines.push(format!("  and {} more warnings", self.warnings.len() - WARNINGS_SHOWN));
        }
        lines.join("\n")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.games == 1 { "game" } else { "games" };
        write!(f, "{} {noun}, {} plies", HumanCount(self.games), HumanCount(self.plies))?;
        if self.without_outcome > 0 {
            write!(f, " ({} with no outcome to learn from)", HumanCount(self.without_outcome))?;
        }
        f.write_str(&self.losses())
    }
}

impl From<crate::chess::notation::NoMove> for Reason {
    fn from(cause: crate::chess::notation::NoMove) -> Self {
        use crate::chess::notation::NoMove;
        match cause {
            NoMove::Illegal => Self::IllegalMove,
            NoMove::Ambiguous => Self::AmbiguousMove,
            NoMove::Unreadable => Self::UnreadableMove,
            NoMove::Null => Self::NullMove,
        }
    }
}
