//! What is known about a game beside its moves.

use shakmaty::{ByColor, KnownOutcome};

/// The rules end every game before 17,700 plies.
pub(super) const MAX_PLIES: usize = 20_000;

/// What a game's tags say that training or a filter can use.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Facts {
    pub(super) outcome: Option<KnownOutcome>,
    pub(super) ratings: ByColor<Option<u16>>,
    pub(super) base_seconds: Option<u32>,
    pub(super) has_bot: bool,
}
