//! A running player, which is asked for moves.

use std::time::{Duration, Instant};

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{ByColor, Color, Move, Position};

use super::external::External;
use super::limit::{Clock, Limit};
use super::load::{Kind, Player};
use crate::chess::Game;
use crate::eval::{AnyEvaluator, Score};
use crate::search::{self, Engine, Info, Limits, Signals};

/// How late an engine's answer may be outside a match, where no opponent is wronged by it.
const LENIENT_MARGIN: Duration = Duration::from_secs(5);

/// What a player makes of a position.
#[derive(Debug, Clone, Default)]
pub(crate) struct Thought {
    /// The expected moves, all legal.
    pub(crate) pv: Vec<Move>,
    /// For the side to move, if the player gives one.
    pub(crate) score: Option<Score>,
    pub(crate) depth: u32,
    pub(crate) nodes: u64,
    pub(crate) time: Duration,
}

impl Thought {
    /// The move to play, if there is a legal one.
    pub(crate) fn best(&self) -> Option<Move> {
        self.pv.first().copied()
    }
}

/// The limits on one move.
pub(crate) struct Turn {
    pub(crate) limit: Limit,
    pub(crate) clocks: ByColor<Option<Clock>>,
    /// The time after which the move is late, under a time limit.
    pub(crate) allowed: Option<Duration>,
}

impl Turn {
    pub(crate) fn new(limit: Limit, clocks: ByColor<Option<Clock>>, mover: Color, margin: Duration) -> Self {
        let time = clocks[mover].map(|clock| clock.left).into_iter().chain(limit.movetime).min();
        Self { limit, clocks, allowed: time.map(|time| time + margin) }
    }

    fn limits(&self, mover: Color) -> Limits {
        let Limit { depth, nodes, movetime, .. } = self.limit;
        let clock = self.clocks[mover].map(|clock| search::Clock {
            remaining: clock.left,
            increment: clock.increment(),
            moves_to_go: clock.moves_to_go,
        });
        Limits { depth, nodes, movetime, clock, ..Limits::default() }
    }
}

enum Brain {
    BuiltIn(Box<Engine>),
    Random(Xoshiro256PlusPlus),
    External(External),
}

/// One copy of a player. It starts when first needed, and again after a failure.
/// A failure that is the player's own fault is a `Forfeit`.
pub(crate) struct Thinker<'a> {
    player: &'a Player,
    brain: Option<Brain>,
}

impl Player {
    pub(crate) fn thinker(&self) -> Thinker<'_> {
        Thinker { player: self, brain: None }
    }
}

impl Thinker<'_> {
    pub(crate) fn player(&self) -> &Player {
        self.player
    }

    /// Forgets the last game. `seed` decides the random choices of the next one.
    pub(crate) fn new_game(&mut self, seed: u64, signals: &Signals) -> Result<()> {
        let restart = |brain: &mut Brain| {
            match brain {
                Brain::BuiltIn(engine) => engine.new_game(seed),
                Brain::Random(rng) => *rng = Xoshiro256PlusPlus::seed_from_u64(seed),
                Brain::External(engine) => engine.new_game(&signals.stop)?,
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
        report: &mut dyn FnMut(&Thought),
    ) -> Result<Thought> {
        let clocks = ByColor::new_with(|_| limit.tc.map(Clock::new));
        self.take_turn(game, &Turn::new(limit, clocks, Color::White, LENIENT_MARGIN), signals, report)
    }

    pub(crate) fn take_turn(
        &mut self,
        game: &Game,
        turn: &Turn,
        signals: &Signals,
        report: &mut dyn FnMut(&Thought),
    ) -> Result<Thought> {
        let has_score = !matches!(self.player.kind, Kind::BuiltIn(None, _));
        let thought = |Info { pv, score, depth, nodes, time, .. }| Thought {
            pv,
            score: has_score.then_some(score),
            depth,
            nodes,
            time,
        };
        self.with_brain(signals, |brain| match brain {
            Brain::BuiltIn(engine) => {
                let mover = game.start.turn() ^ !game.moves.len().is_multiple_of(2);
                let (started, mut report) = (Instant::now(), |info: &Info| report(&thought(info.clone())));
                let info = engine.search(&game.start, &game.moves, &turn.limits(mover), signals, &mut report);
                Ok(Thought { time: started.elapsed(), ..thought(info) })
            }
            Brain::Random(rng) => {
                let pv = game.position().legal_moves().choose(rng).into_iter().copied().collect();
                Ok(Thought { pv, ..Thought::default() })
            }
            Brain::External(engine) => engine.think(game, turn, &signals.stop, report),
        })
    }

    /// Runs `task` on a started brain, which is thrown away if it fails.
    fn with_brain<T>(&mut self, signals: &Signals, task: impl FnOnce(&mut Brain) -> Result<T>) -> Result<T> {
        let mut brain = self.brain.take().map_or_else(|| self.start(signals), Ok)?;
        let result = task(&mut brain)?;
        self.brain = Some(brain);
        Ok(result)
    }

    fn start(&self, signals: &Signals) -> Result<Brain> {
        match &self.player.kind {
            Kind::BuiltIn(evaluator, options) => {
                let evaluator = evaluator.clone().unwrap_or(AnyEvaluator::Material);
                Ok(Brain::BuiltIn(Box::new(Engine::new(evaluator, options.clone())?)))
            }
            Kind::Random => Ok(Brain::Random(Xoshiro256PlusPlus::seed_from_u64(0))),
            Kind::External(launcher) => launcher.start(&signals.stop).map(Brain::External),
        }
    }
}
