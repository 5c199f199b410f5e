//! One evaluator and one algorithm, ready to search.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use shakmaty::{Chess, Move, Position};

use super::budget::{Budget, Counters};
use super::draw::shuffle;
use super::full::{Full, Task};
use super::line::Line;
use super::plain::Plain;
use super::value::{DRAW, mated_at};
use super::{Algorithm, Info, Limits, Options, Signals};
use crate::engine::eval::{AnyEvaluator, Score};
use crate::net::Policy;

enum Searcher {
    Full(Box<Full<AnyEvaluator>>),
    Minimax,
    AlphaBeta,
    Policy(Arc<Policy>),
    TopK(Arc<Policy>),
    Mcts(Arc<Policy>),
}

/// Chooses moves. It learns from one search to the next, until [`Engine::new_game`].
pub(crate) struct Engine {
    evaluator: AnyEvaluator,
    method: Searcher,
    options: Options,
}

impl Engine {
    pub(crate) fn new(evaluator: AnyEvaluator, options: Options) -> Result<Self> {
        options.check()?;
        let policy = || options.policy.clone().map_or_else(Policy::embedded, Ok);
        let method = match options.algorithm {
            Algorithm::Full | Algorithm::Basic => Searcher::Full(Box::new(Full::new(&evaluator, &options)?)),
            Algorithm::Minimax => Searcher::Minimax,
            Algorithm::AlphaBeta => Searcher::AlphaBeta,
            Algorithm::Policy => Searcher::Policy(policy()?),
            Algorithm::TopK => Searcher::TopK(policy()?),
            Algorithm::Mcts => Searcher::Mcts(policy()?),
        };
        Ok(Self { evaluator, method, options })
    }

    /// Forgets everything: the engine now plays like a new one with this seed.
    pub(crate) fn new_game(&mut self, seed: u64) {
        self.options.seed = seed;
        if let Searcher::Full(full) = &mut self.method {
            full.clear();
        }
    }

    /// Changes the two options that need no new engine.
    pub(crate) fn adjust(&mut self, multi_pv: usize, move_overhead: Duration) {
        (self.options.multi_pv, self.options.move_overhead) = (multi_pv.max(1), move_overhead);
    }

    /// Searches the position after the legal `moves` from `start`, and returns the best line.
    /// `report` hears each line as it is found.
    pub(crate) fn search(
        &mut self,
        start: &Chess,
        moves: &[Move],
        limits: &Limits,
        signals: &Signals,
        report: &mut dyn FnMut(&Info),
    ) -> Info {
        self.options.tuning.install();
        let (counters, mut line) = (Counters::default(), Line::default());
        let root = line.start(start, moves);
        let budget = Budget::new(
            limits,
            signals,
            &counters,
            root.position.fullmoves().get(),
            self.options.move_overhead,
        );
        let mut choices = root.position.legal_moves();
        if limits.search_moves.iter().any(|wanted| choices.contains(wanted)) {
            choices.retain(|choice| limits.search_moves.contains(choice));
        }
        if choices.is_empty() {
            let info =
                Info { score: Score(if root.in_check() { mated_at(0) } else { DRAW }), ..budget.work() };
            report(&info);
            return info;
        }

        let Options { multi_pv, seed, k, .. } = self.options;
        let lines = multi_pv.min(choices.len());
        if let Searcher::Full(full) = &mut self.method {
            // Material finds most moves equal, and the first of them is a poor choice to make every time.
            let shuffled = matches!(self.evaluator, AnyEvaluator::Material);
            if shuffled {
                shuffle(&mut choices, &root, seed);
            }
            return full.search(
                &Task { start, moves, root: &root, choices: &choices, shuffled, lines },
                budget,
                report,
            );
        }
        let mut plain =
            Plain { evaluator: &mut self.evaluator, line, budget, root: &root, choices, lines, report };
        match &self.method {
            Searcher::Minimax => plain.minimax(seed),
            Searcher::AlphaBeta => plain.alpha_beta(seed),
            Searcher::Policy(policy) => plain.favourite(policy),
            Searcher::TopK(policy) => plain.top_k(policy, k),
            Searcher::Mcts(policy) => plain.mcts(policy),
            Searcher::Full(_) => unreachable!("the full search has returned"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_is_the_same_without_bit_instructions() {
        let [plain, fast] = [true, false].map(|forgoes| {
            let mut engine = Engine::new(AnyEvaluator::Heuristic, Options::default()).unwrap();
            if let (Searcher::Full(full), true) = (&mut engine.method, forgoes) {
                full.forgo_bit_instructions();
            }
            let limits = Limits { depth: Some(10), ..Limits::default() };
            let info = engine.search(&Chess::new(), &[], &limits, &Signals::default(), &mut |_| {});
            (info.nodes, info.score, info.pv)
        });
        assert_eq!(plain, fast);
    }
}
