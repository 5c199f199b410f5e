//! The short searches, a file each. They have no table and no pruning that could miss a move,
//! other than the policy's. `root` holds what they share.

mod alphabeta;
mod mcts;
mod minimax;
mod policy;
mod quiescence;
mod root;

pub use quiescence::quiet_value;
pub(super) use root::Plain;
