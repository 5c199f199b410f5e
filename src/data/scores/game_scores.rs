//! The scores of one game, with the signs that were written.

use shakmaty::{ByColor, Chess, Color, KnownOutcome, Position};

use super::comment::{self, Form, RawScore, Reading};
use super::perspective::Perspective;
use crate::data::store::score;

/// No engines score this many opening moves in a row as exactly level.
const BOOK_ZEROS: usize = 4;
/// No person writes this many comments like `1/2` in a game.
const ENGINE_COMMENTS: usize = 6;
/// A change of score that a mistake explains, and not the search's noise.
const SWING: i32 = 50;
/// Beyond this a game is decided: any move will do, and a change of score means little.
pub(super) const DECIDED: i16 = 1000;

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
    /// Reads a main line's comments, each after so many plies. Where they are in several forms, the
    /// most frequent one is taken.
    pub(in crate::data) fn of_comments(comments: &[(usize, &[u8])], start: &Chess) -> Option<Self> {
        let mut readings: Vec<_> =
            comments.iter().filter_map(|&(plies, text)| Some((plies, comment::read(text)?))).collect();
        drop_persons_numbers(&mut readings);
        let mut counts = [0_usize; Form::COUNT];
        readings.iter().for_each(|(_, reading)| counts[reading.form as usize] += 1);
        let form =
            readings.iter().map(|(_, reading)| reading.form).max_by_key(|&form| counts[form as usize])?;
        let mut found: Vec<_> =
            readings.into_iter().map(|(plies, it)| (plies, it.form, it.value, it.depth)).collect();
        found.retain(|&(plies, other, ..)| other == form && (plies > 0 || form.is_after_move()));
        found.dedup_by_key(|&mut (plies, ..)| plies);
        // A bare 0/3 is more likely a person's tally.
        if form == Form::ScoreAndDepth && found.iter().all(|&(.., value, _)| value == RawScore::Whole(0)) {
            return None;
        }

        let mover = |plies: usize| start.turn() ^ plies.is_multiple_of(2);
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
            let position = plies - usize::from(!form.is_after_move());
            Entry { position, mover: mover(plies), score, depth }
        };
        let scores = Self { form, scores: found.into_iter().map(convert).collect() };
        (!scores.scores.is_empty() && (form != Form::Bare || scores.are_whites_after_moves()))
            .then_some(scores)
    }

    /// A bare number says neither whose it is nor of which position. But the mover's would alternate
    /// in sign, and a move can only spoil a position, so scores after moves swing against the mover.
    fn are_whites_after_moves(&self) -> bool {
        let mut pairs = 0;
        let mut alternations = 0;
        let mut swings = 0;
        let mut lost = 0;
        let mut gained = 0;
        for pair in self.scores.windows(2).filter(|pair| pair[0].position + 1 == pair[1].position) {
            let [before, after] = [0, 1].map(|at| i32::from(pair[at].score.clamp(-DECIDED, DECIDED)));
            let loss = pair[1].mover.fold_wb(before - after, after - before);
            pairs += 1;
            alternations += i32::from(before * after < 0);
            swings += i32::from(loss >= SWING);
            lost += if loss >= SWING { loss } else { 0 };
            gained += if loss <= -SWING { -loss } else { 0 };
        }
        3 * alternations <= pairs && swings >= 3 && lost >= 3 * gained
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

    pub(super) fn len(&self) -> usize {
        self.scores.len()
    }
}

/// Keeps weak readings only where the game's other comments show that a program wrote them.
fn drop_persons_numbers(readings: &mut Vec<(usize, Reading)>) {
    let of = |form| readings.iter().map(|(_, reading)| reading).filter(move |reading| reading.form == form);
    let has_signs = of(Form::Bare).any(|reading| !reading.is_weak);
    let is_centipawns = !of(Form::ScoreAndDepth).any(|reading| matches!(reading.value, RawScore::Pawns(_)))
        && (of(Form::ScoreAndDepth).count() >= ENGINE_COMMENTS
            || of(Form::ScoreAndDepth)
                .any(|reading| !reading.is_weak && reading.value != RawScore::Whole(0)));
    readings.retain(|(_, it)| !it.is_weak || if it.form == Form::Bare { has_signs } else { is_centipawns });
}
