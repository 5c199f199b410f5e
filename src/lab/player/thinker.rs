//! A running player, which is asked for moves.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{ByColor, Color, Position};

use super::external::External;
use super::limit::{GameClock, Limit};
use super::loaded::{Player, PlayerKind};
use super::stopwatch::Stopwatch;
use super::thought::{MoveLimits, SearchResult};
use crate::chess::{Game, is_chess960};
use crate::engine::eval::AnyEvaluator;
use crate::engine::search::{Engine, Info, Signals};

/// How late an engine's answer may be outside a match, where no opponent is wronged by it.
const LENIENT_MARGIN: Duration = Duration::from_secs(5);

enum PlayerBackend {
    BuiltIn(Box<Engine>),
    Random(Xoshiro256PlusPlus),
    External(External),
}

/// One copy of a player. It starts when first needed, and again after a failure.
/// A failure that is the player's own fault is a `Forfeit`.
pub(crate) struct EngineHandle<'a> {
    player: &'a Player,
    brain: Option<PlayerBackend>,
}

impl Player {
    pub(crate) fn thinker(&self) -> EngineHandle<'_> {
        EngineHandle { player: self, brain: None }
    }
}

impl EngineHandle<'_> {
    pub(crate) fn player(&self) -> &Player {
        self.player
    }

    /// Forgets the last game. `seed` decides the random choices of the next one.
    pub(crate) fn new_game(&mut self, seed: u64, signals: &Signals) -> Result<()> {
        let restart = |brain: &mut PlayerBackend| {
            match brain {
                PlayerBackend::BuiltIn(engine) => engine.new_game(seed),
                PlayerBackend::Random(rng) => *rng = Xoshiro256PlusPlus::seed_from_u64(seed),
                PlayerBackend::External(engine) => engine.new_game(&stopped(signals))?,
            }
            Ok(())
        };
        self.with_brain(signals, restart)
    }

    /// Thinks about the last position of `game` until `limit` or `signals.stop`.
    pub(crate) fn think(
        &mut self,
        game: &Game,
        limit: Limit,
        signals: &Signals,
        report: &mut dyn FnMut(&SearchResult),
    ) -> Result<SearchResult> {
        let clocks = ByColor::new_with(|_| limit.tc.map(GameClock::new));
        self.take_turn(game, &MoveLimits::new(limit, clocks, Color::White, LENIENT_MARGIN), signals, report)
    }

    pub(crate) fn take_turn(
        &mut self,
        game: &Game,
        allowance: &MoveLimits,
        signals: &Signals,
        report: &mut dyn FnMut(&SearchResult),
    ) -> Result<SearchResult> {
        if is_chess960(&game.start) {
            self.player.ensure_chess960()?;
        }
        let has_score = self.player.gives_scores();
        let thought = |Info { pv, score, depth, nodes, time, .. }| SearchResult {
            pv,
            score: has_score.then_some(score),
            depth,
            nodes,
            time,
        };
        self.with_brain(signals, |brain| match brain {
            PlayerBackend::BuiltIn(engine) => {
                let mover = game.start.turn() ^ !game.moves.len().is_multiple_of(2);
                let mut last_exact = None;
                let mut report = |info: &Info| {
                    if !info.is_lower_bound {
                        last_exact = Some(info.score).filter(|_| info.multi_pv == 1).or(last_exact);
                        report(&thought(info.clone()));
                    }
                };
                let stopwatch = allowance.allowed.map(|_| Stopwatch::start());
                let info =
                    engine.search(&game.start, &game.moves, &allowance.limits(mover), signals, &mut report);
                let score = last_exact.filter(|_| info.is_lower_bound).unwrap_or(info.score);
                let time = stopwatch.map_or(info.time, Stopwatch::elapsed);
                Ok(thought(Info { score, time, ..info }))
            }
            PlayerBackend::Random(rng) => {
                let pv = game.position().legal_moves().choose(rng).into_iter().copied().collect();
                Ok(SearchResult { pv, ..SearchResult::default() })
            }
            PlayerBackend::External(engine) => engine.think(game, allowance, &stopped(signals), report),
        })
    }

    /// Runs `task` on a started brain, which is thrown away if it fails.
    fn with_brain<T>(
        &mut self,
        signals: &Signals,
        task: impl FnOnce(&mut PlayerBackend) -> Result<T>,
    ) -> Result<T> {
        let mut brain = self.brain.take().map_or_else(|| self.start(signals), Ok)?;
        let result = task(&mut brain)?;
        self.brain = Some(brain);
        Ok(result)
    }

    fn start(&self, signals: &Signals) -> Result<PlayerBackend> {
        match &self.player.mind {
            PlayerKind::BuiltIn(evaluator, options) => {
                let evaluator = evaluator.clone().unwrap_or(AnyEvaluator::Material);
                Ok(PlayerBackend::BuiltIn(Box::new(Engine::new(evaluator, options.clone())?)))
            }
            PlayerKind::Random => Ok(PlayerBackend::Random(Xoshiro256PlusPlus::seed_from_u64(0))),
            PlayerKind::External(launcher) => launcher.start(&stopped(signals)).map(PlayerBackend::External),
        }
    }
}

fn stopped(signals: &Signals) -> impl Fn() -> bool {
    || signals.stop.load(Ordering::Relaxed)
}
