//! Histories: which moves have caused cutoffs lately, and so are worth trying early.

use shakmaty::Color;

use super::tuning::*;
use crate::chess::board::PackedMove;

/// How many [`slot`]s there are.
pub(super) const SLOTS: usize = 13 * 64;
/// The slot of a null move, and of the moves before the root.
pub(super) const NO_SLOT: usize = 12 * 64;

/// Numbers a move by its piece and target.
#[inline(always)]
pub(super) fn slot(side: Color, played: PackedMove) -> usize {
    (side as usize * 6 + played.role_index() - 1) * 64 + played.target() as usize
}

/// Moves `entry` by `bonus`, less so the nearer it is to `limit`, so that old news fades.
#[inline(always)]
pub(super) fn nudge(entry: &mut i16, bonus: i32, limit: i32) {
    let old = i32::from(*entry);
    *entry = (old + bonus - old * bonus.abs() / limit) as i16;
}

/// The points for a cutoff at `depth`.
pub(super) fn bonus(depth: i32) -> i32 {
    (HISTORY_BONUS_SLOPE * depth + HISTORY_BONUS_BASE).min(HISTORY_BONUS_LIMIT)
}

/// What a move's history depends on besides the move.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) side: Color,
    /// The slots of the last move and the one before it.
    pub(super) earlier: [usize; 2],
}

/// Points for each move, from several views of it.
pub(super) struct History {
    /// Quiet moves by side, origin and target.
    main: Box<[[i16; 4096]; 2]>,
    /// Quiet moves by an earlier move's slot, then their own.
    continuation: Vec<[i16; SLOTS]>,
    /// Captures and promotions by slot and victim.
    capture: Vec<[i16; 8]>,
    /// Whether there is more than the main history.
    pub(super) extended: bool,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            main: Box::new([[0; 4096]; 2]),
            continuation: vec![[0; SLOTS]; SLOTS],
            capture: vec![[0; 8]; SLOTS],
            extended: true,
        }
    }

    pub(super) fn clear(&mut self) {
        self.main.as_flattened_mut().fill(0);
        self.continuation.as_flattened_mut().fill(0);
        self.capture.as_flattened_mut().fill(0);
    }

    #[inline(always)]
    pub(super) fn quiet(&self, context: &Context, played: PackedMove) -> i32 {
        let own = slot(context.side, played);
        let [last, before] = context.earlier.map(|earlier| i32::from(self.continuation[earlier][own]));
        i32::from(self.main[context.side as usize][played.0 as usize & 4095]) + last + before
    }

    #[inline(always)]
    pub(super) fn noisy(&self, side: Color, played: PackedMove) -> i32 {
        self.capture[slot(side, played)][played.victim_index()].into()
    }

    /// Adds `points`, which may be negative, to every view of a move.
    pub(super) fn reward(&mut self, context: &Context, played: PackedMove, points: i32) {
        let own = slot(context.side, played);
        if played.is_noisy() {
            if self.extended {
                nudge(&mut self.capture[own][played.victim_index()], points, HISTORY_LIMIT);
            }
            return;
        }
        nudge(&mut self.main[context.side as usize][played.0 as usize & 4095], points, HISTORY_LIMIT);
        for earlier in context.earlier {
            if self.extended && earlier != NO_SLOT {
                nudge(&mut self.continuation[earlier][own], points, HISTORY_LIMIT);
            }
        }
    }
}
