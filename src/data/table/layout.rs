//! What the numbers of a table mean: the unit, the coding of results, and whose view each takes.
//!
//! The witness is the material on the board. Scores and results that agree with each other prove
//! nothing, since both may be the mover's.

use std::fmt;

use anyhow::{Result, ensure};
use shakmaty::{ByColor, Position};

use super::cells::{ResultCell, ResultCoding, ScoreCell, ScoreUnit, stored_score};
use super::syntax::{Row, misfit};
use crate::data::filters::Filters;
use crate::data::labelled::Fault;
use crate::data::scores::{Perspective, material_lead};
use crate::data::store::score;

const UNIT_FLAG: &str = "--score-unit centipawns|pawns (data.score_unit)";
const SCORE_VIEW_FLAG: &str = "--score-view white|mover (data.score_view)";
const CODING_FLAG: &str = "--result-coding 1/0.5/0|2/1/0|1/0/-1 (data.result_coding)";
const RESULT_VIEW_FLAG: &str = "--result-view white|mover (data.result_view)";
/// How many standard deviations a majority must lie from an even split: seven rows of seven do.
const CLEAR_DEVIATIONS: f64 = 2.5;
/// How many rows it takes to overrule what a format defines.
const OVERRULING_ROWS: f64 = 20.0;

/// What holds for a kind of table unless its sample shows otherwise.
#[derive(Clone, Copy, Default)]
pub(super) struct Convention {
    pub(super) unit: Option<ScoreUnit>,
    pub(super) coding: Option<ResultCoding>,
    pub(super) score_view: Option<Perspective>,
    pub(super) result_view: Option<Perspective>,
    /// Whether the columns are known to hold labels, and not just numbers.
    pub(super) is_named: bool,
    /// Whether a score near 32,000 counts the plies to mate, and not the moves.
    pub(super) counts_plies: bool,
}

/// A part is `None` if no row of the sample needed it. A later row that does is a misfit.
#[derive(Default)]
pub(super) struct Layout {
    unit: Option<ScoreUnit>,
    score_view: Option<Perspective>,
    coding: Option<ResultCoding>,
    result_view: Option<Perspective>,
    /// Whether most scores have decimals. Where they do not, 1,234 may be over a thousand.
    has_decimals: bool,
    counts_plies: bool,
}

/// The sample leaves a part open.
struct Doubt;

type Verdict<T> = Result<Option<T>, Doubt>;

/// A row, and White's lead in material.
type Witness<'a> = (&'a Row, i32);

impl Layout {
    pub(super) fn settle(rows: &[&Row], convention: Convention, asked: &Filters) -> Result<Self> {
        let (layout, doubts) = Self::weigh(rows, convention, asked);
        ensure!(doubts.is_empty(), "the material on its boards does not settle {}", doubts.join("; nor "));
        Ok(layout)
    }

    /// Whether later rows plainly have another layout, as when files were joined.
    pub(super) fn is_contradicted(&self, rows: &[&Row], asked: &Filters) -> bool {
        fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_some_and(|(one, other)| one != other)
        }
        let (later, _) = Self::weigh(rows, Convention::default(), asked);
        let has_changed = differ(self.unit, later.unit)
            || differ(self.score_view, later.score_view)
            || differ(self.result_view, later.result_view);
        has_changed && rows.len() >= 10 * OVERRULING_ROWS as usize
    }

    /// What the rows settle, and what to say of the rest.
    fn weigh(rows: &[&Row], usual: Convention, asked: &Filters) -> (Self, Vec<String>) {
        fn part<T>(
            asked: Option<T>,
            verdict: Verdict<T>,
            doubt: [&str; 2],
            doubts: &mut Vec<String>,
        ) -> Option<T> {
            asked.or_else(|| verdict.inspect_err(|_| doubts.push(doubt.join(": give "))).ok().flatten())
        }
        let rows: Vec<Witness> = rows.iter().map(|&row| (row, material_lead(&row.position))).collect();
        let (mut layout, mut doubts) =
            (Self { counts_plies: usual.counts_plies, ..Self::default() }, Vec::new());
        let with_scores: Vec<_> = rows.iter().filter(|(row, _)| row.score.is_some()).copied().collect();
        let with_results: Vec<_> = rows.iter().filter(|(row, _)| row.result.is_some()).copied().collect();
        if !with_scores.is_empty() {
            let numbers = numbers(&with_scores);
            layout.has_decimals =
                2 * numbers.iter().filter(|number| number.decimals > 0).count() > numbers.len();
            layout.unit = part(
                asked.score_unit,
                unit(&numbers, usual.unit),
                ["the scores' unit", UNIT_FLAG],
                &mut doubts,
            );
            let verdict =
                view(&with_scores, |row| row.score.map(ScoreCell::sign), usual.score_view, usual.is_named);
            layout.score_view =
                part(asked.score_view, verdict, ["whose the scores are", SCORE_VIEW_FLAG], &mut doubts);
        }
        if !with_results.is_empty() {
            let is_code = |row: &Row| matches!(row.result, Some(ResultCell::Number(_)));
            let has_codes = with_results.iter().any(|(row, _)| is_code(row));
            let is_whites =
                with_results.iter().all(|(row, _)| matches!(row.result, Some(ResultCell::ForWhite(_))));
            let (likely, is_shown) = likely_coding(&with_results, usual.coding);
            let coding = asked.result_coding.unwrap_or(likely);
            let sign = |row: &Row| row.result?.sign(Some(coding));
            let usual_view = if is_whites { Some(Perspective::White) } else { usual.result_view };
            let verdict = view(&with_results, sign, usual_view, usual.is_named);
            layout.result_view =
                part(asked.result_view, verdict, ["whose the results are", RESULT_VIEW_FLAG], &mut doubts);
            let by_result =
                lead_by_result(&with_results, sign, layout.result_view.unwrap_or(Perspective::White));
            let is_sure = if usual.coding == Some(likely) && (is_shown || usual.result_view.is_some()) {
                true
            } else if is_shown {
                likely == ResultCoding::Points || is_ordered(by_result)
            } else {
                // With only 0 and 1, either could be the draw, unless each goes with a lead.
                by_result[0].flipped().is_clear(0.75) && by_result[2].is_clear(0.75)
                    || usual.coding.is_some() && with_results.len() < OVERRULING_ROWS as usize
            };
            let verdict = if !has_codes {
                Ok(None)
            } else if is_sure {
                Ok(Some(likely))
            } else {
                Err(Doubt)
            };
            layout.coding =
                part(asked.result_coding, verdict, ["how results are coded", CODING_FLAG], &mut doubts);
        }
        (layout, doubts)
    }

    /// White's score in the store's unit, and the sign of White's result.
    pub(super) fn labels(&self, row: &Row) -> Result<(Option<i16>, Option<i32>), Fault> {
        let turn = row.position.turn();
        let unsettled =
            |flag| misfit(format!("the first rows do not show how to read this one: give {flag}"));
        let for_white = |value: i32, view: Option<Perspective>, flag| match view {
            None if turn.is_black() && value != 0 => Err(unsettled(flag)),
            _ => Ok(if view.is_some_and(|view| view.negates(turn)) { -value } else { value }),
        };
        let written = match row.score {
            None => None,
            Some(ScoreCell::MateIn(0)) if row.position.is_checkmate() => None,
            Some(ScoreCell::MateIn(0)) => return Err(misfit("a mate in 0 is no mate on the board")),
            Some(ScoreCell::MateIn(moves)) => {
                Some(score::mate_in(moves.unsigned_abs()) * moves.signum() as i16)
            }
            Some(ScoreCell::Number(value, decimals)) => match self.unit {
                None if value == 0.0 => Some(0),
                None => return Err(unsettled(UNIT_FLAG)),
                Some(ScoreUnit::Pawns) => Some(score::centipawns((100.0 * value).round() as i32)),
                Some(_) if !self.has_decimals && (decimals > 2 || value.fract() != 0.0) => {
                    return Err(misfit(format!(
                        "{value:.decimals$} is not whole centipawns, as the other scores are"
                    )));
                }
                Some(_) if self.counts_plies => score::from_engine(value.round() as i16),
                Some(_) => stored_score(value.round() as i32),
            },
        };
        let score =
            written.map(|score| for_white(score.into(), self.score_view, SCORE_VIEW_FLAG)).transpose()?;
        let mated =
            (row.score == Some(ScoreCell::MateIn(0))).then(|| turn.fold_wb(-1, 1) * score::mate_in(0));
        let result = row.result.map(|cell| {
            let sign = cell.sign(self.coding);
            let sign = sign.ok_or_else(|| {
                misfit(format!("the result has another coding than the others: see {CODING_FLAG}"))
            })?;
            for_white(sign, self.result_view, RESULT_VIEW_FLAG)
        });
        Ok((mated.or(score.map(|score| score as i16)), result.transpose()?))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.map(|unit| format!("in {unit}"));
        let coding = self.coding.map(|coding| format!("coded {coding}"));
        for (what, view, form) in [("scores", self.score_view, unit), ("results", self.result_view, coding)] {
            let parts: Vec<_> = view.map(|view| view.to_string()).into_iter().chain(form).collect();
            if !parts.is_empty() {
                write!(f, "; {what} {}", parts.join(", "))?;
            }
        }
        Ok(())
    }
}

/// Of the rows in which a side leads, how many have a label that favours it.
#[derive(Clone, Copy, Default)]
struct Agreement {
    agreeing: f64,
    total: f64,
}

impl Agreement {
    fn count(&mut self, product: i32) {
        self.agreeing += f64::from(product > 0);
        self.total += f64::from(product != 0);
    }

    fn flipped(self) -> Self {
        Self { agreeing: self.total - self.agreeing, ..self }
    }

    /// No rows contradict nothing.
    fn share(self) -> f64 {
        if self.total == 0.0 { 1.0 } else { self.agreeing / self.total }
    }

    fn is_clear(self, share: f64) -> bool {
        self.total > 0.0
            && self.share() >= share
            && 2.0 * self.agreeing - self.total >= CLEAR_DEVIATIONS * self.total.sqrt()
    }

    /// Whether chance could part the two shares.
    fn is_like(self, other: Self) -> bool {
        (self.share() - other.share()).abs() <= 0.1 + 1.5 / self.total.min(other.total).sqrt()
    }
}

/// Rows with Black to move tell White's view from the mover's. Those with White to move are the
/// control: where they go against the material, as in puzzles, it proves nothing.
fn view(
    rows: &[Witness],
    sign: impl Fn(&Row) -> Option<i32>,
    usual: Option<Perspective>,
    is_named: bool,
) -> Verdict<Perspective> {
    let (mut sides, mut matters) = (ByColor::<Agreement>::default(), ByColor::<bool>::default());
    for &(row, lead) in rows {
        let (turn, sign) = (row.position.turn(), sign(row).unwrap_or(0));
        sides[turn].count(sign * lead);
        matters[turn] |= sign != 0;
    }
    let white = sides.white;
    let black = |view| if view == Perspective::White { sides.black } else { sides.black.flipped() };
    let is_shown = |&view: &Perspective| {
        black(view).is_clear(if white.total < 10.0 { 0.8 } else { 0.6 })
            && white.share() >= 0.6
            && white.is_like(black(view))
            && (usual.is_none_or(|usual| usual == view) || sides.black.total >= OVERRULING_ROWS)
    };
    let is_unopposed = |&view: &Perspective| {
        white.is_like(black(view)) && !white.flipped().is_clear(0.6) && !black(view).flipped().is_clear(0.6)
    };
    let is_moot =
        !matters.black && (!matters.white || white.is_clear(0.6) || is_named && white.share() >= 0.5);
    match [Perspective::White, Perspective::Mover].into_iter().find(is_shown).or(usual.filter(is_unopposed)) {
        None if !is_moot => Err(Doubt),
        view => Ok(view),
    }
}

/// A score that is no mate, without its sign, and the lead in its position.
struct Number {
    size: f64,
    decimals: usize,
    lead: f64,
}

fn numbers(rows: &[Witness]) -> Vec<Number> {
    let number = |&(row, lead): &Witness| match row.score? {
        cell @ ScoreCell::Number(value, decimals) if cell.sign() != 0 => {
            Some(Number { size: value.abs(), decimals, lead: lead.abs().into() })
        }
        _ => None,
    };
    rows.iter().filter_map(number).collect()
}

/// By what a pawn of a lead is worth in the scores.
fn unit(numbers: &[Number], usual: Option<ScoreUnit>) -> Verdict<ScoreUnit> {
    let largest = numbers.iter().map(|number| number.size).fold(0.0, f64::max);
    let has_fractions = numbers.iter().any(|number| number.size.fract() != 0.0);
    // The largest is often what the writer puts for any mate.
    let leading = numbers.iter().filter(|number| number.lead >= 2.0 && number.size < largest);
    let mut worths: Vec<f64> = leading.map(|number| number.size / number.lead).collect();
    worths.sort_by(f64::total_cmp);
    let quantile = |share: f64| worths[(share * worths.len() as f64) as usize];
    match usual {
        _ if numbers.is_empty() => Ok(usual),
        _ if worths.len() < 3 => usual.filter(|_| !has_fractions).map(Some).ok_or(Doubt),
        _ if (20.0..=1000.0).contains(&quantile(0.5)) => Ok(Some(ScoreUnit::Centipawns)),
        // Scores that stay within 2 are more likely results, or squashed ones.
        _ if (0.4..=6.0).contains(&quantile(0.5))
            && quantile(0.85) < 20.0
            && has_fractions
            && largest > 2.0 =>
        {
            Ok(Some(ScoreUnit::Pawns))
        }
        Some(unit) if !has_fractions && largest >= 100.0 && quantile(0.5) < 20.0 => Ok(Some(unit)),
        _ => Err(Doubt),
    }
}

/// Each coding has one number that the others lack. Returns whether more than a stray one shows it.
fn likely_coding(rows: &[Witness], usual: Option<ResultCoding>) -> (ResultCoding, bool) {
    let count = |code| rows.iter().filter(|(row, _)| row.result == Some(ResultCell::Number(code))).count();
    let marks = [(ResultCoding::Signed, -1.0), (ResultCoding::HalfPoints, 2.0), (ResultCoding::Points, 0.5)];
    match marks.map(|(coding, code)| (coding, count(code))).into_iter().max_by_key(|&(_, count)| count) {
        Some((ResultCoding::Points, 1..)) => (ResultCoding::Points, true),
        Some((coding, count @ 2..)) if 50 * count >= rows.len() => (coding, true),
        _ => (usual.unwrap_or(ResultCoding::Points), false),
    }
}

/// How often the side whose view it is leads, in its losses, its draws and its wins.
fn lead_by_result(rows: &[Witness], sign: impl Fn(&Row) -> Option<i32>, view: Perspective) -> [Agreement; 3] {
    let mut by_result = [Agreement::default(); 3];
    for (row, lead, sign) in rows.iter().filter_map(|&(row, lead)| Some((row, lead, sign(row)?))) {
        by_result[(sign + 1) as usize].count(if view.negates(row.position.turn()) { -lead } else { lead });
    }
    by_result
}

/// Classes may be numbered in any order, such as 0 for Black, 1 for White and 2 for a draw.
fn is_ordered(by_result: [Agreement; 3]) -> bool {
    by_result.iter().filter(|result| result.total > 0.0).map(|result| result.share()).is_sorted()
}
