//! The count of a match.

use serde::Serialize;

/// The games between two players, from the first one's side. They are added in playing order, so
/// that each two make a colour-swapped pair.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Tally {
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    /// How many pairs gave 0, 1/2, 1, 3/2 and 2 points.
    pub(crate) pentanomial: [u64; 5],
    #[serde(skip)]
    unpaired: Option<usize>,
}

impl Tally {
    /// Adds a game: 0 for a loss, 1 for a draw, 2 for a win.
    pub(crate) fn add(&mut self, half_points: usize) {
        *[&mut self.losses, &mut self.draws, &mut self.wins][half_points] += 1;
        match self.unpaired.take() {
            Some(first) => self.pentanomial[first + half_points] += 1,
            None => self.unpaired = Some(half_points),
        }
    }

    pub(crate) fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    pub(crate) fn points(&self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }
}
