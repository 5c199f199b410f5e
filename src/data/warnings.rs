//! Warnings about the inputs: the first few of each kind, and how many more there were.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use crate::support::humanize::grouped;

/// How a warning of damage ends.
pub(super) const SALVAGED: &str = "; any games before that were read";

/// Kept apart, so that a thousand stray files cannot hide the one that lost games.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Warnings {
    damaged: Few<20>,
    passed_over: Few<5>,
    latin1: Few<5>,
}

/// The texts that sort first, in whatever order they come.
#[derive(Debug, Clone, Default, PartialEq)]
struct Few<const MOST: usize> {
    first: BTreeSet<String>,
    more: u64,
}

impl<const MOST: usize> Few<MOST> {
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

    /// A file holds nothing of what is sought.
    pub(super) fn pass_over(&mut self, text: String) {
        self.passed_over.push(text);
    }

    /// Names were compared in a file that could be in any eight-bit encoding.
    pub(super) fn assume_latin1(&mut self, name: &str) {
        self.latin1.push(format!(
            "{name} is not UTF-8, so its names were read as Latin-1; if they are not, convert it with iconv"
        ));
    }

    pub(super) fn add(&mut self, other: Self) {
        self.latin1.add(other.latin1);
        self.damaged.add(other.damaged);
        self.passed_over.add(other.passed_over);
    }

    pub(super) fn first_damage(&self) -> Option<&str> {
        self.damaged.first.first().map(String::as_str)
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let damaged = self.damaged.lines("files are cut short or damaged");
        let passed_over = self.passed_over.lines("files were passed over");
        damaged.chain(passed_over).chain(self.latin1.lines("files were read as Latin-1")).collect()
    }
}

impl Serialize for Warnings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.lines().serialize(serializer)
    }
}
