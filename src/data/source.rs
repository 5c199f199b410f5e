//! What each input of a run gave, so that the run can tell whether its data is still the same.

use xxhash_rust::xxh3::Xxh3;

use super::store::Record;
use crate::net::Source;

/// Works out a [`Source`] from its records, in order.
#[derive(Clone, Default)]
pub(super) struct SourceHasher {
    source: Source,
    games: Xxh3,
    scores: Xxh3,
}

impl SourceHasher {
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
