//! Correction history: how far searches have ended from the evaluation in similar positions.

use shakmaty::Position;

use super::history::nudge;
use super::tuning::*;
use crate::chess::board::Node;

const SIZE: usize = 1 << 14;

/// One table for each of [`Node::part_keys`], by side to move.
pub(super) struct Correction(Vec<[i16; 2]>);

#[inline(always)]
fn places(node: &Node) -> [usize; 3] {
    std::array::from_fn(|part| part * SIZE + node.part_keys[part] as usize % SIZE)
}

impl Correction {
    pub(super) fn new() -> Self {
        Self(vec![[0; 2]; 3 * SIZE])
    }

    pub(super) fn clear(&mut self) {
        self.0.fill([0; 2]);
    }

    /// Centipawns to add to the evaluation of `node`.
    #[inline(always)]
    pub(super) fn get(&self, node: &Node) -> i32 {
        let side = node.position.turn() as usize;
        places(node).iter().map(|&place| i32::from(self.0[place][side])).sum::<i32>()
            / CORRECTION_UNITS_PER_CP
    }

    /// A search of `depth` found `error` centipawns more than the corrected evaluation.
    pub(super) fn learn(&mut self, node: &Node, depth: i32, error: i32) {
        let step = (error * depth / CORRECTION_RATE).clamp(-CORRECTION_STEP_LIMIT, CORRECTION_STEP_LIMIT);
        for place in places(node) {
            nudge(&mut self.0[place][node.position.turn() as usize], step, CORRECTION_LIMIT);
        }
    }
}
