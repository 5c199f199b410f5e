//! What reading the inputs came to: games kept, skipped and filtered, and warnings.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};

use super::scores::FormReport;
use super::store::Record;
use crate::chess::notation::MoveError;
use crate::support::humanize::{counted, grouped};

const EXAMPLES_PER_REASON: usize = 3;
const NAMES_SHOWN: usize = 10;
const CHESS960_ADVICE: &str = "it is Chess960, which --chess960 (in a config, data.chess960) keeps";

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
    BadLabel,
    NoLabel,
    LaterLine,
    BadRecord,
}

impl Reason {
    /// With what to say of a Chess960 game or position that was not asked for.
    pub(super) fn chess960() -> (Self, String) {
        (Self::Variant, CHESS960_ADVICE.to_owned())
    }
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
            Self::BadLabel => "bad score or result",
            Self::NoLabel => "no score or result",
            Self::LaterLine => "a later line of one analysis",
            Self::BadRecord => "malformed record",
        })
    }
}

/// Where a skipped game went wrong.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Example {
    pub(super) reason: Reason,
    pub(super) file: String,
    /// What `line` counts: a binary file has records.
    #[serde(skip)]
    pub(super) unit: &'static str,
    pub(super) line: u64,
    pub(super) detail: String,
}

impl Example {
    /// With its reason, for a message of its own.
    pub(crate) fn in_full(&self) -> String {
        format!("{} in {self}", self.reason)
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} {}: {}", self.file, self.unit, self.line, self.detail)
    }
}

/// The summary of one reading. Every game met is kept, a duplicate, skipped or filtered.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Summary {
    /// Lone positions count as games.
    pub(crate) games: u64,
    pub(super) plies: u64,
    /// The positions that have a score.
    pub(crate) scored: u64,
    pub(super) lone_positions: u64,
    pub(super) duplicates: u64,
    pub(super) skipped: BTreeMap<Reason, u64>,
    pub(super) filtered: BTreeMap<&'static str, u64>,
    /// Kept games that are unfinished, were not won or drawn on the board, or state two results.
    pub(super) without_outcome: u64,
    pub(super) examples: Vec<Example>,
    pub(super) warnings: Warnings,
    /// Whose perspective the scores were taken to have.
    pub(super) scores: Vec<FormReport>,
    /// How each table and binary file was read.
    pub(super) layouts: BTreeMap<String, String>,
    /// The names that the `player` filter took for its own, with their games, duplicates included.
    pub(super) players: BTreeMap<String, u64>,
}

impl Summary {
    pub(super) fn keep(&mut self, record: &Record) {
        self.games += 1;
        self.plies += record.plies as u64;
        self.scored += record.scored();
        self.lone_positions += u64::from(record.plies == 0);
        self.without_outcome += u64::from(record.metadata.outcome.is_none());
    }

    pub(super) fn filter(&mut self, key: &'static str) {
        self.filter_many(key, 1);
    }

    pub(super) fn filter_many(&mut self, key: &'static str, games: u64) {
        if games > 0 {
            *self.filtered.entry(key).or_default() += games;
        }
    }

    /// Counts a skipped game, and asks where it was if it is among the first of its kind.
    pub(super) fn skip(&mut self, reason: Reason, example: impl FnOnce() -> Example) {
        let count = self.skipped.entry(reason).or_default();
        *count += 1;
        if *count <= EXAMPLES_PER_REASON as u64 {
            self.examples.push(example());
        }
    }

    /// Adds what another part of the input left out or noticed. The order of the parts does not matter.
    pub(super) fn merge(&mut self, other: Self) {
        for (reason, count) in other.skipped {
            *self.skipped.entry(reason).or_default() += count;
        }
        for (key, count) in other.filtered {
            *self.filtered.entry(key).or_default() += count;
        }
        for (name, count) in other.players {
            *self.players.entry(name).or_default() += count;
        }
        other.scores.into_iter().for_each(|report| report.add_to(&mut self.scores));
        self.layouts.extend(other.layouts);
        self.warnings.add(other.warnings);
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
        ensure!(self.games > 0, "{why}{}", self.details());
        Ok(())
    }

    /// A line for each perspective, kind of loss and warning, with a line end before it.
    fn details(&self) -> String {
        let mut lines = vec![String::new()];
        lines.extend(self.scores.iter().map(|report| format!("  {report}")));
        let mut layouts = BTreeMap::<_, Vec<_>>::new();
        self.layouts.iter().for_each(|(file, layout)| layouts.entry(layout).or_default().push(file));
        lines.extend(layouts.iter().map(|(layout, files)| match files.len() - 1 {
            0 => format!("  {}: {layout}", files[0]),
            more => format!("  {} and {more} more: {layout}", files[0]),
        }));
        let mut players = Vec::from_iter(&self.players);
        players.sort_by_key(|&(_, &games)| std::cmp::Reverse(games));
        lines.extend(
            players.iter().take(NAMES_SHOWN).map(|&(name, &games)| format!("  {} by {name}", grouped(games))),
        );
        if players.len() > NAMES_SHOWN {
            lines.push(format!("  and some under {} other names", players.len() - NAMES_SHOWN));
        }
        if self.duplicates > 0 {
            lines.push(format!("  {} dropped as duplicates", grouped(self.duplicates)));
        }
        for (key, &count) in &self.filtered {
            lines.push(format!("  {} filtered out by {key}", grouped(count)));
        }
        if self.games == 0 && self.filtered.contains_key("pv") {
            lines.push(
                "  --pv needs comments with a score and a long line, such as pv=Nf3 Nc6 Bb5 a6 Ba4"
                    .to_owned(),
            );
        }
        for (&reason, &count) in &self.skipped {
            lines.push(format!("  {} skipped: {reason}", grouped(count)));
            let examples = self.examples.iter().filter(|example| example.reason == reason);
            lines.extend(examples.map(|example| format!("      {example}")));
        }
        let names_flag = self.examples.iter().any(|example| example.detail == CHESS960_ADVICE);
        if self.skipped.contains_key(&Reason::Variant) && !names_flag {
            lines.push("  of the variants, Chess960 can be kept with --chess960".to_owned());
        }
        lines.extend(self.warnings.lines().iter().map(|text| format!("  warning: {text}")));
        lines.join("\n")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let games = self.games - self.lone_positions;
        let mut parts = Vec::new();
        if games > 0 {
            parts.push(format!("{}, {} plies", counted(games, "game"), grouped(self.plies)));
        }
        if self.lone_positions > 0 {
            parts.push(counted(self.lone_positions, "lone position"));
        }
        f.write_str(&parts.join(", "))?;
        if self.without_outcome > 0 {
            write!(f, " ({} with no outcome to learn from)", grouped(self.without_outcome))?;
        }
        if self.scored > 0 {
            write!(f, ", {}", counted(self.scored, "score"))?;
        }
        f.write_str(&self.details())
    }
}

impl From<MoveError> for Reason {
    fn from(cause: MoveError) -> Self {
        match cause {
            MoveError::Illegal => Self::IllegalMove,
            MoveError::Ambiguous => Self::AmbiguousMove,
            MoveError::Unreadable => Self::UnreadableMove,
            MoveError::Null => Self::NullMove,
        }
    }
}

/// How a warning of damage ends.
pub(super) const SALVAGED: &str = "; any games before that were read";

/// Kept apart, so that a thousand stray files cannot hide the one that lost games.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Warnings {
    damaged: Capped<20>,
    passed_over: Capped<5>,
    latin1: Capped<5>,
    unread: Capped<5>,
}

/// The texts that sort first, in whatever order they come.
#[derive(Debug, Clone, Default, PartialEq)]
struct Capped<const MOST: usize> {
    first: BTreeSet<String>,
    more: u64,
}

impl<const MOST: usize> Capped<MOST> {
    fn push(&mut self, text: String) {
        self.first.insert(text);
        if self.first.len() > MOST {
            self.first.pop_last();
            self.more += 1;
        }
    }

    fn add(&mut self, other: Self) {
        self.more += other.more;
        other.first.into_iter().for_each(|text| self.push(text));
    }

    fn lines(&self, others: &str) -> impl Iterator<Item = String> {
        let more = (self.more > 0).then(|| format!("and {} more {others}", grouped(self.more)));
        self.first.iter().cloned().chain(more)
    }
}

impl Warnings {
    /// Part of a file is lost.
    pub(super) fn damage(&mut self, text: String) {
        self.damaged.push(text);
    }

    /// A file holds nothing of what is wanted.
    pub(super) fn pass_over(&mut self, text: String) {
        self.passed_over.push(text);
    }

    /// Names were compared in a file that could be in any eight-bit encoding.
    pub(super) fn assume_latin1(&mut self, name: &str) {
        self.latin1.push(format!(
            "{name} is not UTF-8, so its names were read as Latin-1; if they are not, convert it with iconv"
        ));
    }

    /// Comments seem to hold scores, in a form that is not read.
    pub(super) fn miss_scores(&mut self, name: &str, count: u64, example: &str) {
        let count = grouped(count);
        self.unread.push(format!(
            "{name} has {count} numbers in comments that were not read as scores, as in {{{example}}}"
        ));
    }

    pub(super) fn add(&mut self, other: Self) {
        self.latin1.add(other.latin1);
        self.unread.add(other.unread);
        self.damaged.add(other.damaged);
        self.passed_over.add(other.passed_over);
    }

    pub(super) fn first_damage(&self) -> Option<&str> {
        self.damaged.first.first().map(String::as_str)
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let damaged = self.damaged.lines("files are cut short or damaged");
        let passed_over = self.passed_over.lines("files were passed over");
        let unread = self.unread.lines("files have numbers that were not read");
        damaged
            .chain(passed_over)
            .chain(unread)
            .chain(self.latin1.lines("files were read as Latin-1"))
            .collect()
    }
}

impl Serialize for Warnings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.lines().serialize(serializer)
    }
}
