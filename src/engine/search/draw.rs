//! Choosing among equally good moves.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Move, Position};

use crate::chess::board::Node;

/// The first of equally good moves is played, so a shuffle makes that a fair draw among them.
pub(super) fn shuffle(choices: &mut [Move], root: &Node, seed: u64) {
    let turn = u64::from(root.position.fullmoves().get()) << 32;
    choices.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed ^ root.key ^ turn));
}
