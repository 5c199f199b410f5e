//! What a search needs beyond shakmaty: incremental hashes, moves generated in stages, and exchanges.

mod cpu_features;
mod movegen;
mod node;
mod packed_move;
mod see;
#[cfg(test)]
mod tests;

pub(crate) use cpu_features::BitInstructions;
pub(crate) use movegen::{MAX_MOVES, MoveGenerator, is_safe, pawn_attacks_of};
pub(crate) use node::{KeyPart, Node};
pub(crate) use packed_move::PackedMove;
pub(crate) use see::{gain, see_ge, value};
