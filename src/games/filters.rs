//! Which games to leave out, as command-line flags and as config keys.

use serde::{Deserialize, Serialize};

use super::facts::Facts;

/// No filter is on by default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct Filters {
    /// Keep games in which both players are rated at least this; unrated games go
    #[arg(long, value_name = "ELO", default_value_t = 0, hide_default_value = true)]
    pub(crate) min_rating: u16,
    /// Keep games of at least this many half-moves
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub(crate) min_plies: u32,
    /// Keep games with at least this base time (180 drops bullet); games that state none stay
    #[arg(long, value_name = "SECONDS", default_value_t = 0, hide_default_value = true)]
    pub(crate) min_base_seconds: u32,
    /// Drop games in which a player is tagged as a bot or a computer
    #[arg(long)]
    pub(crate) skip_bots: bool,
    /// Keep games that repeat an earlier game's start and moves
    #[arg(long)]
    pub(crate) keep_duplicates: bool,
}

impl Filters {
    /// The key of the first filter that drops this game.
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
