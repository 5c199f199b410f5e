//! The tournament search. Read `root`, then `node`, which names each step and the file that holds it.
//!
//! Threads search the same root and share nothing but the transposition table (lazy SMP): each finds what the
//! others have stored, and so they spread out over the tree.

mod correction;
mod endgame;
mod history;
mod history_update;
mod move_loop;
mod move_picker;
mod node;
#[cfg(test)]
mod perft;
mod pruning;
mod quiescence;
mod reductions;
mod root;
mod tt;
mod worker;

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use anyhow::Result;

use super::limits::Budget;
use super::syzygy::RootProbe;
use super::tuning::Tuning;
use super::value::{TABLEBASE_WIN, is_decisive};
use super::{Algorithm, Info, Options, Tablebases, Without, search_thread};
use crate::engine::eval::{Evaluator, Score};
pub(super) use root::Task;
use tt::TranspositionTable;
use worker::{ThreadData, Worker};

/// What the full search keeps between moves.
pub(super) struct Full<E> {
    tt: TranspositionTable,
    /// One for each thread.
    threads: Vec<ThreadData<E>>,
    without: Without,
    tablebases: Option<Arc<Tablebases>>,
    tablebase_pieces: usize,
    tuning: Tuning,
}

impl<E: Evaluator> Full<E> {
    pub(super) fn new(evaluator: &E, options: &Options) -> Result<Self> {
        Ok(Self {
            tt: TranspositionTable::new(options.hash_mb)?,
            threads: (0..options.threads).map(|_| ThreadData::new(evaluator.clone())).collect(),
            without: if options.algorithm == Algorithm::Basic {
                Without::EVERYTHING
            } else {
                options.without
            },
            tablebases: options.syzygy.clone(),
            tablebase_pieces: options.syzygy_pieces,
            tuning: options.tuning.clone(),
        })
    }

    pub(super) fn clear(&mut self) {
        self.tt.clear();
        self.threads.iter_mut().for_each(ThreadData::clear);
    }

    pub(super) fn search(&mut self, task: &Task, budget: Budget, report: &mut dyn FnMut(&Info)) -> Info {
        self.tt.next_search();
        let tt = &self.tt;
        let without = self.without;
        let tuning = &self.tuning;
        let counters = budget.counters;

        // The tables choose among the root's moves. If they know the way to the end, the search
        // only looks for a mate.
        let mut tablebases = self.tablebases.as_deref().map(|tables| tables.up_to(self.tablebase_pieces));
        let known =
            tablebases.and_then(|tables| tables.best_moves(&task.root.position, task.root_moves, task.lines));
        let wanted = task.lines;
        let is_mixed = known.as_ref().is_some_and(RootProbe::is_mixed);
        let mut task = *task;
        if let Some(RootProbe { moves, needs_search, .. }) = &known {
            counters.tb_hits.fetch_add(task.root_moves.len() as u64, Relaxed);
            // The search cannot tell the tables' better moves from their worse, so it reports on all.
            (task.root_moves, task.lines) = (moves, if is_mixed { moves.len() } else { wanted });
            tablebases = tablebases.filter(|_| *needs_search);
        }
        let rank = |info: &Info| known.as_ref()?.rank(info.pv[0]);
        let with_tb_score = |mut info: Info| {
            if let Some((value, _)) = rank(&info)
                && info.score.0.abs() <= TABLEBASE_WIN
            {
                info.score = Score(value);
            }
            info
        };

        let (main, helpers) = self.threads.split_first_mut().expect("there is at least one thread");
        thread::scope(|scope| {
            let mut running = Vec::new();
            for thread_data in helpers {
                let budget = budget.clone();
                let search_helper = move || {
                    tuning.install();
                    Worker::new(thread_data, tt, tablebases, without, budget).search_helper(&task)
                };
                // A helper that the system refuses only costs strength.
                running.extend(search_thread().spawn_scoped(scope, search_helper));
            }
            let votes = task.lines == 1 && !budget.is_fixed_depth();
            let mut worker = Worker::new(main, tt, tablebases, without, budget);
            let mut iteration = Vec::new();
            let mut first = None;
            let mut own = worker.search_main(&task, &mut |info| {
                iteration.push(info);
                if iteration.len() == task.lines {
                    iteration.sort_by_key(|info| Reverse(rank(info)));
                    first = is_mixed.then(|| iteration[0].clone());
                    for (info, multi_pv) in iteration.drain(..).zip(1..=wanted) {
                        report(&with_tb_score(Info { multi_pv, ..info }));
                    }
                }
            });
            if let Some(first) = first {
                own = Info { multi_pv: 1, nodes: own.nodes, time: own.time, ..first };
            }
            let mut lines = vec![own];
            counters.finished.store(true, Relaxed);
            lines.extend(
                running.into_iter().filter_map(|helper| helper.join().ok()).filter(|line| line.depth > 0),
            );
            let chosen = if votes { best_thread(&lines) } else { 0 };
            let best = with_tb_score(Info {
                nodes: lines[0].nodes,
                time: lines[0].time,
                ..lines.swap_remove(chosen)
            });
            if chosen > 0 {
                report(&best);
            }
            best
        })
    }
}

#[cfg(test)]
impl<E> Full<E> {
    /// Searches as a processor without POPCNT and BMI would.
    pub(super) fn disable_bit_instructions(&mut self) {
        self.threads
            .iter_mut()
            .for_each(|thread_data| thread_data.bits = crate::chess::board::BitInstructions::ABSENT);
    }
}

/// Centipawns by which the lowest score counts as above nothing.
const VOTE_FLOOR: i32 = 10;

/// Each thread votes for its move, the more the deeper it went and the better it scores. A decisive
/// result needs no vote. The first line is the main thread's, and wins ties.
fn best_thread(lines: &[Info]) -> usize {
    let lowest = lines.iter().map(|line| line.score.0).min().unwrap_or(0);
    let weight = |line: &Info| i64::from(line.score.0 - lowest + VOTE_FLOOR) * i64::from(line.depth);
    let merit = |line: &Info| {
        let proof = if is_decisive(line.score.0) { line.score.0 } else { 0 };
        // A thread that has proven a move lost outweighs those that have not seen it yet.
        let agreeing = || lines.iter().filter(|other| other.pv[0] == line.pv[0]);
        let refuted = agreeing().any(|other| other.score.0 < 0 && is_decisive(other.score.0));
        (!refuted, proof, agreeing().map(weight).sum::<i64>(), line.depth)
    };
    (0..lines.len()).rev().max_by_key(|&index| merit(&lines[index])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::*;

    #[test]
    fn two_threads_outvote_one_unless_it_has_a_proof() {
        let moves = Chess::new().legal_moves();
        let line = |choice: usize, score, depth| Info {
            pv: vec![moves[choice]],
            score: Score(score),
            depth,
            ..Info::default()
        };
        assert_eq!(best_thread(&[line(0, 20, 9), line(0, 20, 9)]), 0);
        assert_eq!(best_thread(&[line(0, 22, 9), line(1, 20, 9), line(1, 20, 10)]), 2);
        assert_eq!(best_thread(&[line(0, 900, 9), line(0, 900, 9), line(1, 31_990, 5)]), 2);
        assert_eq!(best_thread(&[line(0, 50, 9), line(1, -300, 9), line(0, -31_990, 11)]), 1);
    }
}
