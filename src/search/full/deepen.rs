//! The root: iterative deepening, aspiration windows, several best lines, and when to stop.

use std::cmp::Reverse;

use super::Task;
use super::node::Kind;
use super::picker::Picker;
use super::tuning::*;
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove};
use crate::eval::{Evaluator, Score};
use crate::search::Info;
use crate::search::ideas::Idea;
use crate::search::value::{INFINITE, MATE, is_proven};

/// A move at the root, with its line as last found.
struct RootMove {
    pv: Vec<PackedMove>,
    value: i32,
    /// The iteration that found `value`.
    depth: i32,
    /// Nodes spent on it in all iterations.
    nodes: u64,
}

impl<E: Evaluator> Worker<'_, E> {
    /// Searches as the main thread, which alone reports and decides when the answer is good enough.
    pub(super) fn lead(&mut self, task: &Task, report: &mut dyn FnMut(Info)) -> Info {
        let mut moves = self.start(task);
        let mut settled = 0;
        for depth in 1..=self.budget.max_depth() as i32 {
            let before = moves[0].pv[0];
            self.iterate(task, &mut moves, depth);
            (0..task.lines).for_each(|rank| report(self.info(&moves[rank], rank)));

            let best = &moves[0];
            settled = if best.pv[0] == before { settled + 1 } else { 0 };
            // On a clock, a forced move or a mate seen well within the depth needs no more thought.
            let obvious = moves.len() == 1 || depth > 2 * (MATE - best.value.abs()) + 4;
            let stretch = if obvious { 0.0 } else { self.stretch(best, settled) };
            if !self.budget.allows_more(Score(best.value), stretch) {
                break;
            }
        }
        self.info(&moves[0], 0)
    }

    /// Searches to fill the table, until the main thread is done.
    pub(super) fn help(&mut self, task: &Task) {
        let mut moves = self.start(task);
        for depth in 1..=self.budget.max_depth() as i32 {
            self.iterate(task, &mut moves, depth);
            if self.budget.is_spent() {
                return;
            }
        }
    }

    /// The root moves in the picker's order, so that even a search stopped at once has a fair move.
    fn start(&mut self, task: &Task) -> Vec<RootMove> {
        let root = self.line.start(task.start, task.moves);
        let value = self.raw_eval(&root);
        let table_move = self.table.probe(root.key, 0).map_or(0, |entry| entry.best);
        let mut picker =
            Picker::new(&root, self.context(&root, 0), self.without, table_move, PackedMove::NONE);
        std::iter::from_fn(|| picker.next(self.history))
            .filter(|&played| task.choices.contains(&played.into()))
            .map(|played| RootMove { pv: vec![played], value, depth: 0, nodes: 0 })
            .collect()
    }

    /// Finds each wanted line in turn, as the best of the moves not yet ranked.
    fn iterate(&mut self, task: &Task, moves: &mut [RootMove], depth: i32) {
        (self.root_depth, self.seldepth) = (depth, 0);
        for rank in 0..task.lines {
            self.aspire(task.root, &mut moves[rank..], depth);
            if self.budget.is_spent() {
                return;
            }
            moves[..=rank].sort_by_key(|line| Reverse(line.value));
        }
    }

    /// A narrow window round the last value cuts off more. It widens until the value is inside.
    fn aspire(&mut self, root: &Node, moves: &mut [RootMove], depth: i32) {
        let guess = moves[0].value;
        let narrow = self.uses(Idea::Aspiration) && depth >= ASPIRATION_DEPTH && !is_proven(guess);
        let mut width = if narrow { ASPIRATION_WINDOW + guess.abs() / 16 } else { 2 * INFINITE };
        let (mut alpha, mut beta) = (guess - width, guess + width);
        let mut shortfall = 0;
        loop {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let value = self.search_root(root, moves, depth - shortfall, alpha, beta);
            if self.budget.is_spent() || (alpha < value && value < beta) {
                return;
            }
            width = if is_proven(value) { 2 * INFINITE } else { width * ASPIRATION_GROWTH / 100 };
            if value <= alpha {
                (alpha, beta, shortfall) = (value - width, (alpha + beta) / 2 + 1, 0);
            } else {
                // A move that is better than hoped needs less proof.
                (beta, shortfall) = (value + width, i32::from(!is_proven(value)));
            }
        }
    }

    /// Searches `moves`, and brings each that raises alpha to the front. So the first is the one
    /// to play even when the budget ends part of the way through.
    fn search_root(
        &mut self,
        root: &Node,
        moves: &mut [RootMove],
        depth: i32,
        mut alpha: i32,
        beta: i32,
    ) -> i32 {
        let visit = self.visit(root, 0, depth, (alpha, beta), Kind::Pv, self.table.probe(root.key, 0));
        let context = self.context(root, 0);
        let mut best_value = -INFINITE;
        for index in 0..moves.len() {
            if self.budget.is_spent() {
                break;
            }
            let played = moves[index].pv[0];
            let nodes_before = self.budget.own_nodes();
            let candidate = self.candidate(&visit, &context, played, index as i32 + 1);
            let value = self.search_move(&visit, &candidate, alpha, best_value);
            moves[index].nodes += self.budget.own_nodes() - nodes_before;
            best_value = best_value.max(value);
            if value > alpha && !self.budget.is_spent() {
                alpha = value;
                self.extend_pv(0, played);
                let line = &mut moves[index];
                (line.pv, line.value, line.depth) = (self.pvs[0].to_vec(), value, self.root_depth);
                moves[..=index].rotate_right(1);
                if value >= beta {
                    break;
                }
            }
        }
        best_value
    }

    /// The share of the soft limit to use: more while the best move changes or has rivals.
    fn stretch(&self, best: &RootMove, settled: i32) -> f64 {
        if !self.uses(Idea::Timing) {
            return 1.0;
        }
        let effort = 100.0 * best.nodes as f64 / self.budget.own_nodes().max(1) as f64;
        let stability = UNSETTLED_TIME - SETTLING_TIME * settled.min(SETTLED_ITERATIONS);
        f64::from(stability) * (f64::from(EFFORT_TIME) - effort) / 10_000.0
    }

    fn info(&self, line: &RootMove, rank: usize) -> Info {
        Info {
            depth: line.depth as u32,
            seldepth: self.seldepth.max(line.pv.len()) as u32,
            multi_pv: rank + 1,
            score: Score(line.value),
            pv: line.pv.iter().map(|&played| played.into()).collect(),
            hashfull: self.table.fullness(),
            ..self.budget.work()
        }
    }
}
