//! The options that are set by name: by a UCI host, or by a PLAYER's `option.NAME`.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::tuning::PARAMETERS;
use super::{Options, Parameter, Tablebases};

/// What a `tune` build offers for tuning. Any other build has none.
pub(crate) fn parameters() -> &'static [Parameter] {
    PARAMETERS
}

/// One of an engine's [`Options`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EngineOption {
    Hash,
    Threads,
    MultiPv,
    MoveOverhead,
    TopK,
    SyzygyPath,
    SyzygyProbeLimit,
    /// A place in [`parameters`].
    Parameter(usize),
}

impl EngineOption {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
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

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|knob| knob.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn name(self) -> &'static str {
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
    pub(crate) fn spin(self) -> Option<(i64, RangeInclusive<i64>)> {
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
    pub(crate) fn is_for_players(self) -> bool {
        !matches!(self, Self::MultiPv | Self::MoveOverhead | Self::TopK)
    }

    /// Whether a change needs a new engine, and so costs what the old one had learned.
    pub(crate) fn needs_new_engine(self) -> bool {
        !matches!(self, Self::MultiPv | Self::MoveOverhead)
    }

    /// Sets the option, and returns what the user should hear about it.
    pub(crate) fn set(self, options: &mut Options, value: &str) -> Result<Vec<String>> {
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
