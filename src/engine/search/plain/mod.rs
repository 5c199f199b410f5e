//! The short searches, a file each. They have no table and no pruning that could miss a move,
//! other than the policy's.

mod alphabeta;
mod mcts;
mod minimax;
mod policy;
mod quiet;
mod root;

use shakmaty::{Move, MoveList};

use super::Info;
use super::budget::Budget;
use super::line::Line;
use crate::chess::board::Node;
use crate::engine::eval::Evaluator;

pub(crate) use quiet::quiet_value;

/// One search by any of the short algorithms.
pub(super) struct Plain<'a, E> {
    pub(super) evaluator: &'a mut E,
    pub(super) line: Line,
    pub(super) budget: Budget<'a>,
    pub(super) root: &'a Node,
    /// The moves to choose among: at least one.
    pub(super) choices: MoveList,
    /// How many of them to report.
    pub(super) lines: usize,
    pub(super) report: &'a mut dyn FnMut(&Info),
}

impl<E: Evaluator> Plain<'_, E> {
    fn evaluate(&mut self, node: &Node) -> i32 {
        self.evaluator.evaluate(&node.position).0
    }

    /// Plays a move, asks `value` about the position after it, and takes it back. The answer is
    /// for the side that moved, and `None` once the budget is spent.
    fn try_move(
        &mut self,
        node: &Node,
        played: Move,
        value: impl FnOnce(&mut Self, &Node) -> Option<i32>,
    ) -> Option<i32> {
        if self.budget.is_spent() {
            return None;
        }
        self.budget.count();
        let child = self.line.play(node, played.into());
        let reply = value(self, &child);
        self.line.undo();
        Some(-reply?)
    }
}
