//! What speaks for and against the way that labels were read.
//!
//! The positions of a game rise and fall together, so a game has one vote, however long it is.

use std::ops::AddAssign;

use shakmaty::{ByColor, Color};

/// How many standard deviations from an even split put a reading beyond doubt: seven votes of seven.
const SURE_DEVIATIONS: f64 = 2.5;
/// How many it takes to believe that every label of a file has the wrong sign.
const UNHEARD_OF_DEVIATIONS: f64 = 6.0;
/// How many unbroken alternations show that a part of a file has another view.
const PLAIN_GAMES: u64 = 3;

/// Votes for and against.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Tally {
    pub(super) agreeing: u64,
    pub(super) opposed: u64,
}

impl Tally {
    pub(super) fn count(&mut self, agrees: bool) {
        if agrees { self.agreeing += 1 } else { self.opposed += 1 }
    }

    pub(super) fn total(self) -> u64 {
        self.agreeing + self.opposed
    }

    pub(super) fn reversed(self) -> Self {
        Self { agreeing: self.opposed, opposed: self.agreeing }
    }

    /// The share that agrees. With no votes it is NaN, which fails every comparison.
    fn share(self) -> f64 {
        self.agreeing as f64 / self.total() as f64
    }

    /// Whether at least this share agrees, and by so many standard deviations more than a half.
    pub(super) fn is_clear(self, share: f64, deviations: f64) -> bool {
        let margin = self.agreeing as f64 - self.opposed as f64;
        self.share() >= share && margin >= deviations * (self.total() as f64).sqrt()
    }

    /// Whether this mostly agrees and `other` mostly does not, by more than chance explains.
    fn is_far_above(self, other: Self, deviations: f64) -> bool {
        let largest_error = 0.5 * (1.0 / self.total() as f64 + 1.0 / other.total() as f64).sqrt();
        self.share() > 0.55
            && other.share() < 0.45
            && self.share() - other.share() >= deviations * largest_error
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.agreeing += other.agreeing;
        self.opposed += other.opposed;
    }
}

/// How much it takes to refuse a reading.
#[derive(Clone, Copy)]
pub(super) struct Proof {
    /// This many games whose labels change sign with every ply,
    pub(super) games: u64,
    /// or this many standard deviations in the net's votes.
    pub(super) deviations: f64,
    /// Whether it is enough that the labels go against the net for both movers alike. That may be the net's fault.
    pub(super) trusts_net: bool,
}

/// The evidence on the signs of scores, or of results.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Signs {
    /// Games whose labels keep their sign from ply to ply, against those in which it alternates.
    pub(super) neighbours: Tally,
    /// Those in which it alternates for long, and without a break. Engines that only disagree hardly ever do that.
    pub(super) unbroken_alternations: u64,
    /// Games whose labels favour the side that the net does, apart for each mover's positions.
    pub(super) net: ByColor<Tally>,
}

impl Signs {
    pub(super) fn net_of_both(&self) -> Tally {
        let mut both = self.net.white;
        both += self.net.black;
        both
    }

    /// The movers whose labels clearly have the wrong sign, if there are any.
    pub(super) fn wrong_movers(&self, proof: Proof) -> Option<ByColor<bool>> {
        let only = |wrong: Color| Some(ByColor::new_with(|mover| mover == wrong));
        let ByColor { white, black } = self.net;
        // A net that misjudges some positions does so for both movers, so each is the other's control.
        if black.is_far_above(white, proof.deviations) {
            return only(Color::White);
        }
        let Tally { agreeing, opposed } = self.neighbours;
        let most_alternate = opposed >= proof.games && 2 * opposed > agreeing;
        let some_plainly_do = self.unbroken_alternations >= PLAIN_GAMES.max(self.neighbours.total() / 100);
        if most_alternate || some_plainly_do || white.is_far_above(black, proof.deviations) {
            return only(Color::Black);
        }
        // With no control, the mover's view shows as Black's. But hardly any file is Black's throughout.
        let deviations = if white.total() == 0 { proof.deviations } else { UNHEARD_OF_DEVIATIONS };
        if proof.trusts_net && self.net_of_both().reversed().is_clear(0.75, deviations) {
            return Some(self.net.map(|votes| votes.total() > 0));
        }
        None
    }

    /// Only Black's positions tell White's view from the mover's, where there are any.
    fn is_beyond_doubt(&self, has_black_movers: bool) -> bool {
        let telling = if has_black_movers { self.net.black } else { self.net.white };
        telling.is_clear(0.6, SURE_DEVIATIONS) && self.net.white.share() >= 0.6
    }
}

impl AddAssign for Signs {
    fn add_assign(&mut self, other: Self) {
        self.neighbours += other.neighbours;
        self.unbroken_alternations += other.unbroken_alternations;
        self.net.white += other.net.white;
        self.net.black += other.net.black;
    }
}

/// The evidence of some games. In each tally on the unit, a few positions of each game vote.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::data) struct Evidence {
    pub(super) scores: Signs,
    pub(super) results: Signs,
    pub(super) unit_fits: Tally,
    pub(super) too_small: Tally,
    pub(super) too_large: Tally,
    /// Whether the net favours White, in the games that White lost, drew and won.
    pub(super) white_is_better: [Tally; 3],
}

impl Evidence {
    pub(in crate::data) fn confirms_score_view(&self, has_black_movers: bool) -> bool {
        self.scores.is_beyond_doubt(has_black_movers)
    }

    pub(in crate::data) fn confirms_result_view(&self, has_black_movers: bool) -> bool {
        self.results.is_beyond_doubt(has_black_movers)
    }

    pub(in crate::data) fn confirms_unit(&self) -> bool {
        self.unit_fits.is_clear(0.6, SURE_DEVIATIONS)
    }

    /// Classes may be numbered in any order, such as 0 for Black, 1 for White and 2 for a draw.
    pub(in crate::data) fn confirms_coding(&self) -> bool {
        let [lost, drawn, won] = self.white_is_better;
        let is_out_of_order =
            lost.is_far_above(drawn, SURE_DEVIATIONS) || drawn.is_far_above(won, SURE_DEVIATIONS);
        won.share() > 0.6 && lost.share() < 0.4 && !is_out_of_order
    }
}

impl AddAssign for Evidence {
    fn add_assign(&mut self, other: Self) {
        self.scores += other.scores;
        self.results += other.results;
        self.unit_fits += other.unit_fits;
        self.too_small += other.too_small;
        self.too_large += other.too_large;
        for (own, other) in self.white_is_better.iter_mut().zip(other.white_is_better) {
            *own += other;
        }
    }
}
