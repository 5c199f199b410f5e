//! The tournament search. Read `deepen`, then `node`, which names each step and the file that holds it.
//!
//! Threads search the same root and share nothing but the table (lazy SMP): each finds what the
//! others have stored, and so they spread out over the tree.

mod cache;
mod correction;
mod deepen;
mod depth;
mod endgame;
mod history;
mod learn;
mod moves;
mod node;
#[cfg(test)]
mod perft;
mod picker;
mod prune;
mod quiescence;
mod table;
mod task;
mod threats;
mod vote;
mod worker;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use anyhow::Result;

use super::budget::Budget;
use super::options::Tuning;
use super::syzygy::Verdict;
use super::tuning::voting;
use super::value::TABLEBASE_WIN;
use super::{Algorithm, Info, Options, Tablebases, Without, searching_thread};
use crate::engine::eval::{Evaluator, Score};
use table::Table;
pub(super) use task::Task;
use worker::{Memory, Worker};

/// What the full search keeps between moves.
pub(super) struct Full<E> {
    table: Table,
    /// One for each thread.
    memories: Vec<Memory<E>>,
    without: Without,
    tablebases: Option<Arc<Tablebases>>,
    tablebase_pieces: usize,
    tuning: Tuning,
}

impl<E: Evaluator> Full<E> {
    pub(super) fn new(evaluator: &E, options: &Options) -> Result<Self> {
        Ok(Self {
            table: Table::new(options.hash_mb)?,
            memories: (0..options.threads).map(|_| Memory::new(evaluator.clone())).collect(),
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
        self.table.clear();
        self.memories.iter_mut().for_each(Memory::clear);
    }

    pub(super) fn search(&mut self, task: &Task, budget: Budget, report: &mut dyn FnMut(&Info)) -> Info {
        self.table.next_search();
        let (table, without, tuning, counters) = (&self.table, self.without, &self.tuning, budget.counters);

        // The tables choose among the root's moves. If they know the way to the end, the search
        // only looks for a mate.
        let mut tablebases = self.tablebases.as_deref().map(|tables| tables.up_to(self.tablebase_pieces));
        let known = tablebases.and_then(|tables| tables.best_moves(&task.root.position, task.choices));
        let mut task = *task;
        if let Some(Verdict { moves, needs_search, .. }) = &known {
            counters.tb_hits.fetch_add(task.choices.len() as u64, Relaxed);
            (task.choices, task.lines) = (moves, task.lines.min(moves.len()));
            tablebases = tablebases.filter(|_| *needs_search);
        }
        let amend = |mut info: Info| {
            if let Some(Verdict { value, .. }) = known
                && info.score.0.abs() <= TABLEBASE_WIN
            {
                info.score = Score(value);
            }
            info
        };

        let (main, helpers) = self.memories.split_first_mut().expect("there is at least one thread");
        thread::scope(|scope| {
            let mut running = Vec::new();
            for memory in helpers {
                let budget = budget.clone();
                let help = move || {
                    tuning.install();
                    Worker::new(memory, table, tablebases, without, budget).help(&task)
                };
                // A helper that the system refuses only costs strength.
                running.extend(searching_thread().spawn_scoped(scope, help));
            }
            let votes = task.lines == 1 && !budget.is_fixed_depth() && voting() == 1;
            let mut worker = Worker::new(main, table, tablebases, without, budget);
            let mut lines = vec![worker.lead(&task, &mut |info| report(&amend(info)))];
            counters.finished.store(true, Relaxed);
            lines.extend(
                running.into_iter().filter_map(|helper| helper.join().ok()).filter(|line| line.depth > 0),
            );
            let chosen = if votes { vote::winner(&lines) } else { 0 };
            let best =
                amend(Info { nodes: lines[0].nodes, time: lines[0].time, ..lines.swap_remove(chosen) });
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
    pub(super) fn forgo_bit_instructions(&mut self) {
        self.memories
            .iter_mut()
            .for_each(|memory| memory.bits = crate::chess::board::BitInstructions::ABSENT);
    }
}
