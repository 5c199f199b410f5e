//! A function as a player: any model that values positions, in units of its own.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use shakmaty::{Chess, Position};

use crate::chess::fen;

/// What a function's values mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Output {
    /// White's lead in any unit, such as centipawns, pawns or logits. It is 0 when the game is level.
    #[default]
    Score,
    /// The same for the side to move.
    MoverScore,
    /// White's expected result, from 0 for a loss to 1 for a win.
    Probability,
    /// The same for the side to move.
    MoverProbability,
    /// White's lead, taken on trust: for a function that is meant to play badly.
    Unchecked,
}

impl Output {
    const ALL: [Self; 5] =
        [Self::Score, Self::MoverScore, Self::Probability, Self::MoverProbability, Self::Unchecked];

    fn name(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::MoverScore => "mover_score",
            Self::Probability => "probability",
            Self::MoverProbability => "mover_probability",
            Self::Unchecked => "unchecked",
        }
    }

    pub(super) fn is_probability(self) -> bool {
        matches!(self, Self::Probability | Self::MoverProbability)
    }

    pub(super) fn is_for_mover(self) -> bool {
        matches!(self, Self::MoverScore | Self::MoverProbability)
    }

    /// A `value` of `position` as the lead of the side to move. A probability becomes a logit, which is
    /// infinite for a certain result.
    pub(super) fn lead(self, value: f64, position: &Chess) -> f64 {
        let mut lead = value;
        if self.is_probability() {
            let chance = value.clamp(0.0, 1.0);
            lead = (chance / (1.0 - chance)).ln();
        }
        if self.is_for_mover() { lead } else { position.turn().fold_wb(lead, -lead) }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Output {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|output| output.name() == name);
        found.with_context(|| {
            format!("expected one of {}, not `{name}`", Self::ALL.map(Self::name).join(", "))
        })
    }
}

type Callback = dyn Fn(&[Chess]) -> Result<Vec<f64>> + Send + Sync;

/// A function that the program has handed in. Only its clones equal it.
#[derive(Clone)]
pub(crate) struct Function(Arc<Callback>);

impl Function {
    pub(crate) fn new(callback: impl Fn(&[Chess]) -> Result<Vec<f64>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(callback))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Function")
    }
}

/// A function for the length of one match. After its first failure it is not called again.
pub(super) struct Model {
    function: Function,
    /// The most positions in a call, if it takes more than one.
    pub(super) batch: Option<usize>,
    failure: OnceLock<String>,
}

impl Model {
    pub(super) fn new(function: Function, batch: Option<usize>) -> Self {
        Self { function, batch, failure: OnceLock::new() }
    }

    /// A value for each position. A search cannot fail, so a failure gives zeros, and whoever uses the
    /// search's result must first ask [`ensure_sound`](Self::ensure_sound).
    pub(super) fn values(&self, positions: &[Chess]) -> Vec<f64> {
        let mut values = Vec::with_capacity(positions.len());
        for chunk in positions.chunks(self.batch.unwrap_or(1)) {
            if self.failure.get().is_some() {
                break;
            }
            match self.call(chunk) {
                Ok(found) => values.extend(found),
                Err(error) => drop(self.failure.set(format!("{error:#}"))),
            }
        }
        values.resize(positions.len(), 0.0);
        values
    }

    fn call(&self, positions: &[Chess]) -> Result<Vec<f64>> {
        let values = (self.function.0)(positions)?;
        ensure!(
            values.len() == positions.len(),
            "its function was given {} positions and gave {} values",
            positions.len(),
            values.len()
        );
        for (value, position) in values.iter().zip(positions) {
            ensure!(
                !value.is_nan(),
                "its function gave nan, not a number of centipawns, for {}",
                fen(position)
            );
        }
        Ok(values)
    }

    pub(super) fn ensure_sound(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(anyhow!("{cause}")))
    }
}
