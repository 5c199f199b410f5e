//! Which games to learn from, as `prepare` and a config's `[data]` say.

use serde::{Deserialize, Serialize};

use super::facts::Facts;
use super::scores::Perspective;

/// By default every distinct game of standard chess is kept.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Filters {
    pub(crate) min_rating: u16,
    pub(crate) min_plies: u32,
    pub(crate) min_base_seconds: u32,
    pub(crate) skip_bots: bool,
    pub(crate) keep_duplicates: bool,
    /// Unless it is empty: only this player's games are kept, and only this player's moves are choices.
    pub(crate) player: String,
    /// Whether Chess960 is read from text. A store gives what it was prepared with.
    pub(crate) chess960: bool,
    /// Whose point of view the scores in text take, where the results are not to decide that.
    #[serde(skip)]
    pub(crate) score_view: Option<Perspective>,
}

impl Filters {
    /// The key of the first filter that drops this game, of those that need no names.
    pub(super) fn rejects(&self, facts: &Facts, plies: usize) -> Option<&'static str> {
        if facts.ratings.iter().any(|rating| rating.unwrap_or(0) < self.min_rating) {
            Some("min_rating")
        } else if plies < self.min_plies as usize {
            Some("min_plies")
        } else if facts.base_seconds.is_some_and(|seconds| seconds < self.min_base_seconds) {
            Some("min_base_seconds")
        } else if self.skip_bots && facts.has_bot {
            Some("skip_bots")
        } else {
            None
        }
    }
}
