//! Picks the records to keep: those that pass the filters and repeat no other.

use anyhow::Result;

use super::filters::Filters;
use super::store::Record;
use super::summary::Summary;

const BUCKET_BITS: u32 = 8;

/// Takes a record, and the number of the input that it came from.
pub(super) type Visitor<'a> = &'a mut dyn FnMut(usize, &Record) -> Result<()>;

/// The records of all inputs.
pub(super) struct Candidates<'a> {
    /// Visits them in order, as often as it is called.
    pub(super) scan: &'a dyn Fn(Visitor) -> Result<()>,
    pub(super) count: usize,
    pub(super) has_scores: bool,
    /// Whether they are known to hold no duplicates.
    pub(super) is_distinct: bool,
}

impl Candidates<'_> {
    /// Hands the first copy of each game to `keep`, in order, and counts every record in `summary`.
    /// A copy with scores comes before one without. Each pass holds only its own share of the
    /// hashes, about `hashes_per_pass`, which bounds the memory.
    pub(super) fn select(
        &self,
        filters: &Filters,
        hashes_per_pass: usize,
        summary: &mut Summary,
        keep: Visitor,
    ) -> Result<Selection> {
        let keeps_all = filters.keep_duplicates || self.is_distinct;
        let passes = if keeps_all { 1 } else { self.count.div_ceil(hashes_per_pass).max(1) as u64 };
        let mut kept = vec![0_u64; self.count.div_ceil(64)];
        for pass in 0..passes {
            let mut seen = SeenHashes::new();
            let mut is_first = |hash: u64| keeps_all || hash % passes == pass && seen.insert(hash);
            let scored_first = self.has_scores && !keeps_all;
            for scored in [true, false].into_iter().filter(|&scored| scored_first || !scored) {
                let is_last_scan = !scored && pass + 1 == passes;
                let mut number = 0;
                (self.scan)(&mut |input, record| {
                    let word = &mut kept[number / 64];
                    let bit = 1 << (number % 64);
                    number += 1;
                    let rejected_by = filters.rejects(&record.metadata, record.plies);
                    let is_due = !scored_first || record.has_scores() == scored;
                    if rejected_by.is_none() && is_due && is_first(record.hash()) {
                        *word |= bit;
                    }
                    match rejected_by {
                        _ if !is_last_scan => {}
                        Some(key) => summary.filter(key),
                        None if *word & bit == 0 => summary.duplicates += 1,
                        None => {
                            summary.keep(record);
                            keep(input, record)?;
                        }
                    }
                    Ok(())
                })?;
            }
        }
        Ok(Selection::new(kept))
    }
}

/// A set of hashes in under 12 bytes each, even while it grows. The standard set doubles, and holds
/// both tables as it does: up to 30 bytes each. Here each of many small tables grows by a quarter.
struct SeenHashes(Vec<Bucket>);

/// Open addressing with linear probing; zero marks a free slot.
#[derive(Clone, Default)]
struct Bucket {
    slots: Vec<u64>,
    len: usize,
}

impl SeenHashes {
    fn new() -> Self {
        Self(vec![Bucket::default(); 1 << BUCKET_BITS])
    }

    /// Adds `hash`, and returns whether it is new.
    fn insert(&mut self, hash: u64) -> bool {
        let bucket = &mut self.0[(hash >> (u64::BITS - BUCKET_BITS)) as usize];
        if bucket.len * 8 >= bucket.slots.len() * 7 {
            let mut grown = Bucket { slots: vec![0; bucket.slots.len() * 5 / 4 + 16], len: 0 };
            for &old in bucket.slots.iter().filter(|&&slot| slot != 0) {
                grown.insert(old);
            }
            *bucket = grown;
        }
        bucket.insert(hash.max(1))
    }
}

impl Bucket {
    /// The slot that holds `hash`, or else the free one where it belongs.
    fn slot_for(&self, hash: u64) -> usize {
        let mut index = ((u128::from(hash << BUCKET_BITS) * self.slots.len() as u128) >> u64::BITS) as usize;
        while self.slots[index] != 0 && self.slots[index] != hash {
            index = if index + 1 == self.slots.len() { 0 } else { index + 1 };
        }
        index
    }

    fn insert(&mut self, hash: u64) -> bool {
        let index = self.slot_for(hash);
        let is_new = std::mem::replace(&mut self.slots[index], hash) == 0;
        self.len += usize::from(is_new);
        is_new
    }
}

const BLOCK_WORDS: usize = 8;

/// Which games are kept: a bit set with access by rank, in little over a bit a game.
pub(super) struct Selection {
    words: Vec<u64>,
    /// How many games are kept before each block of words.
    kept_before: Vec<usize>,
}

impl Selection {
    /// Game `n` is kept if bit `n % 64` of word `n / 64` is set.
    fn new(words: Vec<u64>) -> Self {
        let mut kept = 0;
        let mut kept_before = Vec::with_capacity(words.len().div_ceil(BLOCK_WORDS));
        for block in words.chunks(BLOCK_WORDS) {
            kept_before.push(kept);
            kept += block.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        }
        Self { words, kept_before }
    }

    /// The number of the kept game that has `rank` kept games before it.
    pub(super) fn nth(&self, rank: usize) -> Option<usize> {
        let block = self.kept_before.partition_point(|&before| before <= rank).checked_sub(1)?;
        let mut left = rank - self.kept_before[block];
        for (index, &word) in self.words.iter().enumerate().skip(block * BLOCK_WORDS) {
            if left < word.count_ones() as usize {
                let rest = (0..left).fold(word, |word, _| word & (word - 1));
                return Some(index * 64 + rest.trailing_zeros() as usize);
            }
            left -= word.count_ones() as usize;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn seen_hashes_agree_with_the_standard_set_in_twelve_bytes_a_hash() {
        let mut seen = SeenHashes::new();
        let mut plain = HashSet::new();
        for number in 0..600_000_u64 {
            let hash = xxh3_64(&(number * number % 500_009).to_le_bytes());
            assert_eq!(seen.insert(hash), plain.insert(hash));
        }
        let bytes: usize = seen.0.iter().map(|bucket| 8 * bucket.slots.len()).sum();
        assert!(bytes < 12 * plain.len(), "{bytes} bytes for {}", plain.len());
    }

    #[test]
    fn a_selection_agrees_with_a_list_of_the_kept_games() {
        let word = |n: u64| if n % 40 < 20 { 0 } else { n.wrapping_mul(0x9e37_79b9_7f4a_7c15) };
        let words: Vec<u64> = (0..130).map(word).collect();
        let kept: Vec<usize> = (0..130 * 64).filter(|n| words[n / 64] >> (n % 64) & 1 == 1).collect();
        let selection = Selection::new(words);
        assert_eq!((0..).map_while(|rank| selection.nth(rank)).collect::<Vec<_>>(), kept);
    }
}
