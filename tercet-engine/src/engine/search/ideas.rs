//! The full search's groups of ideas, which can be turned off to measure what each is worth.

use std::str::FromStr;

use anyhow::{Result, anyhow};

/// One group of ideas.
#[derive(Debug, Clone, Copy)]
pub(super) enum Idea {
    /// Ordering and pruning by static exchange evaluation.
    Exchanges,
    /// Capture and continuation histories, and ordering by threats.
    Histories,
    Aspiration,
    /// Reverse futility, razoring and futility pruning.
    Futility,
    /// Pruning late quiet moves by count and by history.
    LateMoves,
    /// Reductions that depend on the node and the move, in place of plain ones.
    Reductions,
    Singular,
    Correction,
    /// A soft time limit that depends on how clear the best move is.
    Timing,
}

const NAMES: [(&str, Idea); 9] = [
    ("exchanges", Idea::Exchanges),
    ("histories", Idea::Histories),
    ("aspiration", Idea::Aspiration),
    ("futility", Idea::Futility),
    ("latemoves", Idea::LateMoves),
    ("reductions", Idea::Reductions),
    ("singular", Idea::Singular),
    ("correction", Idea::Correction),
    ("timing", Idea::Timing),
];

/// The groups that are turned off, written like `histories+singular`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Without(u16);

impl Without {
    pub(super) const EVERYTHING: Self = Self(u16::MAX);

    #[inline]
    pub(super) fn keeps(self, idea: Idea) -> bool {
        self.0 & 1 << idea as u16 == 0
    }
}

impl FromStr for Without {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split('+').map(str::trim).try_fold(Self::default(), |without, name| {
            let (_, idea) =
                NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
                    let known = NAMES.map(|(name, _)| name).join(", ");
                    anyhow!("unknown group of ideas `{name}`: the groups, joined by `+`, are {known}")
                })?;
            Ok(Self(without.0 | 1 << *idea as u16))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_joined_by_plus() {
        let without: Without = "histories+singular".parse().unwrap();
        assert!(!without.keeps(Idea::Histories) && !without.keeps(Idea::Singular));
        assert!(without.keeps(Idea::Futility));
        assert!("histories+".parse::<Without>().is_err());
        assert!("history".parse::<Without>().unwrap_err().to_string().contains("histories"));
    }
}
