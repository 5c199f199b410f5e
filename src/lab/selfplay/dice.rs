//! Choices that look random, and yet never come out alike twice.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Each lap of one key makes another series of choices, until every series has been made. So games
/// from one start all differ, with no list of those played so far.
pub(super) struct Dice {
    /// Depends on the key and the choices so far, and not on the lap.
    state: u64,
    /// The lap's number, less the digits that choices have used.
    lap: u64,
}

impl Dice {
    pub(super) fn new(key: u64, seed: u64, lap: u64) -> Self {
        Self { state: mix(seed, key), lap }
    }

    /// A number below `count`: the lap's next digit in that base, shifted at random.
    pub(super) fn pick(&mut self, count: usize) -> usize {
        let count = count as u64;
        let choice = (self.lap % count + self.state % count) % count;
        (self.lap, self.state) = (self.lap / count, mix(self.state, choice));
        choice as usize
    }

    /// Whether an earlier lap made the same choices.
    pub(super) fn has_repeated(&self) -> bool {
        self.lap > 0
    }
}

pub(super) fn mix(seed: u64, number: u64) -> u64 {
    xxh3_64_with_seed(&number.to_le_bytes(), seed)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn laps_differ_until_the_choices_run_out() {
        let throw = |seed, lap| {
            let mut dice = Dice::new(3, seed, lap);
            let first = dice.pick(4);
            // As in chess, one choice decides how many follow.
            ([first, dice.pick(5 + first), dice.pick(3)], dice.has_repeated())
        };
        let fresh: Vec<_> =
            (0..500).map(|lap| throw(1, lap)).filter(|(_, has_repeated)| !has_repeated).collect();
        assert_eq!((fresh.len(), fresh.iter().collect::<HashSet<_>>().len()), (78, 78));
        assert!((0..60).all(|lap| !throw(1, lap).1));
        assert!((0..60).filter(|&lap| throw(1, lap) == throw(2, lap)).count() < 10);
    }
}
