//! Who plays each game of a schedule, with which colour and from which opening.

use shakmaty::{ByColor, Color};

/// In each round every pairing plays one opening with both colours, so that more rounds begin with
/// the games of fewer.
#[derive(Clone, Copy)]
pub(super) struct Pairings<'a> {
    pub(super) sides: &'a [[usize; 2]],
    /// How many openings there are.
    pub(super) openings: u64,
}

impl Pairings<'_> {
    fn count(self) -> u64 {
        self.sides.len() as u64
    }

    /// The pairing that plays game `index`.
    pub(super) fn pairing(self, index: u64) -> usize {
        (index / 2 % self.count()) as usize
    }

    /// The colour of the pairing's first player.
    pub(super) fn first_colour(index: u64) -> Color {
        Color::from_white(index.is_multiple_of(2))
    }

    pub(super) fn players(self, index: u64) -> ByColor<usize> {
        let sides = self.sides[self.pairing(index)];
        ByColor::new_with(|colour| sides[usize::from(colour != Self::first_colour(index))])
    }

    /// No opening is used again until all have been, and no pairing has one again until it has had all.
    pub(super) fn opening(self, index: u64) -> u64 {
        let pair = index / 2;
        let round = index / 2 / self.count();
        // After this many rounds a pairing would be back at its first opening, so all move on by one.
        let cycle = self.openings / gcd(self.openings, self.count());
        (pair + round / cycle) % self.openings
    }
}

/// The greatest common divisor.
pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn openings_repeat_as_late_as_they_can() {
        for (count, openings) in [(1, 5), (10, 4000), (6, 8), (3, 3), (10, 4), (4, 1)] {
            let pairings = Pairings { sides: &vec![[0, 1]; count], openings };
            let distinct = |step: usize| {
                let pairs = (0..).step_by(step).take(openings as usize);
                pairs.map(|pair: u64| pairings.opening(2 * pair)).collect::<HashSet<_>>().len() as u64
            };
            assert_eq!((distinct(1), distinct(count)), (openings, openings), "{count} pairings");
            assert!((0..50).all(|pair| pairings.opening(2 * pair) == pairings.opening(2 * pair + 1)));
        }
    }
}
