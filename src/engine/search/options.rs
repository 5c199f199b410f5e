//! What stays the same from one search to the next.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::tuning::PARAMETERS;
use super::{Tablebases, Without};
use crate::net::Policy;

/// A way to choose a move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Algorithm {
    /// The tournament search.
    #[default]
    Full,
    /// The full search without any of its optional groups of ideas.
    Basic,
    AlphaBeta,
    Minimax,
    /// The policy's favourite move.
    Policy,
    /// Alpha-beta over the policy's `k` best moves.
    TopK,
    /// Monte Carlo tree search, with the policy as prior and the evaluator as value.
    Mcts,
}

impl Algorithm {
    pub(crate) const ALL: [Self; 7] =
        [Self::Full, Self::Basic, Self::AlphaBeta, Self::Minimax, Self::Policy, Self::TopK, Self::Mcts];

    /// The name that users write.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Basic => "basic",
            Self::AlphaBeta => "alphabeta",
            Self::Minimax => "minimax",
            Self::Policy => "policy",
            Self::TopK => "topk",
            Self::Mcts => "mcts",
        }
    }

    /// Whether it reads [`Options::policy`].
    pub(crate) fn uses_policy(self) -> bool {
        matches!(self, Self::Policy | Self::TopK | Self::Mcts)
    }

    /// Whether it reads [`Options::hash_mb`], [`Options::threads`] and [`Options::syzygy`].
    pub(crate) fn uses_table(self) -> bool {
        matches!(self, Self::Full | Self::Basic)
    }
}

impl FromStr for Algorithm {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|algorithm| algorithm.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            anyhow!("unknown search `{name}`: the searches are {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone)]
pub(crate) struct Tuning(pub(super) Vec<i32>);

impl Tuning {
    /// Makes these the values for searches on this thread.
    pub(super) fn install(&self) {
        #[cfg(feature = "tune")]
        super::tuning::VALUES
            .with(|cells| cells.iter().zip(&self.0).for_each(|(cell, &value)| cell.set(value)));
    }
}

/// An engine's settings.
#[derive(Clone)]
pub(crate) struct Options {
    pub(crate) algorithm: Algorithm,
    /// Size of the transposition table, in MiB.
    pub(crate) hash_mb: usize,
    pub(crate) threads: usize,
    /// How many best moves get a line and a score of their own.
    pub(crate) multi_pv: usize,
    /// Chooses among equal moves in minimax and alpha-beta, and for `material` in any search.
    pub(crate) seed: u64,
    /// Moves that `topk` tries in each position.
    pub(crate) k: usize,
    /// The policy searches use the embedded policy when this is `None`.
    pub(crate) policy: Option<Arc<Policy>>,
    /// Time kept back on each move, for what passes between the engine and the clock.
    pub(crate) move_overhead: Duration,
    /// Groups of ideas that the full search leaves out.
    pub(crate) without: Without,
    pub(crate) syzygy: Option<Arc<Tablebases>>,
    /// Positions with more pieces are not looked up.
    pub(crate) syzygy_pieces: usize,
    /// A value for each parameter of a `tune` build.
    pub(crate) tuning: Tuning,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Full,
            hash_mb: 16,
            threads: 1,
            multi_pv: 1,
            seed: 0,
            k: 5,
            policy: None,
            move_overhead: Duration::from_millis(20),
            without: Without::default(),
            syzygy: None,
            syzygy_pieces: 7,
            tuning: Tuning(PARAMETERS.iter().map(|parameter| parameter.value).collect()),
        }
    }
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.k >= 1, "k must be at least 1");
        ensure!(
            self.without == Without::default() || self.algorithm == Algorithm::Full,
            "`without` applies to the full search, not to {}",
            self.algorithm
        );
        Ok(())
    }
}
