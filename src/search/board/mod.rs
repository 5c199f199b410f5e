//! What a search needs beyond shakmaty: incremental hashes, moves generated in stages, and exchanges.

mod exchange;
mod generate;
mod node;
mod packed;
#[cfg(test)]
mod tests;

pub(crate) use exchange::see;
pub(super) use exchange::{exchange_reaches, gain};
pub(super) use generate::{Generator, pawn_reach};
pub(super) use node::Node;
pub(super) use packed::PackedMove;
