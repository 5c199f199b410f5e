//! What a net sees: named sets of inputs, each a function from a side of the board to planes of 64 bits.
//!
//! Each bit of a plane is one input, 0 or 1. Inputs state facts and carry no values: they say that a pawn is
//! passed, and the net learns what that is worth. The trainer and the engine both take them from here.
//!
//! Read `pieces` first, and then any other set. Each is a file with a `SET` and a function `planes`, whose
//! doc says what each plane holds. `docs/guides/rust.md` says how to add one.

// What a set is made from.
mod flags;
mod set;
mod side;
mod sliders;

// The sets.
mod attacks;
mod counts;
mod defences;
mod king_zone;
mod mobility;
mod near_king;
mod passers;
mod pawns;
mod pieces;
mod pins;
mod states;

// From the sets to the numbers of a net's inputs.
mod encoder;
mod planes;
mod registry;

#[cfg(test)]
mod tests;

pub use encoder::{Encoder, Keys, Perspective};
pub use planes::{Changes, Planes};
pub use registry::{InputSets, PIECE_INPUTS};
