//! Following games as they are played.

use std::fmt::Debug;

use shakmaty::{Chess, Move};

use crate::engine::eval::Score;

/// Is shown one game at a time. The time that it takes is on neither player's clock.
pub(crate) trait Spectator: Debug + Send + Sync {
    fn begin(&self, title: &str);

    /// A move, with the mover's score from White's side.
    fn show(&self, before: &Chess, played: Move, score: Option<Score>);

    fn end(&self, verdict: &str);
}
