//! The root: iterative deepening, aspiration windows, several best lines, and when to stop.

use std::cmp::Reverse;

use shakmaty::{Chess, Move};

use super::move_picker::MovePicker;
use super::node::NodeType;
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove};
use crate::engine::eval::{Evaluator, Score};
use crate::engine::search::Info;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::{INFINITE, MATE, is_decisive};

/// What to search.
#[derive(Clone, Copy)]
pub(in crate::engine::search) struct Task<'a> {
    pub start: &'a Chess,
    pub moves: &'a [Move],
    /// The position after `moves`.
    pub root: &'a Node,
    /// The moves to choose among: at least one.
    pub root_moves: &'a [Move],
    /// Whether their order breaks ties at random, and so must be kept.
    pub shuffled: bool,
    /// How many of them to report.
    pub lines: usize,
}

/// A move at the root, with its line as last found.
struct RootMove {
    pv: Vec<PackedMove>,
    value: i32,
    is_lower_bound: bool,
    /// The iteration that found `value`.
    depth: i32,
    /// Nodes spent on it in all iterations.
    nodes: u64,
}

impl<E: Evaluator> Worker<'_, E> {
    /// Searches as the main thread, which alone reports and decides when the answer is good enough.
    pub(super) fn search_main(&mut self, task: &Task, report: &mut dyn FnMut(Info)) -> Info {
        let mut moves = self.start(task);
        let mut stable_iterations = 0;
        let mut average = None;
        for depth in 1..=self.budget.max_depth() as i32 {
            let before = moves[0].pv[0];
            self.search_iteration(task, &mut moves, depth);
            (0..task.lines).for_each(|rank| report(self.info(&moves[rank], rank)));

            let best = &moves[0];
            stable_iterations = if best.pv[0] == before { stable_iterations + 1 } else { 0 };
            let score_drop = average.unwrap_or(best.value) - best.value;
            average = Some(best.value + score_drop * 2 / 3);
            // On a clock, a forced move or a mate seen well within the depth needs no more thought.
            let obvious = moves.len() == 1 || depth > 2 * (MATE - best.value.abs()) + 4;
            let time_scale = if obvious { 0.0 } else { self.time_scale(best, stable_iterations, score_drop) };
            if !self.budget.allows_more(Score(best.value), time_scale) {
                break;
            }
        }
        self.info(&moves[0], 0)
    }

    /// Searches to fill the table, until the main thread is done, and returns its own best line.
    pub(super) fn search_helper(&mut self, task: &Task) -> Info {
        let mut moves = self.start(task);
        for depth in 1..=self.budget.max_depth() as i32 {
            self.search_iteration(task, &mut moves, depth);
            if self.budget.is_spent() {
                break;
            }
        }
        self.info(&moves[0], 0)
    }

    /// The root moves, in order already, so that even a search stopped at once has a fair move.
    fn start(&mut self, task: &Task) -> Vec<RootMove> {
        debug_assert!(
            (1..=task.root_moves.len()).contains(&task.lines),
            "each line starts with its own move"
        );
        let root = self.path.start(task.start, task.moves);
        let value = self.raw_eval(&root);
        let unsearched = |&played: &Move| RootMove {
            pv: vec![played.into()],
            value,
            is_lower_bound: false,
            depth: 0,
            nodes: 0,
        };
        let mut moves: Vec<_> = task.root_moves.iter().map(unsearched).collect();
        self.order(task, &mut moves);
        moves
    }

    /// Puts `moves` in the picker's order, unless the seed has chosen theirs.
    fn order(&mut self, task: &Task, moves: &mut [RootMove]) {
        if task.shuffled {
            return;
        }
        let threats = self.threats(task.root);
        let history_ctx = self.history_ctx(task.root, 0, &threats);
        let tt_move = self.tt.probe(task.root.key, 0).map_or(0, |entry| entry.best);
        let mut picker =
            MovePicker::new(task.root, &history_ctx, &threats, self.without, tt_move, PackedMove::NONE);
        let mut placed = 0;
        while let Some(played) = picker.next(self.history, self.tt) {
            if let Some(found) = moves[placed..].iter().position(|line| line.pv[0] == played) {
                moves.swap(placed, placed + found);
                placed += 1;
            }
        }
    }

    /// Finds each wanted line in turn, as the best of the moves not yet ranked.
    fn search_iteration(&mut self, task: &Task, moves: &mut [RootMove], depth: i32) {
        (self.root_depth, self.seldepth) = (depth, 0);
        // What the histories have learned since the last iteration orders the moves that are not ranked.
        self.order(task, &mut moves[task.lines..]);
        for rank in 0..task.lines {
            self.aspiration_search(task.root, &mut moves[rank..], depth);
            if self.budget.is_spent() {
                return;
            }
            moves[..=rank].sort_by_key(|line| Reverse(line.value));
        }
    }

    /// A narrow window round the last value cuts off more. It widens until the value is inside.
    fn aspiration_search(&mut self, root: &Node, moves: &mut [RootMove], depth: i32) {
        let guess = moves[0].value;
        let narrow = self.uses(Idea::Aspiration) && depth >= aspiration_depth() && !is_decisive(guess);
        let mut width = if narrow { aspiration_window() + guess.abs() / 16 } else { 2 * INFINITE };
        let mut alpha = guess - width;
        let mut beta = guess + width;
        let mut fail_high_reduction = 0;
        loop {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let value = self.search_root(root, moves, depth - fail_high_reduction, alpha, beta);
            if self.budget.is_spent() || (alpha < value && value < beta) {
                return;
            }
            width = if is_decisive(value) { 2 * INFINITE } else { width * aspiration_growth() / 100 };
            if value <= alpha {
                (alpha, beta, fail_high_reduction) = (value - width, (alpha + beta) / 2 + 1, 0);
            } else {
                // A move that is better than hoped needs less proof.
                (beta, fail_high_reduction) = (value + width, i32::from(!is_decisive(value) && depth > 1));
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
        let ctx = self.enter_node(root, 0, depth, (alpha, beta), NodeType::Pv, self.tt.probe(root.key, 0));
        let history_ctx = self.history_ctx(root, 0, &self.threats(root));
        self.stack.at(0).history_ctx = history_ctx;
        self.root_window = beta - alpha;
        let mut best_value = -INFINITE;
        for index in 0..moves.len() {
            if self.budget.is_spent() {
                break;
            }
            let played = moves[index].pv[0];
            let nodes_before = self.budget.own_nodes();
            let candidate = self.candidate(&ctx, &history_ctx, played, index as i32 + 1);
            let value = self.search_move(&ctx, &candidate, alpha, best_value);
            moves[index].nodes += self.budget.own_nodes() - nodes_before;
            best_value = best_value.max(value);
            if value > alpha && !self.budget.is_spent() {
                alpha = value;
                self.extend_pv(0, played);
                let line = &mut moves[index];
                (line.pv, line.value, line.depth) = (self.pvs[0].to_vec(), value, self.root_depth);
                line.is_lower_bound = value >= beta;
                moves[..=index].rotate_right(1);
                if value >= beta {
                    break;
                }
            }
        }
        best_value
    }

    /// The share of the soft limit to use: more while the best move changes or has rivals, or its score
    /// falls.
    fn time_scale(&self, best: &RootMove, stable_iterations: i32, score_drop: i32) -> f64 {
        if !self.uses(Idea::Timing) {
            return 1.0;
        }
        let effort = 100.0 * best.nodes as f64 / self.budget.own_nodes().max(1) as f64;
        let stability = stability_base() - stability_slope() * stable_iterations.min(stability_limit());
        let falling = 1000 + (falling_time() * score_drop).clamp(-150, 500);
        f64::from(stability * falling) * (f64::from(effort_time()) - effort) / 1e7
    }

    fn info(&self, line: &RootMove, rank: usize) -> Info {
        Info {
            depth: line.depth as u32,
            seldepth: self.seldepth.max(line.pv.len()) as u32,
            multi_pv: rank + 1,
            score: Score(line.value),
            is_lower_bound: line.is_lower_bound,
            pv: line.pv.iter().map(|&played| played.into()).collect(),
            hashfull: self.tt.hashfull(),
            ..self.budget.work()
        }
    }
}
