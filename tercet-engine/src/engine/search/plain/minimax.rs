//! Minimax, in its negamax form: my best move is the one that leaves my opponent the least.

use shakmaty::Position;

use super::root::Plain;
use crate::chess::board::Node;
use crate::engine::eval::Evaluator;
use crate::engine::search::Info;
use crate::engine::search::value::INFINITE;

impl<E: Evaluator> Plain<'_, E> {
    /// Chooses a move by looking at every line.
    pub fn minimax(&mut self) -> Info {
        self.deepen(|search, node, depth, _beta| search.minimax_value(node, depth, 1))
    }

    /// The value of `node` for its side to move, looking `depth` plies ahead.
    fn minimax_value(&mut self, node: &Node, depth: u32, ply: usize) -> Option<i32> {
        let moves = node.position.legal_moves();
        if let Some(result) = self.path.result(node, !moves.is_empty(), ply) {
            return Some(result);
        }
        if depth == 0 {
            return Some(self.evaluate(node));
        }
        let mut best = -INFINITE;
        for &played in &moves {
            let value =
                self.try_move(node, played, |search, child| search.minimax_value(child, depth - 1, ply + 1))?;
            best = best.max(value);
        }
        Some(best)
    }
}
