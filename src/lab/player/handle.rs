//! A running player, and asking it for moves.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{ByColor, Color, Position};

use super::answer::SearchResult;
use super::external::UciEngine;
use super::limit::{GameClock, Limit, MoveLimits, Stopwatch};
use super::loaded::{Player, PlayerKind};
use crate::chess::{Game, is_chess960};
use crate::engine::eval::AnyEvaluator;
use crate::engine::search::{Engine, Info, Signals};

/// How late an engine's answer may be outside a match, where no opponent is wronged by it.
const LENIENT_MARGIN: Duration = Duration::from_secs(5);

enum Backend {
    BuiltIn(Box<Engine>),
    Random(Xoshiro256PlusPlus),
    External(UciEngine),
}

/// One copy of a player. It starts when first needed, and again after a failure.
/// A failure that is the player's own fault is a `Forfeit`.
pub(crate) struct EngineHandle<'a> {
    player: &'a Player,
    backend: Option<Backend>,
}

impl Player {
    pub(crate) fn engine(&self) -> EngineHandle<'_> {
        EngineHandle { player: self, backend: None }
    }
}

impl EngineHandle<'_> {
    pub(crate) fn player(&self) -> &Player {
        self.player
    }

    /// Forgets the last game. `seed` decides the random choices of the next one.
    pub(crate) fn new_game(&mut self, seed: u64, signals: &Signals) -> Result<()> {
        let restart = |backend: &mut Backend| {
            match backend {
                Backend::BuiltIn(engine) => engine.new_game(seed),
                Backend::Random(rng) => *rng = Xoshiro256PlusPlus::seed_from_u64(seed),
                Backend::External(engine) => engine.new_game(&stopped(signals))?,
            }
            Ok(())
        };
        self.with_backend(signals, restart)
    }

    /// Searches the last position of `game` until `limit` or `signals.stop`.
    pub(crate) fn think(
        &mut self,
        game: &Game,
        limit: Limit,
        signals: &Signals,
        report: &mut dyn FnMut(&SearchResult),
    ) -> Result<SearchResult> {
        let clocks = ByColor::new_with(|_| limit.tc.map(GameClock::new));
        self.search_within(
            game,
            &MoveLimits::new(limit, clocks, Color::White, LENIENT_MARGIN),
            signals,
            report,
        )
    }

    pub(crate) fn search_within(
        &mut self,
        game: &Game,
        limits: &MoveLimits,
        signals: &Signals,
        report: &mut dyn FnMut(&SearchResult),
    ) -> Result<SearchResult> {
        if is_chess960(&game.start) {
            self.player.ensure_chess960()?;
        }
        let has_score = self.player.gives_scores();
        let to_result = |Info { pv, score, depth, nodes, time, .. }| SearchResult {
            pv,
            score: has_score.then_some(score),
            depth,
            nodes,
            time,
        };
        let player = self.player;
        self.with_backend(signals, |backend| match backend {
            Backend::BuiltIn(engine) => {
                let mover = game.start.turn() ^ !game.moves.len().is_multiple_of(2);
                let mut last_exact = None;
                let mut report = |info: &Info| {
                    if !info.is_lower_bound {
                        last_exact = Some(info.score).filter(|_| info.multi_pv == 1).or(last_exact);
                        report(&to_result(info.clone()));
                    }
                };
                let stopwatch = limits.allowed.map(|_| Stopwatch::start());
                let info =
                    engine.search(&game.start, &game.moves, &limits.limits(mover), signals, &mut report);
                player.ensure_sound()?;
                let score = last_exact.filter(|_| info.is_lower_bound).unwrap_or(info.score);
                let time = stopwatch.map_or(info.time, Stopwatch::elapsed);
                Ok(to_result(Info { score, time, ..info }))
            }
            Backend::Random(rng) => {
                let pv = game.position().legal_moves().choose(rng).into_iter().copied().collect();
                Ok(SearchResult { pv, ..SearchResult::default() })
            }
            Backend::External(engine) => engine.think(game, limits, &stopped(signals), report),
        })
    }

    /// Runs `task` on a started backend, which is thrown away if it fails.
    fn with_backend<T>(
        &mut self,
        signals: &Signals,
        task: impl FnOnce(&mut Backend) -> Result<T>,
    ) -> Result<T> {
        let mut backend = self.backend.take().map_or_else(|| self.start(signals), Ok)?;
        let result = task(&mut backend)?;
        self.backend = Some(backend);
        Ok(result)
    }

    fn start(&self, signals: &Signals) -> Result<Backend> {
        match &self.player.kind {
            PlayerKind::BuiltIn(evaluator, options) => {
                let scaled = self.player.scaled.as_ref().map(|scaled| &scaled.evaluator);
                let evaluator = scaled.or(evaluator.as_ref()).cloned().unwrap_or(AnyEvaluator::Material);
                Ok(Backend::BuiltIn(Box::new(Engine::new(evaluator, options.clone())?)))
            }
            PlayerKind::Random => Ok(Backend::Random(Xoshiro256PlusPlus::seed_from_u64(0))),
            PlayerKind::External(launcher) => launcher.start(&stopped(signals)).map(Backend::External),
        }
    }
}

fn stopped(signals: &Signals) -> impl Fn() -> bool {
    || signals.stop.load(Ordering::Relaxed)
}
