//! Alpha-beta: minimax that skips the moves which cannot change its answer.

use std::cmp::Reverse;

use shakmaty::Position;

use super::root::Plain;
use crate::chess::board::{Node, gain};
use crate::engine::eval::Evaluator;
use crate::engine::search::Info;
use crate::engine::search::value::INFINITE;

impl<E: Evaluator> Plain<'_, E> {
    /// Chooses the move that [`Self::minimax`] does.
    pub(crate) fn alpha_beta(&mut self) -> Info {
        self.deepen(|search, node, depth, beta| search.alpha_beta_value(node, depth, 1, -INFINITE, beta))
    }

    /// The minimax value of `node`, or the nearer of `alpha` and `beta` when it lies outside them.
    /// The side to move already has `alpha` elsewhere, and its opponent can hold it to `beta`.
    fn alpha_beta_value(
        &mut self,
        node: &Node,
        depth: u32,
        ply: usize,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        let mut moves = node.position.legal_moves();
        if let Some(result) = self.path.result(node, !moves.is_empty(), ply) {
            return Some(result);
        }
        if depth == 0 {
            return Some(self.evaluate(node));
        }
        // The order cannot change the value, but good moves first skip more.
        moves.sort_by_key(|&played| Reverse(gain(played.into())));
        for &played in &moves {
            let value = self.try_move(node, played, |search, child| {
                search.alpha_beta_value(child, depth - 1, ply + 1, -beta, -alpha)
            })?;
            if value >= beta {
                return Some(beta);
            }
            alpha = alpha.max(value);
        }
        Some(alpha)
    }
}
