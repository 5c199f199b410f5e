//! Settles a table's layout. The user's word comes first, and then the table's convention. What neither
//! gives must be put beyond doubt by the first block of rows.

use anyhow::{Result, ensure};
use shakmaty::Position;

use super::cells::{ResultCell, ResultCoding, ScoreCell, ScoreUnit};
use super::layout::{
    CODING_FLAG, Layout, RESULT_VIEW_FLAG, ReadRow, SCORE_VIEW_FLAG, UNIT_FLAG, examine_games,
};
use super::row::{Convention, Row};
use crate::data::filters::Filters;
use crate::data::scores::{Claim, Evidence, Perspective};

/// What the written numbers show by themselves.
struct Survey {
    has_decimals: bool,
    has_fractions: bool,
    has_both_signs: bool,
    largest_score: f64,
    coding: Option<ResultCoding>,
}

impl Survey {
    fn of(rows: &[&Row]) -> Self {
        let number = |row: &&Row| match row.score? {
            ScoreCell::Number(value, decimals) if value != 0.0 => Some((value, decimals)),
            _ => None,
        };
        let (values, decimals): (Vec<f64>, Vec<usize>) = rows.iter().filter_map(number).unzip();
        // Each coding has one number that the others lack.
        let marks =
            [(ResultCoding::Signed, -1.0), (ResultCoding::HalfPoints, 2.0), (ResultCoding::Points, 0.5)];
        let count = |code| rows.iter().filter(|row| row.result == Some(ResultCell::Number(code))).count();
        let commonest = marks.into_iter().max_by_key(|&(_, code)| count(code));
        Self {
            has_decimals: 2 * decimals.iter().filter(|&&digits| digits > 0).count() > values.len(),
            has_fractions: 10 * values.iter().filter(|value| value.fract() != 0.0).count() > values.len(),
            has_both_signs: values.iter().any(|&value| value < 0.0)
                && values.iter().any(|&value| value > 0.0),
            largest_score: values.iter().map(|value| value.abs()).fold(0.0, f64::max),
            coding: commonest.filter(|&(_, code)| count(code) > 0).map(|(coding, _)| coding),
        }
    }

    /// Scores that stay within 2 are more likely results, or squashed.
    fn likely_unit(&self) -> Option<ScoreUnit> {
        if self.has_fractions {
            (self.largest_score > 2.0).then_some(ScoreUnit::Pawns)
        } else {
            Some(ScoreUnit::Centipawns)
        }
    }
}

/// The layout of a table that starts with these rows, or an error with the flags that would settle it.
pub(super) fn settle(rows: &[&Row], convention: Convention, asked: &Filters) -> Result<Layout> {
    fn claim<T>(asked: Option<T>, defined: Option<T>) -> Option<Claim<T>> {
        asked.map(Claim::Asked).or(defined.map(Claim::Defined))
    }
    let survey = Survey::of(rows);
    let with_scores: Vec<&Row> = rows.iter().copied().filter(|row| row.score.is_some()).collect();
    let with_results: Vec<&Row> = rows.iter().copied().filter(|row| row.result.is_some()).collect();

    // Numbers that a format cannot hold show that the table only looks like it.
    let unit = convention.unit.filter(|&unit| unit == ScoreUnit::Pawns || !survey.has_fractions);
    let coding = convention.coding.filter(|&coding| survey.coding.is_none_or(|shown| shown == coding));
    let is_as_in_pgn = |row: &&Row| matches!(row.result, Some(ResultCell::ForWhite(_)));
    let are_as_in_pgn = !with_results.is_empty() && with_results.iter().all(is_as_in_pgn);
    let result_view = if are_as_in_pgn { Some(Perspective::White) } else { convention.result_view };
    let mut layout = Layout {
        unit: claim(asked.score_unit, unit),
        score_view: claim(asked.score_view, convention.score_view),
        coding: asked.result_coding.or(coding),
        result_view: claim(asked.result_view, result_view),
        has_decimals: survey.has_decimals,
        counts_plies: convention.counts_plies,
    };

    let mut doubts = Vec::new();
    if layout.unit.is_none()
        && survey.largest_score > 0.0
        && !settle_unit(&mut layout, &with_scores, &survey)?
    {
        doubts.push(format!("the scores' unit: give {UNIT_FLAG}, or if they are in neither, convert them"));
    }
    if layout.score_view.is_none()
        && !with_scores.is_empty()
        && !settle_score_view(&mut layout, &with_scores, &survey)?
    {
        doubts.push(format!("whose the scores are: give {SCORE_VIEW_FLAG}"));
    }
    if layout.result_view.is_none()
        && !with_results.is_empty()
        && !settle_result_view(&mut layout, &with_results, &survey)?
    {
        doubts.push(format!("whose the results are: give {RESULT_VIEW_FLAG}"));
    }
    let has_codes = with_results.iter().any(|row| matches!(row.result, Some(ResultCell::Number(_))));
    if layout.coding.is_none() && has_codes && !settle_coding(&mut layout, &with_results, &survey)? {
        doubts.push(format!("how results are coded: give {CODING_FLAG}"));
    }
    ensure!(
        doubts.is_empty(),
        "its format does not say, and its positions do not show beyond doubt, {}",
        doubts.join("; nor ")
    );
    Ok(layout)
}

// Each of these tries the likely readings, takes one that the evidence confirms, and returns whether there was one.

fn settle_unit(layout: &mut Layout, rows: &[&Row], survey: &Survey) -> Result<bool> {
    let Some(unit) = survey.likely_unit().map(Claim::Defined) else { return Ok(false) };
    let trial = Layout { unit: Some(unit), score_view: Some(Claim::Defined(Perspective::White)), ..*layout };
    let is_sure = examine(&trial, rows)?.confirms_unit();
    if is_sure {
        layout.unit = Some(unit);
    }
    Ok(is_sure)
}

fn settle_score_view(layout: &mut Layout, rows: &[&Row], survey: &Survey) -> Result<bool> {
    // A column that is never negative may be a depth or a rating.
    if !survey.has_both_signs {
        return Ok(false);
    }
    let unit = layout.unit.or(survey.likely_unit().map(Claim::Defined));
    for score_view in likely_views(rows) {
        if examine(&Layout { score_view, unit, ..*layout }, rows)?.confirms_score_view(score_view.is_some()) {
            layout.score_view = score_view;
            return Ok(true);
        }
    }
    Ok(false)
}

fn settle_result_view(layout: &mut Layout, rows: &[&Row], survey: &Survey) -> Result<bool> {
    let coding = layout.coding.or(survey.coding).or(Some(ResultCoding::Points));
    for result_view in likely_views(rows) {
        if examine(&Layout { result_view, coding, ..*layout }, rows)?
            .confirms_result_view(result_view.is_some())
        {
            layout.result_view = result_view;
            return Ok(true);
        }
    }
    Ok(false)
}

/// With only 0 and 1, either could be the draw.
fn settle_coding(layout: &mut Layout, rows: &[&Row], survey: &Survey) -> Result<bool> {
    let Some(coding) = survey.coding else { return Ok(false) };
    let trial = Layout { coding: Some(coding), ..*layout };
    let is_sure = coding == ResultCoding::Points || examine(&trial, rows)?.confirms_coding();
    if is_sure {
        *layout = trial;
    }
    Ok(is_sure)
}

/// Without a row in which Black is to move, White's view and the mover's are the same, and stay open.
fn likely_views(rows: &[&Row]) -> Vec<Option<Claim<Perspective>>> {
    if rows.iter().all(|row| row.position.turn().is_white()) {
        return vec![None];
    }
    [Perspective::White, Perspective::Mover].map(|view| Some(Claim::Defined(view))).into()
}

/// The evidence of those labels of the rows that can be read this way.
fn examine(layout: &Layout, rows: &[&Row]) -> Result<Evidence> {
    let read = |row| ReadRow {
        line: 0,
        row,
        score: layout.score(row).unwrap_or(None),
        result: layout.result(row).unwrap_or(None),
    };
    let mut evidence = Evidence::default();
    for (_, game) in examine_games(&rows.iter().copied().map(read).collect::<Vec<_>>())? {
        evidence += game;
    }
    Ok(evidence)
}
