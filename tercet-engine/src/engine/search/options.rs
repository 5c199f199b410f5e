//! An engine's options: what stays the same from one search to the next.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::tuning::{PARAMETERS, Tuning};
use super::{Parameter, Tablebases, Without};
use crate::net::Policy;

/// A way to choose a move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// The tournament search.
    #[default]
    Full,
    /// The full search without any of its optional groups of ideas.
    Basic,
    /// The textbook's alpha-beta.
    AlphaBeta,
    /// The textbook's minimax.
    Minimax,
    /// The policy's favourite move.
    Policy,
    /// Alpha-beta over the policy's `k` best moves.
    TopK,
    /// Monte Carlo tree search, with the policy as prior and the evaluator as value.
    Mcts,
}

impl Algorithm {
    /// Every one of them.
    pub const ALL: [Self; 7] =
        [Self::Full, Self::Basic, Self::AlphaBeta, Self::Minimax, Self::Policy, Self::TopK, Self::Mcts];

    /// The name that users write.
    pub fn name(self) -> &'static str {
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

    /// Whether it needs a policy net.
    pub fn uses_policy(self) -> bool {
        matches!(self, Self::Policy | Self::TopK | Self::Mcts)
    }

    /// Whether it has a hash table, threads and tablebases.
    pub fn uses_table(self) -> bool {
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

/// An engine's settings.
#[derive(Clone)]
pub struct Options {
    pub algorithm: Algorithm,
    /// Size of the transposition table, in MiB.
    pub hash_mb: usize,
    pub threads: usize,
    /// How many best moves get a line and a score of their own.
    pub multi_pv: usize,
    /// Chooses among equal moves in minimax and alpha-beta, and for `material` in any search.
    pub seed: u64,
    /// Moves that `topk` tries in each position.
    pub k: usize,
    /// The policy searches use the embedded policy when this is `None`.
    pub policy: Option<Arc<Policy>>,
    /// Time kept back on each move, for what passes between the engine and the clock.
    pub move_overhead: Duration,
    /// Groups of ideas that the full search leaves out.
    pub without: Without,
    pub syzygy: Option<Arc<Tablebases>>,
    /// Positions with more pieces are not looked up.
    pub syzygy_pieces: usize,
    /// A value for each parameter of a `tune` build.
    pub tuning: Tuning,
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

/// One of the [`Options`] that is set by name: by a UCI host, or by a PLAYER's `option.NAME`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EngineOption {
    Hash,
    Threads,
    MultiPv,
    MoveOverhead,
    TopK,
    SyzygyPath,
    SyzygyProbeLimit,
    /// An index into `PARAMETERS`.
    Parameter(usize),
}

impl EngineOption {
    pub fn all() -> impl Iterator<Item = Self> {
        [
            Self::Hash,
            Self::Threads,
            Self::MultiPv,
            Self::MoveOverhead,
            Self::TopK,
            Self::SyzygyPath,
            Self::SyzygyProbeLimit,
        ]
        .into_iter()
        .chain((0..PARAMETERS.len()).map(Self::Parameter))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|option| option.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Hash => "Hash",
            Self::Threads => "Threads",
            Self::MultiPv => "MultiPV",
            Self::MoveOverhead => "Move Overhead",
            Self::TopK => "TopK",
            Self::SyzygyPath => "SyzygyPath",
            Self::SyzygyProbeLimit => "SyzygyProbeLimit",
            Self::Parameter(index) => PARAMETERS[index].name,
        }
    }

    /// The default and the range of a number. Text has none.
    pub fn spin(self) -> Option<(i64, RangeInclusive<i64>)> {
        let defaults = Options::default();
        Some(match self {
            Self::Hash => (defaults.hash_mb as i64, 1..=1 << 20),
            Self::Threads => (defaults.threads as i64, 1..=1024),
            Self::MultiPv => (defaults.multi_pv as i64, 1..=256),
            Self::MoveOverhead => (defaults.move_overhead.as_millis() as i64, 0..=60_000),
            Self::TopK => (defaults.k as i64, 1..=256),
            Self::SyzygyPath => return None,
            Self::SyzygyProbeLimit => (defaults.syzygy_pieces as i64, 0..=7),
            Self::Parameter(index) => {
                let Parameter { value, range, .. } = &PARAMETERS[index];
                (i64::from(*value), i64::from(*range.start())..=i64::from(*range.end()))
            }
        })
    }

    /// Whether a PLAYER takes it. The others have a key of their own, or mean nothing in a match.
    pub fn is_for_players(self) -> bool {
        !matches!(self, Self::MultiPv | Self::MoveOverhead | Self::TopK)
    }

    /// Whether a change needs a new engine, and so costs what the old one had learned.
    pub(crate) fn needs_new_engine(self) -> bool {
        !matches!(self, Self::MultiPv | Self::MoveOverhead)
    }

    /// Sets the option, and returns what the user should hear about it.
    pub fn set(self, options: &mut Options, value: &str) -> Result<Vec<String>> {
        let number = self.spin().map_or(Ok(0), |(_, range)| {
            let number = value.trim().parse().ok().filter(|number| range.contains(number));
            number.with_context(|| {
                format!("`{value}` is not a whole number from {} to {}", range.start(), range.end())
            })
        })?;
        match self {
            Self::Hash => options.hash_mb = number as usize,
            Self::Threads => options.threads = number as usize,
            Self::MultiPv => options.multi_pv = number as usize,
            Self::MoveOverhead => options.move_overhead = Duration::from_millis(number as u64),
            Self::TopK => options.k = number as usize,
            Self::SyzygyProbeLimit => options.syzygy_pieces = number as usize,
            Self::Parameter(index) => options.tuning.0[index] = number as i32,
            Self::SyzygyPath => {
                let (tables, notes) = Tablebases::open(value.as_ref());
                options.syzygy = tables.map(Arc::new);
                return Ok(notes);
            }
        }
        Ok(Vec::new())
    }
}
