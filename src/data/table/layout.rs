//! What the numbers of a table mean: the unit, the coding of results, and whose view each takes.

use std::fmt;

use anyhow::Result;
use shakmaty::{Color, Position};

use super::cells::{ResultCoding, ScoreCell, ScoreUnit, stored_score};
use super::row::Row;
use crate::data::scores::{Claim, Claims, Evidence, Labelled, Perspective, Witness, is_same_game};
use crate::data::store::score;

pub(super) const UNIT_FLAG: &str = "--score-unit centipawns|pawns (data.score_unit)";
pub(super) const SCORE_VIEW_FLAG: &str = "--score-view white|mover (data.score_view)";
pub(super) const CODING_FLAG: &str = "--result-coding 1/0.5/0|2/1/0|1/0/-1 (data.result_coding)";
pub(super) const RESULT_VIEW_FLAG: &str = "--result-view white|mover (data.result_view)";

/// A part is `None` if no row of the first block needed it. A later row that does refuses the file.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) unit: Option<Claim<ScoreUnit>>,
    pub(super) score_view: Option<Claim<Perspective>>,
    pub(super) coding: Option<ResultCoding>,
    pub(super) result_view: Option<Claim<Perspective>>,
    /// Whether most scores have decimals. Where they do not, 1,234 may be over a thousand.
    pub(super) has_decimals: bool,
    pub(super) counts_plies: bool,
}

/// A row's score for White.
#[derive(Clone, Copy)]
pub(super) struct RowScore {
    pub(super) stored: i16,
    /// Before it is rounded or taken for a win, which would hide a wrong unit.
    centipawns: f64,
}

impl RowScore {
    fn exactly(stored: i16) -> Self {
        Self { stored, centipawns: score::as_number(stored) }
    }
}

/// A row with its labels for White. A result is 1, 0 or -1.
pub(super) struct ReadRow<'a> {
    pub(super) line: u64,
    pub(super) row: &'a Row,
    pub(super) score: Option<RowScore>,
    pub(super) result: Option<i32>,
}

/// Why a label cannot be read.
pub(super) enum Unreadable {
    /// The fault is this row's alone.
    Misfit(String),
    /// It has another layout, so its neighbours may have that too, and be misread.
    OtherLayout(&'static str),
}

impl Layout {
    pub(super) fn result(&self, row: &Row) -> Result<Option<i32>, Unreadable> {
        let Some(cell) = row.result else { return Ok(None) };
        let result = cell.sign(self.coding).ok_or(Unreadable::OtherLayout(CODING_FLAG))?;
        let is_negated = result != 0 && negates(self.result_view, row.position.turn(), RESULT_VIEW_FLAG)?;
        Ok(Some(if is_negated { -result } else { result }))
    }

    pub(super) fn score(&self, row: &Row) -> Result<Option<RowScore>, Unreadable> {
        let turn = row.position.turn();
        let written = match row.score {
            None => None,
            // These two have no sign, and so no view.
            Some(ScoreCell::Number(0.0, _)) => return Ok(Some(RowScore::exactly(0))),
            Some(ScoreCell::MateIn(0)) if row.position.is_checkmate() => {
                return Ok(Some(RowScore::exactly(turn.fold_wb(-1, 1) * score::mate_in(0))));
            }
            Some(ScoreCell::MateIn(0)) => {
                return Err(Unreadable::Misfit("a mate in 0 is no mate on the board".to_owned()));
            }
            Some(ScoreCell::MateIn(moves)) => {
                Some(RowScore::exactly(score::mate_in(moves.unsigned_abs()) * moves.signum() as i16))
            }
            Some(ScoreCell::Number(value, decimals)) => self.number(value, decimals)?,
        };
        match written {
            Some(RowScore { stored, centipawns }) if negates(self.score_view, turn, SCORE_VIEW_FLAG)? => {
                Ok(Some(RowScore { stored: -stored, centipawns: -centipawns }))
            }
            _ => Ok(written),
        }
    }

    fn number(&self, value: f64, decimals: usize) -> Result<Option<RowScore>, Unreadable> {
        let unit = self.unit.ok_or(Unreadable::OtherLayout(UNIT_FLAG))?.value();
        if unit != ScoreUnit::Pawns {
            if !self.has_decimals && (decimals > 2 || value.fract() != 0.0) {
                let detail = format!("{value:.decimals$} is not whole {unit}, as the other scores are");
                return Err(Unreadable::Misfit(detail));
            }
            // Mates, sure wins and "no score" each have numbers of their own up there.
            if value.abs() > f64::from(score::MAX_CENTIPAWNS) {
                let stored = if self.counts_plies {
                    score::from_engine(value as i16)
                } else {
                    stored_score(value as i32)
                };
                return Ok(stored.map(RowScore::exactly));
            }
        }
        let centipawns = unit.to_centipawns(value);
        Ok(Some(RowScore { stored: score::centipawns(centipawns.round() as i32), centipawns }))
    }

    /// What the check holds the table to.
    pub(super) fn claims(&self) -> Claims {
        let unit = self.unit.map(|claim| match claim {
            Claim::Asked(unit) => Claim::Asked(unit.in_words()),
            _ => Claim::Defined(claim.value().in_words()),
        });
        // Two engines may differ on who is winning all through a game, but it has one result.
        let result_view = self.result_view.map(|claim| match claim {
            Claim::Defined(view) => Claim::Customary(view),
            _ => claim,
        });
        Claims { score_view: self.score_view, result_view, unit }
    }
}

/// Where only White has moved so far, it is open whether the view is White's or the mover's.
fn negates(view: Option<Claim<Perspective>>, turn: Color, flag: &'static str) -> Result<bool, Unreadable> {
    match view {
        Some(view) => Ok(view.value().negates(turn)),
        None if turn.is_white() => Ok(false),
        None => Err(Unreadable::OtherLayout(flag)),
    }
}

/// The evidence of each run of rows that looks like a game, with the line on which it starts.
pub(super) fn examine_games(rows: &[ReadRow]) -> Result<Vec<(u64, Evidence)>> {
    let mut witness = Witness::new()?;
    let mut evidence = Vec::new();
    for game in rows.chunk_by(|one, next| is_same_game(&one.row.position, &next.row.position)) {
        let labelled = game.iter().map(|read| Labelled {
            position: &read.row.position,
            mover: read.row.position.turn(),
            score: read.score.map(|score| score.centipawns),
            result: read.result,
        });
        evidence.push((game[0].line, witness.examine(&labelled.collect::<Vec<_>>())));
    }
    Ok(evidence)
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.map(|unit| format!("in {}", unit.value()));
        let coding = self.coding.map(|coding| format!("coded {coding}"));
        for (what, view, form) in [("scores", self.score_view, unit), ("results", self.result_view, coding)] {
            let parts: Vec<_> = view.map(|view| view.value().to_string()).into_iter().chain(form).collect();
            if !parts.is_empty() {
                write!(f, "; {what} {}", parts.join(", "))?;
            }
        }
        Ok(())
    }
}
