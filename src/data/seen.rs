//! A set of game hashes in under 12 bytes each, even while it grows.
//!
//! The standard set doubles, and holds both tables as it does: up to 30 bytes a game. Here each of
//! many small tables grows by a quarter on its own.

const BUCKET_BITS: u32 = 8;

/// Hashes met so far.
pub(super) struct Seen(Vec<Bucket>);

/// Open addressing with linear probing; zero marks a free slot.
#[derive(Clone, Default)]
struct Bucket {
    slots: Vec<u64>,
    len: usize,
}

impl Seen {
    pub(super) fn new() -> Self {
        Self(vec![Bucket::default(); 1 << BUCKET_BITS])
    }

    /// Adds `hash`, and returns whether it is new.
    pub(super) fn insert(&mut self, hash: u64) -> bool {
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

    pub(super) fn contains(&self, hash: u64) -> bool {
        let bucket = &self.0[(hash >> (u64::BITS - BUCKET_BITS)) as usize];
        bucket.len > 0 && bucket.slots[bucket.slot_for(hash.max(1))] != 0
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn it_agrees_with_the_standard_set_in_twelve_bytes_a_hash() {
        let (mut seen, mut plain) = (Seen::new(), HashSet::new());
        for number in 0..600_000_u64 {
            let hash = xxh3_64(&(number * number % 500_009).to_le_bytes());
            assert_eq!(seen.contains(hash), plain.contains(&hash));
            assert_eq!(seen.insert(hash), plain.insert(hash));
        }
        let bytes: usize = seen.0.iter().map(|bucket| 8 * bucket.slots.len()).sum();
        assert!(bytes < 12 * plain.len(), "{bytes} bytes for {}", plain.len());
    }
}
