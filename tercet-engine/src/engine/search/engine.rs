//! One evaluator and one algorithm, ready to search.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, Move, Position};

use super::full::{Full, Task};
use super::limits::{Budget, Counters};
use super::path::SearchPath;
use super::plain::Plain;
use super::value::{DRAW, mated_at};
use super::{Algorithm, Info, Limits, Options, Signals};
use crate::chess::board::Node;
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
pub struct Engine {
    evaluator: AnyEvaluator,
    searcher: Searcher,
    options: Options,
}

impl Engine {
    pub fn new(evaluator: AnyEvaluator, options: Options) -> Result<Self> {
        options.check()?;
        let policy = || options.policy.clone().map_or_else(Policy::embedded, Ok);
        let searcher = match options.algorithm {
            Algorithm::Full | Algorithm::Basic => Searcher::Full(Box::new(Full::new(&evaluator, &options)?)),
            Algorithm::Minimax => Searcher::Minimax,
            Algorithm::AlphaBeta => Searcher::AlphaBeta,
            Algorithm::Policy => Searcher::Policy(policy()?),
            Algorithm::TopK => Searcher::TopK(policy()?),
            Algorithm::Mcts => Searcher::Mcts(policy()?),
        };
        Ok(Self { evaluator, searcher, options })
    }

    /// Forgets everything: the engine now plays like a new one with this seed.
    pub fn new_game(&mut self, seed: u64) {
        self.options.seed = seed;
        if let Searcher::Full(full) = &mut self.searcher {
            full.clear();
        }
    }

    /// Changes the two options that need no new engine.
    pub(crate) fn adjust(&mut self, multi_pv: usize, move_overhead: Duration) {
        (self.options.multi_pv, self.options.move_overhead) = (multi_pv.max(1), move_overhead);
    }

    /// Searches the position after the legal `moves` from `start`, and returns the best line.
    /// `report` hears each line as it is found.
    pub fn search(
        &mut self,
        start: &Chess,
        moves: &[Move],
        limits: &Limits,
        signals: &Signals,
        report: &mut dyn FnMut(&Info),
    ) -> Info {
        let capped = |info: Info| Info { score: info.score.capped(), ..info };
        capped(self.run(start, moves, limits, signals, &mut |info| report(&capped(info.clone()))))
    }

    fn run(
        &mut self,
        start: &Chess,
        moves: &[Move],
        limits: &Limits,
        signals: &Signals,
        report: &mut dyn FnMut(&Info),
    ) -> Info {
        self.options.tuning.install();
        let counters = Counters::default();
        let mut path = SearchPath::default();
        let root = path.start(start, moves);
        let budget = Budget::new(
            limits,
            signals,
            &counters,
            root.position.fullmoves().get(),
            self.options.move_overhead,
        );
        let mut root_moves = root.position.legal_moves();
        if limits.search_moves.iter().any(|wanted| root_moves.contains(wanted)) {
            root_moves.retain(|choice| limits.search_moves.contains(choice));
        }
        if root_moves.is_empty() {
            let info =
                Info { score: Score(if root.in_check() { mated_at(0) } else { DRAW }), ..budget.work() };
            report(&info);
            return info;
        }

        let Options { multi_pv, seed, k, .. } = self.options;
        let lines = multi_pv.min(root_moves.len());
        let shuffled = match self.searcher {
            Searcher::Minimax | Searcher::AlphaBeta => true,
            // Material finds most moves equal, as a callback may, and the first of them is a poor choice to
            // make every time.
            Searcher::Full(_) => matches!(self.evaluator, AnyEvaluator::Material | AnyEvaluator::Custom(_)),
            _ => false,
        };
        if shuffled {
            shuffle(&mut root_moves, &root, seed);
        }
        if let Searcher::Full(full) = &mut self.searcher {
            return full.search(
                &Task { start, moves, root: &root, root_moves: &root_moves, shuffled, lines },
                budget,
                report,
            );
        }
        let mut plain =
            Plain { evaluator: &mut self.evaluator, path, budget, root: &root, root_moves, lines, report };
        match &self.searcher {
            Searcher::Minimax => plain.minimax(),
            Searcher::AlphaBeta => plain.alpha_beta(),
            Searcher::Policy(policy) => plain.policy_move(policy),
            Searcher::TopK(policy) => plain.top_k(policy, k),
            Searcher::Mcts(policy) => plain.mcts(policy),
            Searcher::Full(_) => unreachable!("the full search has returned"),
        }
    }
}

/// The first of equally good moves is played, so a shuffle breaks ties at random.
fn shuffle(root_moves: &mut [Move], root: &Node, seed: u64) {
    let turn = u64::from(root.position.fullmoves().get()) << 32;
    root_moves.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed ^ root.key ^ turn));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_is_the_same_without_bit_instructions() {
        let [plain, fast] = [true, false].map(|disabled| {
            let mut engine = Engine::new(AnyEvaluator::Heuristic, Options::default()).unwrap();
            let Searcher::Full(full) = &mut engine.searcher else { panic!("the default is the full search") };
            if disabled {
                full.disable_bit_instructions();
            }
            let limits = Limits { depth: Some(10), ..Limits::default() };
            let info = engine.search(&Chess::new(), &[], &limits, &Signals::default(), &mut |_| {});
            (info.nodes, info.score, info.pv)
        });
        assert_eq!(plain, fast);
    }
}
