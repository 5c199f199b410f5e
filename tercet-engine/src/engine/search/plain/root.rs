//! What the short searches share: trying a move, ranking those at the root, and deepening.

use shakmaty::{Move, MoveList};

use crate::chess::board::Node;
use crate::engine::eval::{Evaluator, Score};
use crate::engine::search::Info;
use crate::engine::search::limits::Budget;
use crate::engine::search::path::SearchPath;
use crate::engine::search::value::INFINITE;

/// An iteration here costs several times all before it, so one must start early to end in time.
const SOFT_LIMIT_SHARE: f64 = 0.4;

/// A value and the line that has it.
type Ranked = (i32, Vec<Move>);

/// One search by any of the short algorithms.
pub(in crate::engine::search) struct Plain<'a, E> {
    pub evaluator: &'a mut E,
    pub path: SearchPath,
    pub budget: Budget<'a>,
    pub root: &'a Node,
    /// The moves to choose among: at least one.
    pub root_moves: MoveList,
    /// How many of them to report.
    pub lines: usize,
    pub report: &'a mut dyn FnMut(&Info),
}

impl<E: Evaluator> Plain<'_, E> {
    pub(super) fn evaluate(&mut self, node: &Node) -> i32 {
        self.evaluator.evaluate(&node.position).0
    }

    /// Plays a move, asks `value` about the position after it, and takes it back. The answer is
    /// for the side that moved, and `None` once the budget is spent.
    pub(super) fn try_move(
        &mut self,
        node: &Node,
        played: Move,
        value: impl FnOnce(&mut Self, &Node) -> Option<i32>,
    ) -> Option<i32> {
        if self.budget.is_spent() {
            return None;
        }
        self.budget.count();
        let child = self.path.play(node, played.into());
        let reply = value(self, &child);
        self.path.undo();
        Some(-reply?)
    }

    /// Searches at the fixed depth, or else ever deeper until the budget is spent.
    /// `value(self, node, depth, beta)` must be exact below `beta`, and at least `beta` otherwise.
    pub(super) fn deepen(&mut self, value: impl Fn(&mut Self, &Node, u32, i32) -> Option<i32>) -> Info {
        let last = self.budget.max_depth();
        let mut finished = None;
        for depth in if self.budget.is_fixed_depth() { last } else { 1 }..=last {
            let mut ranked = Vec::new();
            if self.rank_root_moves(depth, &value, &mut ranked).is_none() {
                let best = finished.unwrap_or_else(|| self.report_lines(0, ranked));
                let last = Info { nodes: self.budget.own_nodes(), time: self.budget.work().time, ..best };
                (self.report)(&last);
                return last;
            }
            let score = finished.insert(self.report_lines(depth, ranked)).score;
            if score.moves_to_mate().is_some() || !self.budget.allows_more(score, SOFT_LIMIT_SHARE) {
                break;
            }
        }
        finished.expect("the first depth was searched")
    }

    /// Fills `ranked` with the best moves, best first.
    fn rank_root_moves(
        &mut self,
        depth: u32,
        value: &impl Fn(&mut Self, &Node, u32, i32) -> Option<i32>,
        ranked: &mut Vec<Ranked>,
    ) -> Option<()> {
        for played in self.root_moves.clone() {
            let to_beat = ranked.get(self.lines - 1).map_or(-INFINITE, |(value, _)| *value);
            let found =
                self.try_move(self.root, played, |search, child| value(search, child, depth - 1, -to_beat))?;
            ranked.insert(ranked.partition_point(|(better, _)| *better >= found), (found, vec![played]));
            ranked.truncate(self.lines);
        }
        Some(())
    }

    /// Reports each line and returns the first. With none, any move is better than no move.
    pub(super) fn report_lines(&mut self, depth: u32, mut ranked: Vec<Ranked>) -> Info {
        if ranked.is_empty() {
            ranked.push((self.evaluate(self.root), vec![self.root_moves[0]]));
        }
        let work = Info { depth, seldepth: depth, ..self.budget.work() };
        let line = |((value, pv), multi_pv)| Info { score: Score(value), pv, multi_pv, ..work.clone() };
        let mut lines: Vec<Info> = ranked.into_iter().zip(1..).map(line).collect();
        lines.iter().for_each(&mut self.report);
        lines.swap_remove(0)
    }
}
