//! Monte Carlo tree search with the PUCT rule: the policy says where to look, the evaluator what
//! was found there, and the most visited move is played.

use std::ops::Range;

use shakmaty::{Move, Position};

use super::policy::by_prior;
use super::root::Plain;
use crate::chess::board::Node;
use crate::engine::eval::{Evaluator, Score};
use crate::engine::search::Info;
use crate::engine::search::depth::MAX_DEPTH;
use crate::engine::search::value::{INFINITE, mated_at};
use crate::net::Policy;

/// Weight of the prior against the mean result, which runs from -1 to 1.
const C_PUCT: f32 = 1.5;
/// First-play urgency: how much worse than its parent an untried move is taken to be, on the same scale.
const FPU_REDUCTION: f32 = 0.2;
/// The lead, in centipawns, that counts as a result of 1/2.
const HALF_WIN: f32 = 300.0;
/// The tree stops growing at this many moves, about 256 MB, and the search then ends.
const MAX_EDGES: usize = 8 << 20;
/// A depth limit is a number of playouts: this many at depth 1, doubling with each further ply.
const PLAYOUTS_AT_DEPTH_ONE: u64 = 16;

/// A move in the tree, with the results of the playouts through it, for the side that makes it.
struct Edge {
    played: Move,
    prior: f32,
    visits: u32,
    mean: f32,
    /// Set when the move is known to give mate.
    mates: bool,
    /// Its children's indices: empty until its second visit.
    children: Range<u32>,
}

/// Squashes centipawns into -1..1, slowly enough that more is still better in a won position.
fn to_result(value: i32) -> f32 {
    value as f32 / (value.abs() as f32 + HALF_WIN)
}

fn to_centipawns(result: f32) -> i32 {
    ((result * HALF_WIN / (1.0 - result.abs())) as i32).clamp(-Score::MAX_EVAL.0, Score::MAX_EVAL.0)
}

/// Every edge. The first stands for the move that led to the root.
struct Tree(Vec<Edge>);

impl Tree {
    fn add(&mut self, played: Move, prior: f32) {
        self.0.push(Edge { played, prior, visits: 0, mean: 0.0, mates: false, children: 0..0 });
    }

    fn expand(&mut self, parent: usize, priors: Vec<(Move, f32)>) {
        let first = self.0.len() as u32;
        priors.into_iter().for_each(|(played, prior)| self.add(played, prior));
        self.0[parent].children = first..self.0.len() as u32;
    }

    /// Last first, so that `max_by` gives a tie to the likelier move.
    fn children(&self, parent: usize) -> impl Iterator<Item = usize> + use<> {
        self.0[parent].children.clone().rev().map(|index| index as usize)
    }

    /// The PUCT rule.
    fn select(&self, parent: usize) -> usize {
        let Edge { visits, mean, .. } = self.0[parent];
        let exploration = C_PUCT * (visits as f32).sqrt();
        let puct = |edge: &Edge| match edge.visits {
            _ if edge.mates => f32::INFINITY,
            0 => -mean - FPU_REDUCTION + exploration * edge.prior,
            visits => edge.mean + exploration * edge.prior / (visits as f32 + 1.0),
        };
        let scored = self.children(parent).map(|index| (puct(&self.0[index]), index));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("an expanded edge has replies").1
    }

    fn rank_key(&self, index: usize) -> (bool, u32) {
        (self.0[index].mates, self.0[index].visits)
    }

    /// The most visited line that begins with the edge `first`.
    fn line(&self, first: usize) -> Vec<Move> {
        let next = |&index: &usize| {
            self.children(index)
                .max_by_key(|&reply| self.rank_key(reply))
                .filter(|&reply| self.0[reply].visits > 0)
        };
        std::iter::successors(Some(first), next).map(|index| self.0[index].played).collect()
    }
}

impl<E: Evaluator> Plain<'_, E> {
    /// Chooses the move that most playouts went through.
    pub fn mcts(&mut self, policy: &Policy) -> Info {
        let mut tree = Tree(Vec::new());
        tree.add(self.root_moves[0], 1.0);
        tree.expand(0, by_prior(policy, &self.root.position, &self.root_moves));
        tree.0[0].mean = -to_result(self.evaluate(self.root));
        tree.0[0].visits = 1;
        let mut depth = 0;
        loop {
            depth += 1;
            let playouts = (PLAYOUTS_AT_DEPTH_ONE << (depth - 1)).min(u32::MAX.into()) as u32;
            let mut going = true;
            while going && tree.0[0].visits < playouts {
                going = self.playout(policy, &mut tree, 0, self.root, 0).is_some()
                    && tree.0.len() < MAX_EDGES
                    && self.budget.allows_more(Score::DRAW, 1.0);
            }
            let best = self.report_tree(&tree, depth);
            let ended = playouts == u32::MAX || best.score.moves_to_mate().is_some();
            if !going || ended || depth >= self.budget.max_depth() {
                return best;
            }
        }
    }

    /// Walks down from `edge`, which led to `node`, and judges one new position. Returns its
    /// result for the side that played `edge`.
    fn playout(
        &mut self,
        policy: &Policy,
        tree: &mut Tree,
        edge: usize,
        node: &Node,
        ply: usize,
    ) -> Option<f32> {
        let result = match self.leaf_value(policy, tree, edge, node, ply)? {
            Some(value) => {
                tree.0[edge].mates = value == mated_at(ply);
                -to_result(value)
            }
            None if self.budget.is_spent() => return None,
            None => {
                let reply = tree.select(edge);
                self.budget.count();
                let child = self.path.play(node, tree.0[reply].played.into());
                let result = self.playout(policy, tree, reply, &child, ply + 1);
                self.path.undo();
                -result?
            }
        };
        let edge = &mut tree.0[edge];
        edge.visits += 1;
        edge.mean += (result - edge.mean) / edge.visits as f32;
        Some(result)
    }

    /// The value of `node` if the playout ends there. If it goes on, `edge` now has its replies:
    /// waiting for the second visit spares the policy most positions.
    fn leaf_value(
        &mut self,
        policy: &Policy,
        tree: &mut Tree,
        edge: usize,
        node: &Node,
        ply: usize,
    ) -> Option<Option<i32>> {
        if tree.0[edge].visits == 0 || ply >= MAX_DEPTH as usize {
            return self.quiescence(node, ply, -INFINITE, INFINITE).map(Some);
        }
        if tree.0[edge].children.is_empty() {
            let moves = node.position.legal_moves();
            if let Some(result) = self.path.result(node, !moves.is_empty(), ply) {
                return Some(Some(result));
            }
            tree.expand(edge, by_prior(policy, &node.position, &moves));
        }
        Some(None)
    }

    fn report_tree(&mut self, tree: &Tree, depth: u32) -> Info {
        let mut order: Vec<usize> = tree.children(0).collect();
        order.sort_by_key(|&index| tree.rank_key(index));
        let value = |edge: &Edge| match edge.visits {
            0 => -to_centipawns(tree.0[0].mean),
            _ if edge.mates => -mated_at(1),
            _ => to_centipawns(edge.mean),
        };
        let ranked =
            order.iter().rev().take(self.lines).map(|&index| (value(&tree.0[index]), tree.line(index)));
        self.report_lines(depth, ranked.collect())
    }
}
