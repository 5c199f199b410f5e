//! The tournament search. Read `deepen`, then `node`, which names each step and the file that holds it.
//!
//! Threads search the same root and share nothing but the table (lazy SMP): each finds what the
//! others have stored, and so they spread out over the tree.

mod correction;
mod deepen;
mod endgame;
mod history;
mod moves;
mod node;
#[cfg(test)]
mod perft;
mod picker;
mod prune;
mod quiescence;
mod table;
mod threats;
mod tuning;
mod worker;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use anyhow::Result;
use shakmaty::{Chess, Move};

use super::budget::Budget;
use super::value::TABLEBASE_WIN;
use super::{Algorithm, Info, Options, Tablebases, Without, searching_thread};
use crate::chess::board::Node;
use crate::eval::{Evaluator, Score};
use table::Table;
use worker::{Memory, Worker};

/// What to search.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) start: &'a Chess,
    pub(super) moves: &'a [Move],
    /// The position after `moves`.
    pub(super) root: &'a Node,
    /// The moves to choose among: at least one.
    pub(super) choices: &'a [Move],
    /// How many of them to report.
    pub(super) lines: usize,
}

/// What the full search keeps between moves.
pub(super) struct Full<E> {
    table: Table,
    /// One for each thread.
    memories: Vec<Memory<E>>,
    without: Without,
    tablebases: Option<Arc<Tablebases>>,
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
        })
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.memories.iter_mut().for_each(Memory::clear);
    }

    pub(super) fn search(&mut self, task: &Task, budget: Budget, report: &mut dyn FnMut(&Info)) -> Info {
        self.table.next_search();
        let (table, without, counters) = (&self.table, self.without, budget.counters);

        // When the tables know the root they choose the moves, and the search looks for a mate.
        let mut tablebases = self.tablebases.as_deref();
        let known = tablebases.and_then(|tables| tables.best_moves(&task.root.position, task.choices));
        let mut task = *task;
        if let Some((_, moves)) = &known {
            counters.tb_hits.fetch_add(task.choices.len() as u64, Relaxed);
            (task.choices, task.lines, tablebases) = (moves, task.lines.min(moves.len()), None);
        }
        let amend = |mut info: Info| {
            if let Some((value, _)) = known
                && info.score.0.abs() <= TABLEBASE_WIN
            {
                info.score = Score(value);
            }
            info
        };

        let (main, helpers) = self.memories.split_first_mut().expect("there is at least one thread");
        thread::scope(|scope| {
            for memory in helpers {
                let budget = budget.clone();
                let help = move || Worker::new(memory, table, tablebases, without, budget).help(&task);
                // A helper that the system refuses only costs strength.
                let _ = searching_thread().spawn_scoped(scope, help);
            }
            let mut worker = Worker::new(main, table, tablebases, without, budget);
            let best = worker.lead(&task, &mut |info| report(&amend(info)));
            counters.finished.store(true, Relaxed);
            amend(best)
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
