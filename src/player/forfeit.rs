//! Losing by one's own fault.

use crate::arena::Ending;

/// What a player did that loses the game.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{ending} ({detail})")]
pub(crate) struct Forfeit {
    pub(crate) ending: Ending,
    pub(crate) detail: String,
}
