//! Holds the labels of one game against each other, and against the built-in net.

use std::sync::Arc;

use anyhow::Result;
use shakmaty::{ByColor, Chess, Color, Position};

use super::evidence::{Evidence, Signs, Tally};
use crate::chess::board::see_ge;
use crate::net::{Accumulators, Network};

/// How many positions of a game the net judges for each mover.
const POSITIONS_PER_MOVER: usize = 3;
/// Under this many centipawns a value favours nobody.
const LEVEL: f64 = 40.0;
/// Two engines often disagree on who is better, but seldom by this much.
const CLEAR_LEAD: f64 = 100.0;
/// How many plies in which the lead is clear give a game its vote, and how many are a long time.
const FEWEST_PAIRS: u64 = 3;
const MANY_PAIRS: u64 = 10;
/// What a won game counts for beside scores.
const WON: f64 = 1000.0;
/// A score in the right unit is mostly so many times the net's value.
const FITTING_RATIOS: std::ops::Range<f64> = 0.2..10.0;
/// One that is this many times larger or smaller speaks for another unit.
const ABSURD_RATIO: f64 = 25.0;

/// A position with its labels as they were read, for White.
pub(in crate::data) struct Labelled<'a> {
    pub(in crate::data) position: &'a Chess,
    /// The side that a [`Perspective`](super::Perspective) calls the mover.
    pub(in crate::data) mover: Color,
    /// In centipawns, and infinite for a mate or any other sure win.
    pub(in crate::data) score: Option<f64>,
    /// 1, 0 or -1.
    pub(in crate::data) result: Option<i32>,
}

impl Labelled<'_> {
    fn score_value(&self) -> f64 {
        self.score.unwrap_or(0.0)
    }

    fn result_value(&self) -> f64 {
        WON * f64::from(self.result.unwrap_or(0))
    }
}

/// How many men of `one` stand on the same squares in `other`, and the most that either has.
fn men_in_place(one: &Chess, other: &Chess) -> (usize, usize) {
    let in_place = |side| (one.board().by_color(side) & other.board().by_color(side)).count();
    let men = one.board().occupied().count().max(other.board().occupied().count());
    (in_place(Color::White) + in_place(Color::Black), men)
}

/// Whether two neighbouring rows of a table may well be of one game. To err towards yes only loses votes.
pub(in crate::data) fn is_same_game(one: &Chess, other: &Chess) -> bool {
    let (in_place, men) = men_in_place(one, other);
    3 * in_place >= 2 * men || in_place + 4 >= men
}

/// A move takes at most two men from their squares.
fn is_one_ply_apart(one: &Chess, other: &Chess) -> bool {
    let (in_place, men) = men_in_place(one, other);
    one.turn() != other.turn() && in_place + 2 >= men
}

/// A position with its labels, and the net's value.
type Judged<'a> = (&'a Labelled<'a>, f64);

pub(in crate::data) struct Witness {
    network: Arc<Network>,
    accumulators: Accumulators,
}

impl Witness {
    pub(in crate::data) fn new() -> Result<Self> {
        let network = Network::embedded()?;
        Ok(Self { accumulators: network.accumulators(), network })
    }

    /// The votes of one game, whose positions are in order.
    pub(in crate::data) fn examine<'a>(&mut self, game: &'a [Labelled<'a>]) -> Evidence {
        let mut evidence = Evidence::default();
        neighbours_vote(&mut evidence.scores, game, Labelled::score_value);
        neighbours_vote(&mut evidence.results, game, Labelled::result_value);
        let judged = ByColor::new_with(|mover| self.judge_some(game, mover));
        net_votes(&mut evidence.scores, &judged, Labelled::score_value);
        net_votes(&mut evidence.results, &judged, Labelled::result_value);
        for (row, value) in judged.into_iter().flatten() {
            let ratio = (row.score_value() / value).abs();
            if ratio.is_normal() {
                evidence.unit_fits.count(FITTING_RATIOS.contains(&ratio));
                evidence.too_small.count(ratio < 1.0 / ABSURD_RATIO);
                evidence.too_large.count(ratio > ABSURD_RATIO);
            }
            if let Some(result) = row.result {
                evidence.white_is_better[(result + 1) as usize].count(value > 0.0);
            }
        }
        evidence
    }

    /// A few of a mover's positions from all through the game, in which the net favours a side.
    fn judge_some<'a>(&mut self, game: &'a [Labelled<'a>], mover: Color) -> Vec<Judged<'a>> {
        let own: Vec<&Labelled> = game.iter().filter(|row| row.mover == mover).collect();
        let step = own.len().div_ceil(POSITIONS_PER_MOVER).max(1);
        let sample = own.into_iter().skip(step / 2).step_by(step);
        sample.map(|row| (row, self.value(row.position))).filter(|(_, value)| value.abs() >= LEVEL).collect()
    }

    /// The net's centipawns for White, once the side to move has made any capture that wins material.
    fn value(&mut self, position: &Chess) -> f64 {
        let mut best = self.network.logit(position, &mut self.accumulators);
        for capture in position.capture_moves() {
            if see_ge(position, capture.into(), 1) {
                let mut after = position.clone();
                after.play_unchecked(capture);
                best = best.max(-self.network.logit(&after, &mut self.accumulators));
            }
        }
        f64::from(position.turn().fold_wb(best, -best) * self.network.scale().centipawns_per_logit)
    }
}

/// A lead lasts from one ply to the next. Read from the wrong view, it changes sides every time.
fn neighbours_vote<'a>(signs: &mut Signs, game: &[Labelled<'a>], label: fn(&Labelled<'a>) -> f64) {
    let mut pairs = Tally::default();
    for [one, next] in game.array_windows() {
        let are_clear = label(one).abs() >= CLEAR_LEAD && label(next).abs() >= CLEAR_LEAD;
        if are_clear && is_one_ply_apart(one.position, next.position) {
            pairs.count((label(one) > 0.0) == (label(next) > 0.0));
        }
    }
    if pairs.total() >= FEWEST_PAIRS {
        signs.neighbours.count(pairs.opposed < 4 * pairs.agreeing);
    }
    if pairs.opposed >= MANY_PAIRS && pairs.agreeing == 0 {
        signs.unbroken_alternations += 1;
    }
}

/// A vote for each mover on whether its labels favour the side that the net does.
fn net_votes<'a>(signs: &mut Signs, judged: &ByColor<Vec<Judged<'a>>>, label: fn(&Labelled<'a>) -> f64) {
    let mut agreement: ByColor<f64> = judged.as_ref().map(|rows| {
        let telling = rows.iter().filter(|(row, _)| label(row).abs() >= LEVEL);
        telling.map(|(row, value)| label(row).signum() * value).sum()
    });
    // Where the neighbours show that both movers have one view, any difference between them is the net's.
    if signs.neighbours.agreeing > 0 {
        agreement = ByColor::new_with(|_| agreement.white + agreement.black);
    }
    for mover in Color::ALL.into_iter().filter(|&mover| agreement[mover] != 0.0) {
        signs.net[mover].count(agreement[mover] > 0.0);
    }
}
