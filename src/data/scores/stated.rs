//! The scores of one game, before it is known whose they are.

use shakmaty::{ByColor, Color, KnownOutcome};

use super::comment::{self, Written};
use super::form::{Form, Perspective};
use crate::data::store::score;

/// How many of a side's last scores are held against the result, and the most that each counts.
const LAST_SCORES: usize = 6;
const HEAVIEST: i16 = 1000;
/// Scores foretell a result if they are this large on average.
const TELLING: i32 = 100;

/// Scores in one form, in the store's unit but with the signs that were written.
pub(in crate::data) struct Stated {
    pub(super) form: Form,
    /// Each with the number of its position and the side whose move it stands at.
    scores: Vec<(usize, Color, i16)>,
}

impl Stated {
    /// The score of a position that stands alone.
    pub(in crate::data) fn lone(form: Form, turn: Color, score: i16) -> Self {
        Self { form, scores: vec![(0, turn, score)] }
    }

    /// Reads a main line's comments, each after so many plies, in a game that `first` begins. Where
    /// they are in several forms, the most frequent one is taken.
    pub(in crate::data) fn of_comments(comments: &[(usize, &[u8])], first: Color) -> Option<Self> {
        let read = |&(plies, text)| comment::read(text).map(|(form, value)| (plies, form, value));
        let mut found: Vec<(usize, Form, Written)> = comments.iter().filter_map(read).collect();
        let mut counts = [0_usize; Form::Epd as usize];
        found.iter().for_each(|&(_, form, _)| counts[form as usize] += 1);
        let form = found.iter().map(|&(_, form, _)| form).max_by_key(|&form| counts[form as usize])?;
        found.retain(|&(plies, other, _)| other == form && (plies > 0 || form.is_after_move()));
        found.dedup_by_key(|&mut (plies, ..)| plies);
        // A bare 0/3 is more likely a person's tally.
        if form == Form::ScoreAndDepth && found.iter().all(|&(.., value)| value == Written::Whole(0)) {
            return None;
        }

        let mover = |plies: usize| first ^ plies.is_multiple_of(2);
        let has_pawns = found.iter().any(|(.., value)| matches!(value, Written::Pawns(_)));
        // In plies, the mover's own mates are odd and the opponent's even. In moves they soon are not.
        let counts_plies = found.iter().all(|&(plies, _, value)| match value {
            Written::Mate { distance, is_loss, counts_moves: false } => {
                let white_wins = is_loss == form.usual_viewpoint().negates(mover(plies));
                (white_wins == mover(plies).is_white()) == (distance % 2 == 1)
            }
            _ => true,
        });
        let convert = |(plies, _, value): (usize, Form, Written)| {
            let score = match value {
                Written::Pawns(centipawns) => score::centipawns(centipawns),
                Written::Whole(number) => {
                    score::centipawns(number.saturating_mul(if has_pawns { 100 } else { 1 }))
                }
                // Zero has no sign: the move has mated.
                Written::Mate { distance: 0, .. } if form.is_after_move() => {
                    mover(plies).fold_wb(1, -1) * score::mate_in(0)
                }
                Written::Mate { distance, is_loss, counts_moves } => {
                    let moves = if counts_plies && !counts_moves { distance.div_ceil(2) } else { distance };
                    score::mate_in(moves.max(1)) * if is_loss { -1 } else { 1 }
                }
            };
            (plies - usize::from(!form.is_after_move()), mover(plies), score)
        };
        (!found.is_empty()).then(|| Self { form, scores: found.into_iter().map(convert).collect() })
    }

    /// White's score in each position up to the last that has one, if they are of this `viewpoint`.
    pub(super) fn for_white(&self, viewpoint: Perspective) -> Vec<Option<i16>> {
        let mut scores = vec![None; self.scores.last().map_or(0, |last| last.0 + 1)];
        for &(position, mover, score) in &self.scores {
            scores[position] = Some(if viewpoint.negates(mover) { -score } else { score });
        }
        scores
    }

    /// The point of view from which the last scores foretell the result, if they do from any.
    pub(super) fn vote(&self, outcome: Option<KnownOutcome>) -> Option<Perspective> {
        let winner = outcome?.winner()?;
        let fewest = if matches!(self.form, Form::PositionLine | Form::Epd) { 1 } else { 2 };
        let mean_for_winner = |side: Color| {
            let own = self.scores.iter().rev().filter(|&&(_, mover, _)| mover == side).take(LAST_SCORES);
            let weights = own.map(|&(.., score)| i32::from(score.clamp(-HEAVIEST, HEAVIEST)));
            let (count, sum) = weights.fold((0, 0), |(count, sum), weight| (count + 1, sum + weight));
            (count >= fewest).then(|| winner.fold_wb(sum, -sum) / count)
        };
        // White's scores are the same from the two likely points of view, so they may be missing.
        let means = ByColor {
            white: mean_for_winner(Color::White).unwrap_or(TELLING),
            black: mean_for_winner(Color::Black)?,
        };
        means
            .iter()
            .all(|mean| mean.abs() >= TELLING)
            .then(|| Perspective::negating(means.map(|mean| mean < 0)))
    }
}
