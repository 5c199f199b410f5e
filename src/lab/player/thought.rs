//! What a player may spend on a move, and what it answers.

use std::time::Duration;

use shakmaty::{ByColor, Color, Move};

use super::limit::{GameClock, Limit};
use crate::engine::eval::Score;
use crate::engine::search::{self, Limits};

/// A soft limit of nodes becomes hard at this multiple, since one iteration can explode.
const HARD_OVER_SOFT_NODES: u64 = 20;

/// What a player makes of a position.
#[derive(Debug, Clone, Default)]
pub(crate) struct SearchResult {
    /// The expected moves, all legal.
    pub(crate) pv: Vec<Move>,
    /// For the side to move, if the player gives one. A bound is no score.
    pub(crate) score: Option<Score>,
    pub(crate) depth: u32,
    pub(crate) nodes: u64,
    pub(crate) time: Duration,
}

impl SearchResult {
    /// The move to play, if there is a legal one.
    pub(crate) fn best(&self) -> Option<Move> {
        self.pv.first().copied()
    }
}

/// The limits on one move.
pub(crate) struct MoveLimits {
    pub(crate) limit: Limit,
    pub(crate) clocks: ByColor<Option<GameClock>>,
    /// The time after which the move is late, under a time limit.
    pub(crate) allowed: Option<Duration>,
}

impl MoveLimits {
    pub(crate) fn new(
        limit: Limit,
        clocks: ByColor<Option<GameClock>>,
        mover: Color,
        margin: Duration,
    ) -> Self {
        let time = clocks[mover].map(|clock| clock.left).into_iter().chain(limit.movetime).min();
        Self { limit, clocks, allowed: time.map(|time| time + margin) }
    }

    pub(super) fn limits(&self, mover: Color) -> Limits {
        let Limit { depth, nodes, movetime, is_soft, .. } = self.limit;
        let clock = self.clocks[mover].map(|clock| search::Clock {
            remaining: clock.left,
            increment: clock.increment(),
            moves_to_go: clock.moves_to_go,
        });
        let soft_nodes = nodes.filter(|_| is_soft);
        let nodes = soft_nodes.map(|soft| soft * HARD_OVER_SOFT_NODES).or(nodes);
        Limits { depth, nodes, soft_nodes, movetime, clock, ..Limits::default() }
    }
}
