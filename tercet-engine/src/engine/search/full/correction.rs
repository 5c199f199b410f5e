//! Correction history: how far searches have ended from the evaluation in similar positions.

use shakmaty::Position;

use super::history::apply_gravity;
use crate::chess::board::{KeyPart, Node, PackedMove};
use crate::engine::search::tuning::*;
use crate::support::memory::prefetch;

const SIZE: usize = 1 << 14;
const TABLES: usize = 7;
/// What an entry can reach, and what one update can add.
const LIMIT: i32 = 1024;
const STEP_LIMIT: i32 = 256;

/// A table for each [`KeyPart`] of the board and each part of [`LastMoves`], by side to move.
pub(super) struct CorrectionHistory(Vec<[[i16; 2]; SIZE]>);

/// The moves that led to a node.
#[derive(Clone, Copy)]
pub(super) struct LastMoves {
    /// The last one, with what it captured.
    pub(super) played: PackedMove,
    /// The piece-to indices of the last two.
    pub(super) piece_to: [usize; 2],
}

#[inline(always)]
fn indices(node: &Node, earlier: LastMoves) -> [usize; TABLES] {
    let part = |part| usize::from(node.part_key(part)) % SIZE;
    let moves = (earlier.piece_to[0] * 1237 + earlier.piece_to[1]) % SIZE;
    // A move has more bits than an index, so it is hashed by multiplication.
    let last_move = (earlier.played.0.wrapping_mul(0x9E37_79B1) >> (u32::BITS - SIZE.ilog2())) as usize;
    [
        part(KeyPart::Pawns),
        part(KeyPart::BlackPieces),
        part(KeyPart::WhitePieces),
        part(KeyPart::Minors),
        part(KeyPart::Majors),
        moves,
        last_move,
    ]
}

impl CorrectionHistory {
    pub(super) fn new() -> Self {
        Self(vec![[[0; 2]; SIZE]; TABLES])
    }

    pub(super) fn clear(&mut self) {
        self.0.as_flattened_mut().fill([0; 2]);
    }

    /// Starts to fetch what [`Self::get`] will read.
    #[inline(always)]
    pub(super) fn prefetch(&self, node: &Node, earlier: LastMoves) {
        let tables = &self.0[..TABLES];
        let indices = indices(node, earlier);
        for table in 0..TABLES {
            prefetch(&tables[table][indices[table]]);
        }
    }

    /// Centipawns to add to the evaluation of `node`.
    #[inline(always)]
    pub(super) fn get(&self, node: &Node, earlier: LastMoves) -> i32 {
        let sides = correction_sides();
        let weights = [
            correction_pawns(),
            sides,
            sides,
            correction_minors(),
            correction_majors(),
            correction_moves(),
            correction_last_move(),
        ];
        let side = node.position.turn() as usize;
        let indices = indices(node, earlier);
        let tables = &self.0[..TABLES];
        let mut sum = 0;
        for table in 0..TABLES {
            sum += weights[table] * i32::from(tables[table][indices[table]][side]);
        }
        sum / LIMIT
    }

    /// A search of `depth` found `error` centipawns more than the corrected evaluation.
    #[inline(always)]
    pub(super) fn update(&mut self, node: &Node, earlier: LastMoves, depth: i32, error: i32) {
        let step = (error * depth * correction_rate() / 256).clamp(-STEP_LIMIT, STEP_LIMIT);
        for (table, index) in self.0.iter_mut().zip(indices(node, earlier)) {
            apply_gravity(&mut table[index][node.position.turn() as usize], step, LIMIT);
        }
    }
}
