//! The chess engine: evaluators, the searches that use them, and the UCI protocol.

pub mod eval;
pub mod search;
pub mod uci;
