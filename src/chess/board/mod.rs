//! What a search needs beyond shakmaty: incremental hashes, moves generated in stages, and exchanges.

mod bits;
mod exchange;
mod generate;
mod node;
mod packed;
mod safety;
#[cfg(test)]
mod tests;

pub(crate) use bits::BitInstructions;
pub(crate) use exchange::{exchange_reaches, gain, value};
pub(crate) use generate::{Generator, MAX_MOVES};
pub(crate) use node::{Node, Part};
pub(crate) use packed::PackedMove;
pub(crate) use safety::{is_safe, pawn_reach};
