//! The loss, and its gradient in the net's outputs. Both backends backpropagate from that gradient.
//!
//! In the formulas, f(x) is the net's value of position x for the side to move, and S is the sigmoid.
//! Read the files in this order:
//!
//! 1. `reference` is the whole loss on one page, with no derivatives.
//! 2. `triplet`, `outcome`, `odds`, `score` and `policy` are its terms as training computes them, each with
//!    its derivatives worked out by hand. They are tested against the reference.
//! 3. `cost` says what a term is given and what it returns, and `terms` lists them.
//! 4. `sum` adds them up over a batch, and `totals` keeps their means for the metrics.
//!
//! To add a term, copy `score.rs`, give it a row in `terms.rs`, put its weight in
//! `configs/default.toml`, and add its formula to `reference.rs`.

mod cost;
mod odds;
mod outcome;
mod policy;
pub(super) mod reference;
mod score;
mod sum;
mod terms;
#[cfg(test)]
mod tests;
mod totals;
mod triplet;

pub(crate) use sum::Loss;
pub(crate) use terms::TERMS;
pub(crate) use totals::Totals;
