//! What a search needs beyond shakmaty: incremental hashes, moves generated in stages, and exchanges.

mod cpu_features;
mod movegen;
mod node;
mod packed_move;
mod see;
#[cfg(test)]
mod tests;

pub(crate) use cpu_features::BitInstructions;
pub(crate) use movegen::{Generator, MAX_MOVES, is_safe, pawn_reach};
pub(crate) use node::{Node, Part};
pub(crate) use packed_move::PackedMove;
pub(crate) use see::{exchange_reaches, gain, value};
