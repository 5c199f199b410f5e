//! Running means of the loss and its terms.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::terms::TERMS;

/// A sum and the number of values in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    pub(super) fn add(&mut self, value: f32) {
        self.sum += f64::from(value);
        self.count += 1;
    }

    pub(crate) fn get(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// The weighted loss, each of its terms unweighted, and how often the net chose as the player did.
/// They are stored by name, so that a run resumes after a term has been added.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, Mean>", into = "BTreeMap<String, Mean>")]
pub(crate) struct Totals {
    pub(crate) loss: Mean,
    pub(crate) accuracy: Mean,
    pub(super) terms: [Mean; TERMS.len()],
}

impl Totals {
    pub(crate) fn merge(&mut self, mut other: Self) {
        for ((_, mine), (_, theirs)) in self.named().zip(other.named()) {
            mine.sum += theirs.sum;
            mine.count += theirs.count;
        }
    }

    /// The name and the mean of each term that has applied.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&'static str, f64)> {
        TERMS.iter().zip(self.terms).filter_map(|(term, mean)| Some((term.name, mean.get()?)))
    }

    /// Every mean, with the name that it is stored by.
    fn named(&mut self) -> impl Iterator<Item = (&'static str, &mut Mean)> {
        let terms = TERMS.iter().map(|term| term.name).zip(&mut self.terms);
        [("loss", &mut self.loss), ("accuracy", &mut self.accuracy)].into_iter().chain(terms)
    }
}

impl From<BTreeMap<String, Mean>> for Totals {
    fn from(means: BTreeMap<String, Mean>) -> Self {
        let mut totals = Self::default();
        for (name, mean) in totals.named() {
            *mean = means.get(name).copied().unwrap_or_default();
        }
        totals
    }
}

impl From<Totals> for BTreeMap<String, Mean> {
    fn from(mut totals: Totals) -> Self {
        totals.named().map(|(name, mean)| (name.to_owned(), *mean)).collect()
    }
}
