//! Playing the policy's favourite move, and alpha-beta over its few favourites.

use shakmaty::{Chess, Move, MoveList, Position};

use super::root::Plain;
use crate::chess::board::Node;
use crate::engine::eval::Evaluator;
use crate::engine::search::Info;
use crate::engine::search::value::INFINITE;
use crate::net::Policy;

/// `moves` with their probabilities, the likeliest first.
pub(super) fn by_prior(policy: &Policy, position: &Chess, moves: &[Move]) -> Vec<(Move, f32)> {
    let mut ranked: Vec<_> = moves.iter().copied().zip(policy.priors(position, moves)).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}

fn likeliest(policy: &Policy, position: &Chess, moves: &[Move], count: usize) -> MoveList {
    by_prior(policy, position, moves).into_iter().take(count).map(|(played, _)| played).collect()
}

impl<E: Evaluator> Plain<'_, E> {
    /// Chooses the likeliest move. The evaluator only supplies the score to report.
    pub(crate) fn policy_move(&mut self, policy: &Policy) -> Info {
        let static_eval = self.evaluate(self.root);
        let mut ranked = Vec::new();
        for played in likeliest(policy, &self.root.position, &self.root_moves, self.lines) {
            let value = self.try_move(self.root, played, |search, child| {
                search.quiescence(child, 1, -INFINITE, INFINITE)
            });
            ranked.push((value.unwrap_or(static_eval), vec![played]));
        }
        self.report_lines(1, ranked)
    }

    /// Chooses by alpha-beta over the `k` likeliest moves of each position, with quiet leaves.
    pub(crate) fn top_k(&mut self, policy: &Policy, k: usize) -> Info {
        self.root_moves = likeliest(policy, &self.root.position, &self.root_moves, k);
        self.deepen(|search, node, depth, beta| {
            search.top_k_value((policy, k), node, depth, 1, -INFINITE, beta)
        })
    }

    fn top_k_value(
        &mut self,
        (policy, k): (&Policy, usize),
        node: &Node,
        depth: u32,
        ply: usize,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        if depth == 0 {
            return self.quiescence(node, ply, alpha, beta);
        }
        let moves = node.position.legal_moves();
        if let Some(result) = self.path.result(node, !moves.is_empty(), ply) {
            return Some(result);
        }
        for played in likeliest(policy, &node.position, &moves, k) {
            alpha = alpha.max(self.try_move(node, played, |search, child| {
                search.top_k_value((policy, k), child, depth - 1, ply + 1, -beta, -alpha)
            })?);
            if alpha >= beta {
                break;
            }
        }
        Some(alpha)
    }
}
