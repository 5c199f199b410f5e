//! A plain quiescence search: a position is judged only once its captures have been played out.

use std::cmp::Reverse;

use shakmaty::{Chess, Position, Role};

use super::root::Plain;
use crate::chess::board::{Node, PackedMove, gain, see_ge};
use crate::engine::eval::{Evaluator, Score};
use crate::engine::search::limits::Budget;
use crate::engine::search::path::SearchPath;
use crate::engine::search::value::INFINITE;

/// Captures are followed for this many plies at most.
const MAX_PLIES: u32 = 8;

/// The value of `position` for its side to move, after the captures worth making.
pub fn quiet_value(evaluator: &mut impl Evaluator, position: &Chess) -> Score {
    let mut path = SearchPath::default();
    let root = path.start(position, &[]);
    Score(
        Quiescence { evaluator, path: &mut path, budget: None }
            .value(&root, MAX_PLIES, 0, -INFINITE, INFINITE),
    )
}

impl<E: Evaluator> Plain<'_, E> {
    /// The quiet value of `node` within a window, unless the budget ran out on the way.
    pub(super) fn quiescence(&mut self, node: &Node, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        let mut quiescence =
            Quiescence { evaluator: self.evaluator, path: &mut self.path, budget: Some(&mut self.budget) };
        let value = quiescence.value(node, MAX_PLIES, ply, alpha, beta);
        (!self.budget.is_spent()).then_some(value)
    }
}

struct Quiescence<'a, 'b, E> {
    evaluator: &'a mut E,
    path: &'a mut SearchPath,
    budget: Option<&'a mut Budget<'b>>,
}

impl<E: Evaluator> Quiescence<'_, '_, E> {
    fn value(&mut self, node: &Node, depth: u32, ply: usize, alpha: i32, beta: i32) -> i32 {
        let mut moves = node.position.legal_moves();
        if let Some(result) = self.path.result(node, !moves.is_empty(), ply) {
            return result;
        }
        // Out of check a side need not capture: it may stand pat.
        let mut best =
            if node.in_check() && depth > 0 { -INFINITE } else { self.evaluator.evaluate(&node.position).0 };
        if depth == 0 || best >= beta {
            return best;
        }
        if !node.in_check() {
            moves.retain(|&mut played| {
                played.promotion().map_or(played.is_capture(), |role| role == Role::Queen)
                    && see_ge(&node.position, played.into(), 0)
            });
        }
        moves.sort_by_key(|&played| (Reverse(gain(played.into())), played.role()));
        for played in moves.into_iter().map(PackedMove::from) {
            if let Some(budget) = &mut self.budget {
                if budget.is_spent() {
                    break;
                }
                budget.count();
            }
            let child = self.path.play(node, played);
            best = best.max(-self.value(&child, depth - 1, ply + 1, -beta, -alpha.max(best)));
            self.path.undo();
            if best >= beta {
                break;
            }
        }
        best
    }
}
