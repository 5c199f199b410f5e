//! A subset of numbered games in little over a bit each, with access by rank.

const BLOCK_WORDS: usize = 8;

/// Which games are left after filters and de-duplication.
pub(super) struct Selection {
    words: Vec<u64>,
    /// How many games are kept before each block of words.
    kept_before: Vec<usize>,
}

impl Selection {
    /// Game `n` is kept if bit `n % 64` of word `n / 64` is set.
    pub(super) fn new(words: Vec<u64>) -> Self {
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
    use super::*;

    #[test]
    fn it_agrees_with_a_list_of_the_kept_games() {
        let word = |n: u64| if n % 40 < 20 { 0 } else { n.wrapping_mul(0x9e37_79b9_7f4a_7c15) };
        let words: Vec<u64> = (0..130).map(word).collect();
        let kept: Vec<usize> = (0..130 * 64).filter(|n| words[n / 64] >> (n % 64) & 1 == 1).collect();
        let selection = Selection::new(words);
        assert_eq!((0..).map_while(|rank| selection.nth(rank)).collect::<Vec<_>>(), kept);
    }
}
