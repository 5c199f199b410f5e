//! The values, and the pairs of values, that a config may not have.

use super::keys::{Backend, Config, Device};
use crate::net::{Encoding, Head};

const MAX_BATCH: usize = 1 << 20;
/// Samples times neurons: past this, one batch's activations alone take several gigabytes.
const MAX_ACTIVATIONS: usize = 1 << 28;
const MAX_STEPS: u64 = 1 << 40;
const MAX_SECONDS: f64 = 1e8;
const MAX_THIN_PLIES: u64 = 200;
const MAX_THREADS: usize = 1024;

/// A key, and what is wrong with it.
type Objection = (String, String);

fn require(holds: bool, key: &str, cause: impl Into<String>) -> Result<(), Objection> {
    if holds { Ok(()) } else { Err((key.into(), cause.into())) }
}

impl Config {
    pub(super) fn check(&self) -> Result<(), Objection> {
        self.check_ranges()?;
        self.check_combinations()?;
        self.check_plan()?;
        for (key, checked) in [
            ("model.king_buckets", self.model.check_king_buckets()),
            ("model.output_buckets", self.model.check_output_buckets()),
            ("model.hidden", self.model.check()),
        ] {
            checked.map_err(|cause| (key.into(), format!("is refused: {cause}")))?;
        }
        let most = MAX_ACTIVATIONS / self.model.widths()[1..].iter().sum::<usize>();
        require(
            self.train.batch <= most,
            "train.batch",
            format!("must be at most {most} for a net this wide"),
        )
    }

    fn check_ranges(&self) -> Result<(), Objection> {
        let Self { data, objective, optimiser, train, rating, .. } = self;
        for (name, &value) in &objective.weights {
            let key = format!("objective.{name}");
            require(value.is_finite() && value >= 0.0, &key, format!("must be 0 or more, not {value}"))?;
        }
        for (key, value) in [
            ("objective.kappa", objective.kappa),
            ("optimiser.weight_decay", optimiser.weight_decay),
            ("optimiser.l2", optimiser.l2),
            ("optimiser.max_weight", optimiser.max_weight),
        ] {
            require(value.is_finite() && value >= 0.0, key, format!("must be 0 or more, not {value}"))?;
        }
        for (key, value) in [
            ("objective.outcome_scale", objective.outcome_scale),
            ("optimiser.learning_rate", optimiser.learning_rate),
            ("optimiser.fact_epsilon", optimiser.fact_epsilon),
        ] {
            require(value.is_finite() && value > 0.0, key, format!("must be above 0, not {value}"))?;
        }
        for (key, value) in [
            ("data.validation_fraction", data.validation_fraction),
            ("optimiser.momentum", optimiser.momentum),
        ] {
            require(
                (0.0..1.0).contains(&value),
                key,
                format!("must be at least 0 and below 1, not {value}"),
            )?;
        }
        for (key, value) in [
            ("objective.outcome_ramp", objective.outcome_ramp),
            ("objective.bootstrap", objective.bootstrap),
            ("objective.lifted_pairs", objective.lifted_pairs),
        ] {
            require((0.0..=1.0).contains(&value), key, format!("must be from 0 to 1, not {value}"))?;
        }
        for (key, value, range) in [
            ("data.thin_plies", data.thin_plies as u64, 0..=MAX_THIN_PLIES),
            ("train.steps", train.steps, u64::from(!train.is_timed())..=MAX_STEPS),
            ("train.batch", train.batch as u64, 1..=MAX_BATCH as u64),
            ("train.seed", train.seed, 0..=i64::MAX as u64),
            ("train.threads", train.threads as u64, 0..=MAX_THREADS as u64),
            ("train.log_every", train.log_every, 1..=MAX_STEPS),
            ("rating.nodes", rating.nodes, 1..=MAX_STEPS),
        ] {
            let cause = format!("must be from {} to {}, not {value}", range.start(), range.end());
            require(range.contains(&value), key, cause)?;
        }
        let cause = format!("must be from 0 to {MAX_SECONDS}, not {}", train.seconds);
        require((0.0..=MAX_SECONDS).contains(&train.seconds), "train.seconds", cause)?;
        require(rating.games % 2 == 0, "rating.games", "must be even, as games are played in pairs")
    }

    fn check_combinations(&self) -> Result<(), Objection> {
        let Self { data, model, objective, train, .. } = self;
        let shares = data.shares.len();
        let sources = data.games.len();
        let cause =
            format!("has {shares} numbers, but needs one for each of the {sources} paths in `data.games`");
        require(shares == 0 || shares == sources, "data.shares", cause)?;
        let total: f64 = data.shares.iter().sum();
        let are_sound = data.shares.iter().all(|&share| share >= 0.0) && total.is_finite() && total > 0.0;
        require(shares == 0 || are_sound, "data.shares", "must be 0 or more, and not all 0")?;
        require(
            objective.weights.values().any(|&weight| weight > 0.0),
            "objective.outcome_weight",
            "and `objective.triplet_weight` are both 0, like `objective.score_weight`, which leaves nothing to learn",
        )?;
        require(
            train.backend != Backend::Fused || matches!(train.device, Device::Auto | Device::Cpu),
            "train.device",
            "must be `auto` or `cpu` for the fused backend",
        )?;
        let has_pieces = model.inputs.has_pieces() || model.encoding == Encoding::Planes;
        require(has_pieces, "model.encoding", "is that of the pieces, which `model.inputs` lacks")?;
        require(model.head == Head::Value || !model.skip, "model.skip", "must be false for a policy")
    }

    fn check_plan(&self) -> Result<(), Objection> {
        let mut done = 0;
        let mut aim = MAX_STEPS;
        for &[after, steps] in &self.train.plan {
            let follows = done < after && after <= aim && (after..=MAX_STEPS).contains(&steps);
            require(follows, "train.plan", format!("has [{after}, {steps}] out of order; remove the plan"))?;
            (done, aim) = (after, steps);
        }
        let cause = format!("ends at step {aim}, but `train.steps` is {}; remove the plan", self.train.steps);
        require(done == 0 || aim == self.train.steps, "train.plan", cause)
    }
}
