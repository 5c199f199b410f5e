//! Keys that do nothing once another key has turned their part off.

use super::keys::{Config, DEFAULTS};
use crate::net::Head;

/// A state of `switch` in which some other keys have no effect.
pub(super) struct Idle {
    pub(super) holds: fn(&Config) -> bool,
    pub(super) switch: &'static str,
    pub(super) state: &'static str,
    /// Keys that cannot be given along with it. One that ends in a dot is a whole section.
    refused: &'static [&'static str],
    /// Keys that configs have always been free to give along with it.
    tolerated: &'static [&'static str],
}

impl Idle {
    /// Its keys that `config` has away from their defaults, and whether each is refused.
    pub(super) fn keys(&self, config: &Config) -> Vec<(String, bool)> {
        let changed = config.values().into_iter().filter(|(key, value)| DEFAULTS.get(key) != Some(value));
        let judge = |(key, _): (String, _)| {
            let names = |name: &&str| key == *name || (name.ends_with('.') && key.starts_with(name));
            let is_refused = self.refused.iter().any(names);
            (is_refused || self.tolerated.iter().any(names)).then_some((key, is_refused))
        };
        changed.filter_map(judge).collect()
    }
}

pub(super) const IDLE: &[Idle] = &[
    Idle {
        holds: |config| config.model.head == Head::Policy,
        switch: "model.head",
        state: "is `policy`, which learns from the move played alone, seen from one side",
        refused: &["objective.", "model.both_sides"],
        tolerated: &[],
    },
    Idle {
        holds: |config| config.objective.triplet_weight == 0.0,
        switch: "objective.triplet_weight",
        state: "is 0",
        refused: &["objective.lifted_pairs"],
        tolerated: &["objective.kappa"],
    },
    Idle {
        holds: |config| config.objective.outcome_weight == 0.0,
        switch: "objective.outcome_weight",
        state: "is 0",
        refused: &["objective.outcome_ramp", "objective.bootstrap"],
        tolerated: &[],
    },
    Idle {
        holds: |config| config.objective.outcome_weight == 0.0 && config.objective.score_weight == 0.0,
        switch: "objective.outcome_weight",
        state: "is 0",
        refused: &[],
        tolerated: &["objective.outcome_scale"],
    },
    Idle {
        holds: |config| config.rating.games == 0,
        switch: "rating.games",
        state: "is 0",
        refused: &["rating.opponent", "rating.nodes"],
        tolerated: &[],
    },
    Idle {
        holds: |config| config.model.hidden.is_empty(),
        switch: "model.hidden",
        state: "is empty",
        refused: &["model.both_sides"],
        tolerated: &["model.activation"],
    },
    Idle {
        holds: |config| config.data.thin_plies <= config.data.skip_plies,
        switch: "data.skip_plies",
        state: "leaves out all those plies",
        refused: &[],
        tolerated: &["data.thin_plies"],
    },
    Idle {
        holds: |config| config.train.checkpoint_every == 0,
        switch: "train.checkpoint_every",
        state: "is 0",
        refused: &[],
        tolerated: &["train.keep_last"],
    },
];
