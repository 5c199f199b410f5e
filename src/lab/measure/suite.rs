//! Test suites in EPD: best moves, moves to avoid, mates, and the Strategic Test Suite's points.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use shakmaty::san::{San, SanPlus};
use shakmaty::{Chess, Move, Position};

use super::positions::{map_positions, search_fresh};
use crate::chess::{EpdRecord, parse_move};
use crate::data;
use crate::engine::eval::Score;
use crate::engine::search::Signals;
use crate::lab::player::{EngineHandle, Player, default_limit};
use crate::support::progress::Monitor;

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
    /// Moves to mate, where no best move is named.
    mate: Option<i32>,
    points: Vec<(Move, u64)>,
}

impl<'a> Problem<'a> {
    fn new(record: &'a EpdRecord) -> Result<Self> {
        let position = &record.position;
        let bm = operand(record, "bm").unwrap_or_default();
        let (mates, best): (Vec<_>, Vec<_>) = words(&bm).partition(|word| word.starts_with('#'));
        let best = best.into_iter().map(|word| legal(position, word)).collect::<Result<Vec<_>>>()?;
        // A move to avoid that fits two pieces is to be avoided with either.
        let am = operand(record, "am").unwrap_or_default();
        let avoid = words(&am).map(|word| candidates(position, word)).collect::<Result<Vec<_>>>()?.concat();
        let distance = mates.first().map(|word| word[1..].to_owned()).or(operand(record, "dm"));
        let mate = distance.filter(|_| best.is_empty()).map(|text| {
            let moves = text.trim().parse().ok().filter(|&moves| moves != 0);
            moves.with_context(|| format!("`{text}` is not a number of moves to mate"))
        });
        let problem = Self { record, best, avoid, mate: mate.transpose()?, points: points(record)? };
        let has_moves = !problem.best.is_empty() || !problem.avoid.is_empty() || !problem.points.is_empty();
        ensure!(has_moves || problem.mate.is_some(), "there is no `bm`, `am`, `dm` or list of points");
        Ok(problem)
    }

    fn points_for(&self, played: Move) -> u64 {
        self.points.iter().find(|&&(listed, _)| listed == played).map_or(0, |&(_, points)| points)
    }

    fn max_points(&self) -> u64 {
        self.points.iter().map(|&(_, points)| points).max().unwrap_or(0)
    }

    fn is_solved_by(&self, played: Move, score: Option<Score>) -> bool {
        let is_best = if self.best.is_empty() {
            self.points_for(played) == self.max_points()
        } else {
            self.best.contains(&played)
        };
        let mates = |moves| solves_mate(&self.record.position, played, score, moves);
        is_best && !self.avoid.contains(&played) && self.mate.is_none_or(mates)
    }
}

fn operand(record: &EpdRecord, opcode: &str) -> Option<String> {
    Some(record.operands(opcode).join(" ")).filter(|text| !text.is_empty())
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', '\t', ',']).filter(|word| !["", "e.p."].contains(word))
}

/// The legal moves that `text` can mean: at least one.
fn candidates(position: &Chess, text: &str) -> Result<Vec<Move>> {
    if let Some(only) = parse_move(position, text) {
        return Ok(vec![only]);
    }
    let san = text.trim_end_matches(['+', '#', '!', '?']).parse().ok();
    let fits = |&candidate: &Move| match san {
        Some(San::Normal { role, file, rank, to, promotion, .. }) => {
            San::Normal { role, file, rank, to, promotion, capture: candidate.is_capture() }
                .matches(candidate)
        }
        _ => false,
    };
    let found: Vec<_> = position.legal_moves().into_iter().filter(fits).collect();
    ensure!(found.len() > 1, "`{text}` is not a legal move");
    Ok(found)
}

fn legal(position: &Chess, text: &str) -> Result<Move> {
    let found = candidates(position, text)?;
    let written = || found.iter().map(|&one| San::from_move(position, one).to_string()).collect::<Vec<_>>();
    ensure!(found.len() == 1, "`{text}` is ambiguous: write {}", written().join(" or "));
    Ok(found[0])
}

/// From `c8` with the moves of `c9` or `c7`, or else from a `c0` such as `f5=10, Bf2=3`. These
/// opcodes are free comments in other suites, so text of another shape gives no points.
fn points(record: &EpdRecord) -> Result<Vec<(Move, u64)>> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
    let numbers = operand(record, "c8")
        .and_then(|list| list.split_whitespace().map(number).collect::<Option<Vec<_>>>());
    if let Some((numbers, list)) = numbers.zip(operand(record, "c9").or(operand(record, "c7"))) {
        let listed = words(&list).map(|word| legal(&record.position, word)).collect::<Result<Vec<_>>>()?;
        ensure!(listed.len() == numbers.len(), "{} moves have {} scores", listed.len(), numbers.len());
        return Ok(listed.into_iter().zip(numbers).collect());
    }
    let scored = |entry: &str| {
        let (text, points) = entry.rsplit_once('=')?;
        parse_move(&record.position, text.trim()).zip(number(points))
    };
    Ok(operand(record, "c0").unwrap_or_default().split([',', ' ']).filter_map(scored).collect())
}

/// Asks `player` for a move in each position of the suite at `path`.
pub(crate) fn run_suite(
    player: Player,
    path: &Path,
    seed: u64,
    concurrency: Option<u64>,
    monitor: &Monitor,
) -> Result<SuiteResult> {
    let limit = default_limit(std::slice::from_ref(&player));
    let player = player.or_limit(limit);
    let records = data::read_epd(path)?;
    let place = |record: &EpdRecord| format!("{}, line {}", path.display(), record.line);
    let problems = records.iter().map(|record| Problem::new(record).with_context(|| place(record)));
    let problems = problems.collect::<Result<Vec<_>>>()?;
    let solve = |engine: &mut EngineHandle, problem: &Problem, signals: &Signals| {
        let record = problem.record;
        let search =
            search_fresh(engine, &record.position, player.limit(), seed ^ record.line as u64, signals);
        let answer = search.and_then(|search| Ok((search.best().context("no move is legal")?, search.score)));
        let (played, score) = answer.with_context(|| place(record))?;
        Ok((played, problem.is_solved_by(played, score)))
    };
    let answers = map_positions(&player, &problems, concurrency, monitor, solve)?;

    let answered = || problems.iter().zip(answers.iter().copied());
    let miss = |(Problem { record, .. }, (played, _)): (&Problem, (Move, bool))| Miss {
        line: record.line as u64,
        id: operand(record, "id"),
        played: SanPlus::from_move(record.position.clone(), played).to_string(),
    };
    let unsolved: Vec<_> = answered().filter(|(_, (_, is_solved))| !is_solved).map(miss).collect();
    let max_points = Some(problems.iter().map(Problem::max_points).sum()).filter(|&most| most > 0);
    Ok(SuiteResult {
        player: player.name().into(),
        limit: player.limit().to_string(),
        positions: problems.len() as u64,
        solved: (problems.len() - unsolved.len()) as u64,
        points: max_points.map(|_| answered().map(|(problem, (played, _))| problem.points_for(played)).sum()),
        max_points,
        unsolved,
    })
}

/// Mates of up to this many moves are proved here. For longer ones the player's word is taken.
const LONGEST_PROOF: i32 = 3;

/// Whether `played`, which its player scores as `score`, mates within `moves` moves. A negative
/// number is a position that is lost in so many, and the player must see just that.
fn solves_mate(position: &Chess, played: Move, score: Option<Score>, moves: i32) -> bool {
    let claimed = score.and_then(Score::moves_to_mate);
    if moves < 0 {
        return claimed == Some(moves);
    }
    (moves > LONGEST_PROOF && claimed.is_some_and(|claimed| (1..=moves).contains(&claimed)))
        || forces_mate(position, played, moves.min(LONGEST_PROOF))
}

fn forces_mate(position: &Chess, played: Move, moves: i32) -> bool {
    let mut after = position.clone();
    after.play_unchecked(played);
    let loses = |&reply: &Move| {
        let mut next = after.clone();
        next.play_unchecked(reply);
        next.legal_moves().iter().any(|&played| forces_mate(&next, played, moves - 1))
    };
    after.is_checkmate() || (moves > 1 && !after.is_stalemate() && after.legal_moves().iter().all(loses))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    #[test]
    fn short_mates_are_proved_and_long_ones_believed() {
        let position = parse_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 1").unwrap();
        let judge = |text, claim: Option<i32>, moves| {
            let score = claim.map(|claim| -Score::mated_in(2 * claim - 1));
            solves_mate(&position, parse_move(&position, text).unwrap(), score, moves)
        };
        assert!(judge("Kf7", None, 2) && judge("Kg6", None, 2) && judge("Kf7", None, 9));
        assert!(!judge("Kf7", Some(1), 1) && !judge("Ra8+", Some(2), 2));
        assert!(judge("Ke5", Some(6), 6) && !judge("Ke5", Some(7), 6) && !judge("Ke5", None, 6));
    }
}
