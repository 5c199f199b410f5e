//! The table of the loss's terms.

use super::cost::Term;
use super::{odds, outcome, policy, score, triplet};

/// A row here gives a term its weight in the loss, its `loss_NAME` in the metrics and its chart.
pub(crate) const TERMS: &[Term] =
    &[triplet::RANKING, triplet::EQUALITY, outcome::TERM, odds::TERM, score::TERM, policy::TERM];
