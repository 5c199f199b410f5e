//! The scores of one game, before it is known whose they are.

use shakmaty::{ByColor, Chess, Color, KnownOutcome, Position};

use super::comment::{self, Form, RawScore};
use super::perspective::Perspective;
use crate::data::store::score;

/// How many of a side's last scores are held against the result, and the most that each counts.
const LAST_SCORES: usize = 6;
const VOTE_CLAMP: i16 = 1000;
/// Scores foretell a result if they are this large on average.
const DECISIVE_MEAN: i32 = 100;
/// No engines score this many opening moves in a row as exactly level.
const BOOK_ZEROS: usize = 4;

/// Scores in one form, in the store's unit but with the signs that were written.
pub(in crate::data) struct GameScores {
    pub(super) form: Form,
    scores: Vec<Entry>,
}

struct Entry {
    /// How many plies lead to the position that it scores.
    position: usize,
    /// The side whose move it stands at.
    mover: Color,
    score: i16,
    depth: Option<i32>,
}

impl GameScores {
    /// The score of a position that stands alone.
    pub(in crate::data) fn lone(form: Form, turn: Color, score: i16) -> Self {
        Self { form, scores: vec![Entry { position: 0, mover: turn, score, depth: None }] }
    }

    /// Reads a main line's comments, each after so many plies, in a game that `first` begins. Where
    /// they are in several forms, the most frequent one is taken.
    pub(in crate::data) fn of_comments(comments: &[(usize, &[u8])], first: Color) -> Option<Self> {
        let read =
            |&(plies, text)| comment::read(text).map(|(form, value, depth)| (plies, form, value, depth));
        let mut found: Vec<_> = comments.iter().filter_map(read).collect();
        let mut counts = [0_usize; Form::Epd as usize];
        found.iter().for_each(|&(_, form, ..)| counts[form as usize] += 1);
        let form = found.iter().map(|&(_, form, ..)| form).max_by_key(|&form| counts[form as usize])?;
        found.retain(|&(plies, other, ..)| other == form && (plies > 0 || form.is_after_move()));
        found.dedup_by_key(|&mut (plies, ..)| plies);
        // A bare 0/3 is more likely a person's tally.
        if form == Form::ScoreAndDepth && found.iter().all(|&(.., value, _)| value == RawScore::Whole(0)) {
            return None;
        }

        let mover = |plies: usize| first ^ plies.is_multiple_of(2);
        let has_pawns = found.iter().any(|(.., value, _)| matches!(value, RawScore::Pawns(_)));
        // In plies, the mover's own mates are odd and the opponent's even. In moves they soon are not.
        let counts_plies = found.iter().all(|&(plies, _, value, _)| match value {
            RawScore::Mate { distance, is_loss, counts_moves: false } => {
                let white_wins = is_loss == form.usual_perspective().negates(mover(plies));
                (white_wins == mover(plies).is_white()) == (distance % 2 == 1)
            }
            _ => true,
        });
        let convert = |(plies, _, value, depth): (usize, Form, RawScore, _)| {
            let score = match value {
                RawScore::Pawns(centipawns) => score::centipawns(centipawns),
                RawScore::Whole(number) => {
                    score::centipawns(number.saturating_mul(if has_pawns { 100 } else { 1 }))
                }
                // Zero has no sign: the move has mated.
                RawScore::Mate { distance: 0, .. } if form.is_after_move() => {
                    mover(plies).fold_wb(1, -1) * score::mate_in(0)
                }
                RawScore::Mate { distance, is_loss, counts_moves } => {
                    let moves = if counts_plies && !counts_moves { distance.div_ceil(2) } else { distance };
                    score::mate_in(moves.max(1)) * if is_loss { -1 } else { 1 }
                }
            };
            Entry { position: plies - usize::from(!form.is_after_move()), mover: mover(plies), score, depth }
        };
        (!found.is_empty()).then(|| Self { form, scores: found.into_iter().map(convert).collect() })
    }

    /// Drops the zeros that programs write for a book move, or for an engine that reports nothing.
    pub(in crate::data) fn without_placeholders(
        mut self,
        start: &Chess,
        outcome: Option<KnownOutcome>,
    ) -> Option<Self> {
        let is_decisive = outcome.is_some_and(|outcome| outcome.winner().is_some());
        let reports =
            ByColor::new_with(|side| self.scores.iter().any(|entry| entry.mover == side && entry.score != 0));
        // Only a draw can be level for both sides throughout.
        let may_be_level = !is_decisive && !reports.white && !reports.black;
        let leading =
            self.scores.iter().take_while(|entry| entry.score == 0 && entry.depth.is_none()).count();
        if leading >= BOOK_ZEROS && start.board() == Chess::default().board() {
            self.scores.drain(..leading);
        }
        self.scores.retain(|entry| {
            let is_searched = entry.depth.is_none_or(|depth| depth > 1);
            entry.score != 0 || is_searched && (reports[entry.mover] || may_be_level)
        });
        (!self.scores.is_empty()).then_some(self)
    }

    /// White's score in each position up to the last that has one, if they are of this `perspective`.
    pub(super) fn for_white(&self, perspective: Perspective) -> Vec<Option<i16>> {
        let mut scores = vec![None; self.scores.last().map_or(0, |last| last.position + 1)];
        for &Entry { position, mover, score, .. } in &self.scores {
            scores[position] = Some(if perspective.negates(mover) { -score } else { score });
        }
        scores
    }

    /// The perspective from which the last scores foretell the result, if they do from any.
    pub(super) fn vote(&self, outcome: Option<KnownOutcome>) -> Option<Perspective> {
        let winner = outcome?.winner()?;
        let fewest = if matches!(self.form, Form::PositionLine | Form::Epd) { 1 } else { 2 };
        let mean_for_winner = |side: Color| {
            let own = self.scores.iter().rev().filter(|entry| entry.mover == side).take(LAST_SCORES);
            let weights = own.map(|entry| i32::from(entry.score.clamp(-VOTE_CLAMP, VOTE_CLAMP)));
            let (count, sum) = weights.fold((0, 0), |(count, sum), weight| (count + 1, sum + weight));
            (count >= fewest).then(|| winner.fold_wb(sum, -sum) / count)
        };
        // White's scores are the same from the two likely perspectives, so they may be missing.
        let means = ByColor {
            white: mean_for_winner(Color::White).unwrap_or(DECISIVE_MEAN),
            black: mean_for_winner(Color::Black)?,
        };
        means
            .iter()
            .all(|mean| mean.abs() >= DECISIVE_MEAN)
            .then(|| Perspective::negating(means.map(|mean| mean < 0)))
    }
}
