//! The choices that are made by hashing: the order of the games, and which of them are held out.
//!
//! A hash needs no state, so any thread can make any choice, in any order, and get the same answer.

/// The source of a visit's random draws. Each visit seeds one of its own.
pub(super) type Generator = rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) const DEFAULT_VALIDATION_FRACTION: f64 = 0.02;

/// A well-stirred hash of two numbers.
#[inline]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&a.to_le_bytes(), b)
}

/// Whether a game belongs to validation. It goes by [`Games::split_hash`](crate::data::Games::split_hash)
/// and by no seed, so a game is on the same side in every run and every collection.
pub(crate) fn is_held_out(split_hash: Option<u64>, fraction: f64) -> bool {
    split_hash.is_some_and(|hash| as_fraction(mix(hash, 0)) < fraction)
}

/// A hash as a number from 0 up to 1, made of as many of its high bits as an f64 holds.
fn as_fraction(hash: u64) -> f64 {
    const BITS: u32 = f64::MANTISSA_DIGITS;
    (hash >> (u64::BITS - BITS)) as f64 / 2_u64.pow(BITS) as f64
}

/// Where `index` goes in the shuffle of `0..length` that `key` picks. It takes no memory, which
/// matters at 100 million games.
pub(super) fn permute(mut index: u64, length: u64, key: u64) -> u64 {
    debug_assert!(index < length);
    let bits = u64::BITS - length.leading_zeros();
    // The network shuffles a larger range. Repeating it comes back inside ours, and is still a shuffle.
    loop {
        index = feistel(index, bits.div_ceil(2), key);
        if index < length {
            return index;
        }
    }
}

/// A Feistel network, which shuffles the numbers of `2 * half_bits` bits. Each round stirs one half
/// with a hash of the other. That can be undone, so no two numbers end in the same place.
#[inline]
fn feistel(number: u64, half_bits: u32, key: u64) -> u64 {
    const ROUNDS: u64 = 4;
    let mask = (1 << half_bits) - 1;
    let mut high = number >> half_bits;
    let mut low = number & mask;
    for round in 0..ROUNDS {
        let stirred = high ^ (mix(low * ROUNDS + round, key) & mask);
        high = low;
        low = stirred;
    }
    high << half_bits | low
}
