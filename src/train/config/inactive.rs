//! Keys that do nothing once another key has turned their part off.

use toml::Value;

use super::keys::{Config, Method};
use crate::net::Head;

/// A state of `switch` in which some other keys have no effect.
pub(super) struct Inactive {
    holds: fn(&Config) -> bool,
    pub(super) switch: &'static str,
    pub(super) state: &'static str,
    /// One that ends in a dot is a whole section.
    keys: &'static [&'static str],
}

const INACTIVE: &[Inactive] = &[
    Inactive {
        holds: |config| config.model.head == Head::Policy,
        switch: "model.head",
        state: "is `policy`, which learns from the move played alone, seen from one side",
        keys: &["objective.", "model.both_sides"],
    },
    Inactive {
        holds: |config| config.objective.weight("triplet") == 0.0,
        switch: "objective.triplet_weight",
        state: "is 0",
        keys: &["objective.lifted_pairs", "objective.kappa", "objective.odds_weight"],
    },
    Inactive {
        holds: |config| config.objective.lifted_pairs == 0.0,
        switch: "objective.lifted_pairs",
        state: "is 0",
        keys: &["objective.odds_weight"],
    },
    Inactive {
        holds: |config| config.objective.weight("outcome") == 0.0,
        switch: "objective.outcome_weight",
        state: "is 0",
        keys: &["objective.outcome_ramp", "objective.bootstrap", "objective.odds_weight"],
    },
    Inactive {
        holds: |config| config.objective.weight("outcome") == 0.0 && config.objective.weight("score") == 0.0,
        switch: "objective.outcome_weight",
        state: "is 0",
        keys: &["objective.outcome_scale"],
    },
    Inactive {
        holds: |config| config.rating.games == 0,
        switch: "rating.games",
        state: "is 0",
        keys: &["rating.opponent", "rating.nodes"],
    },
    Inactive {
        holds: |config| config.model.hidden.is_empty(),
        switch: "model.hidden",
        state: "is empty",
        keys: &["model.both_sides", "model.activation"],
    },
    Inactive {
        holds: |config| !config.model.inputs.has_pieces(),
        switch: "model.inputs",
        state: "lacks `pieces`",
        keys: &["model.skip"],
    },
    Inactive {
        holds: |config| config.model.fact_rows() == 0,
        switch: "model.inputs",
        state: "has the pieces alone",
        keys: &["optimiser.fact_epsilon"],
    },
    Inactive {
        holds: |config| config.optimiser.method == Method::Sgd,
        switch: "optimiser.method",
        state: "is `sgd`",
        keys: &["optimiser.fact_epsilon"],
    },
    Inactive {
        holds: |config| config.data.thin_plies <= config.data.skip_plies,
        switch: "data.skip_plies",
        state: "leaves out all those plies",
        keys: &["data.thin_plies"],
    },
    Inactive {
        holds: |config| config.train.checkpoint_every == 0,
        switch: "train.checkpoint_every",
        state: "is 0",
        keys: &["train.keep_last"],
    },
];

/// The value that turns a key's own feature off, if it has one.
pub(super) fn off_value(key: &str) -> Option<Value> {
    match key {
        "model.both_sides" | "model.skip" => Some(false.into()),
        "data.thin_plies" => Some(0.into()),
        "objective.kappa"
        | "objective.lifted_pairs"
        | "objective.odds_weight"
        | "objective.outcome_ramp"
        | "objective.bootstrap" => Some(0.0.into()),
        _ => None,
    }
}

impl Config {
    /// Why `key` has no effect, if it has none.
    pub(super) fn inactive(&self, key: &str) -> Option<&'static Inactive> {
        let names = |name: &&str| key == *name || (name.ends_with('.') && key.starts_with(name));
        INACTIVE.iter().find(|inactive| inactive.keys.iter().any(names) && (inactive.holds)(self))
    }

    pub(crate) fn is_active(&self, key: &str) -> bool {
        self.inactive(key).is_none()
    }
}
