//! The transposition table (TT), shared by all threads without locks.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU64};

use anyhow::{Context, Result};

use crate::engine::search::value::is_decisive;
use crate::support::memory::{HugeSlice, prefetch};

/// What a stored value says about the true one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    /// Nothing: the entry holds only an evaluation.
    None,
    Upper,
    Lower,
    Exact,
}

/// What is known about a position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct TtEntry {
    /// The short form of the best move, or 0.
    pub(super) best: u16,
    pub(super) value: i32,
    /// The evaluator's own value, kept so that it is asked only once.
    pub(super) raw_eval: i32,
    pub(super) depth: i32,
    pub(super) bound: Bound,
    /// Whether it has been on the PV.
    pub(super) was_pv: bool,
}

impl TtEntry {
    /// Whether the true value lies on the same side of `threshold` as the stored one.
    #[inline(always)]
    pub(super) fn cuts_off(&self, threshold: i32) -> bool {
        self.bound == Bound::Exact
            || self.bound == if self.value >= threshold { Bound::Lower } else { Bound::Upper }
    }

    /// Mates are stored as distances from their own node, which may be met at another ply.
    #[inline(always)]
    fn pack(&self, ply: usize, age: u8) -> u64 {
        let value = self.value + if is_decisive(self.value) { self.value.signum() * ply as i32 } else { 0 };
        debug_assert!(i16::try_from(value).is_ok() && i16::try_from(self.raw_eval).is_ok());
        debug_assert!(age < AGES);
        u64::from(self.best)
            | u64::from(value as u16) << 16
            | u64::from(self.raw_eval as u16) << 32
            | (self.depth.clamp(0, 254) as u64 + 1) << 48
            | (self.bound as u64) << 56
            | u64::from(self.was_pv) << 58
            | u64::from(age) << 59
    }

    #[inline(always)]
    fn unpack(bits: u64, ply: usize) -> Self {
        let value = i32::from((bits >> 16) as i16);
        Self {
            best: bits as u16,
            value: value - if is_decisive(value) { value.signum() * ply as i32 } else { 0 },
            raw_eval: i32::from((bits >> 32) as i16),
            depth: depth_of(bits),
            bound: [Bound::None, Bound::Upper, Bound::Lower, Bound::Exact][(bits >> 56) as usize & 3],
            was_pv: bits >> 58 & 1 != 0,
        }
    }
}

/// -1 for an empty slot.
fn depth_of(bits: u64) -> i32 {
    i32::from((bits >> 48) as u8) - 1
}

/// Mixes an entry into its key's check bits, so that halves written by two threads do not match.
fn checksum(key: u64, bits: u64) -> u16 {
    (key ^ bits ^ bits >> 16 ^ bits >> 32 ^ bits >> 48) as u16
}

const SLOTS: usize = 3;
const AGES: u8 = 32;

#[derive(Default)]
#[repr(C, align(32))]
struct Bucket {
    entries: [AtomicU64; SLOTS],
    checksums: [AtomicU16; SLOTS],
    /// With no gap between buckets, the table is cleared as one run of zeros.
    _padding: u16,
}

/// Maps a position's key to a [`TtEntry`]. It forgets when full, and very rarely confuses two positions.
pub(super) struct TranspositionTable {
    buckets: HugeSlice<Bucket>,
    age: u8,
    used: bool,
}

impl TranspositionTable {
    pub(super) fn new(megabytes: usize) -> Result<Self> {
        let count = megabytes.saturating_mul(1 << 20) / size_of::<Bucket>();
        // Every page is written now, or the system would supply them during a search, on the clock.
        let buckets = HugeSlice::from_fn(count, |_| Bucket::default())
            .with_context(|| format!("cannot reserve a hash table of {megabytes} MiB"))?;
        Ok(Self { buckets, age: 0, used: false })
    }

    pub(super) fn clear(&mut self) {
        self.age = 0;
        if !std::mem::take(&mut self.used) {
            return;
        }
        self.buckets.fill_with(Bucket::default);
    }

    /// Makes all entries older, and so the first to be replaced.
    pub(super) fn next_search(&mut self) {
        self.age = (self.age + 1) % AGES;
        self.used = true;
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &Bucket {
        let buckets = &*self.buckets;
        &buckets[((u128::from(key) * buckets.len() as u128) >> 64) as usize]
    }

    /// Starts to fetch `key`'s bucket, so that it is in the cache by the time of the probe.
    #[inline(always)]
    pub(super) fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub(super) fn probe(&self, key: u64, ply: usize) -> Option<TtEntry> {
        let bucket = self.bucket(key);
        let mut found = 0;
        for (entry, stored) in bucket.entries.iter().zip(&bucket.checksums) {
            let bits = entry.load(Relaxed);
            found = std::hint::select_unpredictable(stored.load(Relaxed) == checksum(key, bits), bits, found);
        }
        (found != 0).then(|| TtEntry::unpack(found, ply))
    }

    /// Stores over the same position, unless that is much deeper, or else over the least useful one.
    #[inline(always)]
    pub(super) fn store(&self, key: u64, ply: usize, mut entry: TtEntry) {
        let bucket = self.bucket(key);
        let mut chosen = 0;
        let mut least = i32::MAX;
        for slot in 0..SLOTS {
            let old = bucket.entries[slot].load(Relaxed);
            let searches_ago = i32::from(self.age.wrapping_sub((old >> 59) as u8) % AGES);
            if old != 0 && bucket.checksums[slot].load(Relaxed) == checksum(key, old) {
                if searches_ago == 0 && entry.bound != Bound::Exact && entry.depth + 4 <= depth_of(old) {
                    return;
                }
                if entry.best == 0 {
                    entry.best = old as u16;
                }
                chosen = slot;
                break;
            }
            let worth = if old == 0 { i32::MIN } else { depth_of(old) - 4 * searches_ago };
            if worth < least {
                (chosen, least) = (slot, worth);
            }
        }
        let bits = entry.pack(ply, self.age);
        bucket.entries[chosen].store(bits, Relaxed);
        bucket.checksums[chosen].store(checksum(key, bits), Relaxed);
    }

    /// Thousandths of the table written by this search, from a sample.
    pub(super) fn hashfull(&self) -> u32 {
        let sample = self.buckets.iter().flat_map(|bucket| &bucket.entries).take(1000);
        sample
            .map(|entry| entry.load(Relaxed))
            .filter(|&bits| bits != 0 && (bits >> 59) as u8 == self.age)
            .count() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::search::value::mated_at;

    #[test]
    #[cfg(target_os = "linux")]
    fn every_page_is_in_memory_before_the_first_search() {
        let tt = TranspositionTable::new(8).unwrap();
        let mut pages = vec![0_u8; (8 << 20) / 4096];
        // SAFETY: the mapping is this long, and `pages` has a byte for each page of the smallest size.
        let (status, page) = unsafe {
            (
                libc::mincore(tt.buckets.as_ptr().cast_mut().cast(), 8 << 20, pages.as_mut_ptr()),
                libc::sysconf(libc::_SC_PAGESIZE),
            )
        };
        assert!(status == 0 && pages[..(8 << 20) / page as usize].iter().all(|page| page & 1 == 1));
    }

    #[test]
    fn a_table_that_cannot_fit_is_refused() {
        let error = TranspositionTable::new(usize::MAX).err().unwrap();
        assert!(error.to_string().contains("cannot reserve a hash table"), "{error}");
    }

    #[test]
    fn a_mate_keeps_its_distance_from_the_node() {
        let mut tt = TranspositionTable::new(1).unwrap();
        tt.next_search();
        let entry = TtEntry {
            best: 77,
            value: mated_at(9),
            raw_eval: -321,
            depth: 7,
            bound: Bound::Upper,
            was_pv: true,
        };
        tt.store(u64::MAX, 4, entry);
        assert_eq!(tt.probe(u64::MAX, 6), Some(TtEntry { value: mated_at(11), ..entry }));
        assert_eq!(tt.probe(u64::MAX - 1, 6), None);
        tt.clear();
        assert_eq!(tt.probe(u64::MAX, 6), None);
    }
}
