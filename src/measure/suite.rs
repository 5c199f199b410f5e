//! Test suites in EPD: best moves, moves to avoid, and the Strategic Test Suite's points.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move};

use super::survey::{survey, think_afresh};
use crate::chess::EpdRecord;
use crate::games::{self};
use crate::player::load::{Player, default_limit};
use crate::player::thinker::Thinker;

/// How a player did on a suite.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct SuiteResult {
    pub(crate) player: String,
    pub(crate) limit: String,
    pub(crate) positions: u64,
    pub(crate) solved: u64,
    /// Present when the suite gives points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) points: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_points: Option<u64>,
    pub(crate) unsolved: Vec<Miss>,
}

/// A position that was not solved.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Miss {
    line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    played: String,
}

struct Problem<'a> {
    record: &'a EpdRecord,
    best: Vec<Move>,
    avoid: Vec<Move>,
    points: Vec<(Move, u64)>,
}

impl<'a> Problem<'a> {
    fn new(record: &'a EpdRecord) -> Result<Self> {
        let listed = |opcode| moves(&record.position, &operand(record, opcode).unwrap_or_default());
        let problem = Self { record, best: listed("bm")?, avoid: listed("am")?, points: points(record)? };
        let has_answer = !problem.best.is_empty() || !problem.avoid.is_empty() || !problem.points.is_empty();
        ensure!(has_answer, "there is no `bm`, `am` or list of points");
        Ok(problem)
    }

    fn points_for(&self, played: Move) -> u64 {
        self.points.iter().find(|&&(listed, _)| listed == played).map_or(0, |&(_, points)| points)
    }

    fn max_points(&self) -> u64 {
        self.points.iter().map(|&(_, points)| points).max().unwrap_or(0)
    }

    fn is_solved_by(&self, played: Move) -> bool {
        let is_best = if self.best.is_empty() {
            self.points_for(played) == self.max_points()
        } else {
            self.best.contains(&played)
        };
        is_best && !self.avoid.contains(&played)
    }
}

fn operand(record: &EpdRecord, opcode: &str) -> Option<String> {
    Some(record.operands(opcode).join(" ")).filter(|text| !text.is_empty())
}

fn legal(position: &Chess, text: &str) -> Result<Move> {
    crate::chess::parse_move(position, text).with_context(|| format!("`{text}` is not a legal move"))
}

fn moves(position: &Chess, list: &str) -> Result<Vec<Move>> {
    let words = list.split([' ', '\t', ',']).filter(|word| !["", "e.p."].contains(word));
    words.map(|word| legal(position, word)).collect()
}

/// From `c8` with the moves of `c9` or `c7`, or else from a `c0` such as `f5=10, Bf2=3`. These
/// opcodes are free comments in other suites, so text of another shape gives no points.
fn points(record: &EpdRecord) -> Result<Vec<(Move, u64)>> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
    let numbers = operand(record, "c8")
        .and_then(|list| list.split_whitespace().map(number).collect::<Option<Vec<_>>>());
    if let Some((numbers, list)) = numbers.zip(operand(record, "c9").or(operand(record, "c7"))) {
        let listed = moves(&record.position, &list)?;
        ensure!(listed.len() == numbers.len(), "{} moves have {} scores", listed.len(), numbers.len());
        return Ok(listed.into_iter().zip(numbers).collect());
    }
    let scored = |entry: &str| {
        let (text, points) = entry.rsplit_once('=')?;
        crate::chess::parse_move(&record.position, text.trim()).zip(number(points))
    };
    Ok(operand(record, "c0").unwrap_or_default().split([',', ' ']).filter_map(scored).collect())
}

/// Asks `player` for a move in each position of the suite at `path`.
pub(crate) fn run_suite(
    player: Player,
    path: &Path,
    seed: u64,
    concurrency: Option<u64>,
) -> Result<SuiteResult> {
    let limit = default_limit(std::slice::from_ref(&player));
    let player = player.or_limit(limit);
    let records = games::read_epd(path)?;
    let place = |record: &EpdRecord| format!("{}, line {}", path.display(), record.line);
    let problems = records.iter().map(|record| Problem::new(record).with_context(|| place(record)));
    let problems = problems.collect::<Result<Vec<_>>>()?;
    let solve = |thinker: &mut Thinker, Problem { record, .. }: &Problem| {
        let thought = think_afresh(thinker, &record.position, player.limit(), seed ^ record.line as u64);
        thought.and_then(|thought| thought.best().context("no move is legal")).with_context(|| place(record))
    };
    let answers = survey(&player, &problems, concurrency, solve)?;

    let answered = || problems.iter().zip(answers.iter().copied());
    let miss = |(Problem { record, .. }, played): (&Problem, Move)| Miss {
        line: record.line as u64,
        id: operand(record, "id"),
        played: SanPlus::from_move(record.position.clone(), played).to_string(),
    };
    let unsolved: Vec<_> =
        answered().filter(|(problem, played)| !problem.is_solved_by(*played)).map(miss).collect();
    let max_points = Some(problems.iter().map(Problem::max_points).sum()).filter(|&most| most > 0);
    Ok(SuiteResult {
        player: player.name().into(),
        limit: player.limit().to_string(),
        positions: problems.len() as u64,
        solved: (problems.len() - unsolved.len()) as u64,
        points: max_points.map(|_| answered().map(|(problem, played)| problem.points_for(played)).sum()),
        max_points,
        unsolved,
    })
}
