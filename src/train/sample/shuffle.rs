//! Randomness that can be looked up by index, so that no thread depends on another.

pub(crate) const DEFAULT_VALIDATION_FRACTION: f64 = 0.02;

/// Whether a game belongs to validation. It goes by the hash of the moves and by no seed, so a game
/// is on the same side in every run and every collection.
pub(crate) fn is_held_out(game_hash: u64, fraction: f64) -> bool {
    ((mix(game_hash, 0) >> 11) as f64) < fraction * (1_u64 << 53) as f64
}

/// A well-stirred hash of two numbers.
pub(super) fn mix(a: u64, b: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&a.to_le_bytes(), b)
}

/// Where `index` goes in the shuffle of `0..length` that `key` picks. It takes no memory, which
/// matters at 100 million games.
pub(super) fn permute(mut index: u64, length: u64, key: u64) -> u64 {
    let half = (u64::BITS - length.leading_zeros()).div_ceil(2);
    let mask = (1 << half) - 1;
    // A Feistel network permutes a power of four; repeating it comes back inside the range.
    loop {
        let (mut left, mut right) = (index >> half, index & mask);
        for round in 0..4 {
            (left, right) = (right, left ^ (mix(right << 2 | round, key) & mask));
        }
        index = left << half | right;
        if index < length {
            return index;
        }
    }
}
