//! Histories: which moves have caused cutoffs lately, and so are worth trying early.

use shakmaty::{Bitboard, Color};

use crate::chess::board::PackedMove;
use crate::engine::search::tuning::*;

/// How many [`slot`]s there are.
pub(super) const SLOTS: usize = 13 * 64;
/// The slot of a null move, and of the moves before the root.
pub(super) const NO_SLOT: usize = 12 * 64;

/// Pawn structures that are told apart.
const STRUCTURES: usize = 256;
/// The points that an entry can reach.
const LIMIT: i32 = 16_384;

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
#[inline(always)]
pub(super) fn bonus(depth: i32) -> i32 {
    (history_bonus_slope() * depth - history_bonus_base()).clamp(0, history_bonus_limit())
}

/// What a move's history depends on besides the move.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) side: Color,
    /// The slots of the moves one, two and four plies ago.
    pub(super) earlier: [usize; 3],
    pub(super) pawn_key: u16,
    /// The squares that the opponent attacks.
    pub(super) attacked: Bitboard,
}

impl Context {
    pub(super) const BLANK: Self =
        Self { side: Color::White, earlier: [NO_SLOT; 3], pawn_key: 0, attacked: Bitboard::EMPTY };

    #[inline(always)]
    fn main(&self, played: PackedMove) -> (usize, usize) {
        let attacked = |square| usize::from(self.attacked.contains(square));
        (
            4 * self.side as usize + 2 * attacked(played.origin()) + attacked(played.target()),
            played.0 as usize & 4095,
        )
    }

    #[inline(always)]
    fn structure(&self) -> usize {
        usize::from(self.pawn_key) % STRUCTURES
    }
}

/// Points for each move, from several views of it.
pub(super) struct History {
    /// Quiet moves by side and by whether their two squares are attacked, then by those squares.
    main: Box<[[i16; 4096]; 8]>,
    /// Quiet moves by an earlier move's slot, then their own.
    continuation: Vec<[i16; SLOTS]>,
    /// Quiet moves by pawn structure, then by slot.
    pawns: Vec<[i16; SLOTS]>,
    /// Captures and promotions by slot and victim.
    capture: Vec<[i16; 8]>,
    /// Whether there is more than the main history.
    pub(super) extended: bool,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            main: Box::new([[0; 4096]; 8]),
            continuation: vec![[0; SLOTS]; SLOTS],
            pawns: vec![[0; SLOTS]; STRUCTURES],
            capture: vec![[0; 8]; SLOTS],
            extended: true,
        }
    }

    pub(super) fn clear(&mut self) {
        self.main.as_flattened_mut().fill(0);
        self.continuation.as_flattened_mut().fill(0);
        self.pawns.as_flattened_mut().fill(0);
        self.capture.as_flattened_mut().fill(0);
    }

    #[inline(always)]
    pub(super) fn quiet(&self, context: &Context, played: PackedMove) -> i32 {
        let (own, (view, squares)) = (slot(context.side, played), context.main(played));
        let after = |index: usize| i32::from(self.continuation[context.earlier[index]][own]);
        let pawns = i32::from(self.pawns[context.structure()][own]);
        let weighted = (history_far_weight() * after(2) + history_pawn_weight() * pawns) >> 6;
        i32::from(self.main[view][squares]) + after(0) + after(1) + weighted
    }

    #[inline(always)]
    pub(super) fn noisy(&self, side: Color, played: PackedMove) -> i32 {
        self.capture[slot(side, played)][played.victim_index()].into()
    }

    /// Adds `points`, which may be negative, to every view of a move.
    #[inline(always)]
    pub(super) fn reward(&mut self, context: &Context, played: PackedMove, points: i32) {
        let own = slot(context.side, played);
        if !played.is_noisy() {
            self.reward_main(context, played, points);
            self.reward_continuations(context, played, points);
        }
        if self.extended {
            let entry = match played.is_noisy() {
                true => &mut self.capture[own][played.victim_index()],
                false => &mut self.pawns[context.structure()][own],
            };
            nudge(entry, points, LIMIT);
        }
    }

    #[inline(always)]
    pub(super) fn reward_main(&mut self, context: &Context, played: PackedMove, points: i32) {
        let (view, squares) = context.main(played);
        nudge(&mut self.main[view][squares], points, LIMIT);
    }

    #[inline(always)]
    pub(super) fn reward_continuations(&mut self, context: &Context, played: PackedMove, points: i32) {
        for earlier in context.earlier {
            if self.extended && earlier != NO_SLOT {
                nudge(&mut self.continuation[earlier][slot(context.side, played)], points, LIMIT);
            }
        }
    }
}
