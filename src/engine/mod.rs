//! The chess engine: evaluators, the searches that use them, and the UCI protocol.

pub(crate) mod eval;
pub(crate) mod search;
pub(crate) mod uci;
