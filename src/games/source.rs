//! What each input of a run gave, so that the run can tell whether its data is still the same.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::store::Record;

/// One input of a run, by file name and a hash of its games.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub(crate) name: String,
    /// Of everything but the scores, so a run from before scores were read still knows its games.
    pub(crate) hash: String,
    pub(crate) games: u64,
    pub(crate) plies: u64,
    /// The positions that have a score.
    #[serde(default)]
    pub(crate) scored: u64,
    /// Empty if there are none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) score_hash: String,
}

/// Works out a [`Source`] from its records, in order.
#[derive(Clone, Default)]
pub(super) struct Stocktaking {
    source: Source,
    games: Xxh3,
    scores: Xxh3,
}

impl Stocktaking {
    pub(super) fn add(&mut self, record: &Record) {
        record.feed(&mut self.games, &mut self.scores);
        self.source.games += 1;
        self.source.plies += record.plies as u64;
        self.source.scored += record.scored();
    }

    pub(super) fn finish(self, name: String) -> Source {
        let hex = |hasher: &Xxh3| format!("{:016x}", hasher.digest());
        let score_hash = if self.source.scored > 0 { hex(&self.scores) } else { String::new() };
        Source { name, hash: hex(&self.games), score_hash, ..self.source }
    }
}
