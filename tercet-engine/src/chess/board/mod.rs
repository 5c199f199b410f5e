//! What a search needs beyond shakmaty: incremental hashes, moves generated in stages, and exchanges.

mod cpu_features;
mod movegen;
mod node;
mod packed_move;
mod see;
#[cfg(test)]
mod tests;

pub use cpu_features::BitInstructions;
pub use movegen::{MAX_MOVES, MoveGenerator, is_safe, pawn_attacks_of};
pub use node::{KeyPart, Node};
pub use packed_move::PackedMove;
pub use see::{gain, see_ge, value};
