//! Histories: which moves have caused cutoffs lately, and so are worth trying early.

use shakmaty::{Bitboard, Color};

use crate::chess::board::PackedMove;
use crate::engine::search::tuning::*;

/// How many [`piece_to`] indices there are.
pub(super) const PIECE_TO_COUNT: usize = 13 * 64;
/// The piece-to index of a null move, and of the moves before the root.
pub(super) const NO_PIECE_TO: usize = 12 * 64;

/// Pawn structures that are told apart.
const PAWN_BUCKETS: usize = 256;
/// The largest score of an entry.
const LIMIT: i32 = 16_384;

/// Indexes a move by its piece and target square.
#[inline(always)]
pub(super) fn piece_to(side: Color, played: PackedMove) -> usize {
    (side as usize * 6 + played.role_index() - 1) * 64 + played.target() as usize
}

/// History gravity: moves `entry` by `bonus`, less so the nearer it is to `limit`, so that old results fade.
#[inline(always)]
pub(super) fn apply_gravity(entry: &mut i16, bonus: i32, limit: i32) {
    let old = i32::from(*entry);
    *entry = (old + bonus - old * bonus.abs() / limit) as i16;
}

/// The bonus for a cutoff at `depth`.
#[inline(always)]
pub(super) fn bonus(depth: i32) -> i32 {
    (history_bonus_slope() * depth - history_bonus_base()).clamp(0, history_bonus_limit())
}

/// What a move's history depends on besides the move.
#[derive(Clone, Copy)]
pub(super) struct HistoryContext {
    pub(super) side: Color,
    /// The piece-to indices of the moves one, two and four plies ago.
    pub(super) earlier: [usize; 3],
    pub(super) pawn_key: u16,
    /// The squares that the opponent attacks.
    pub(super) attacked: Bitboard,
}

impl HistoryContext {
    pub(super) const BLANK: Self =
        Self { side: Color::White, earlier: [NO_PIECE_TO; 3], pawn_key: 0, attacked: Bitboard::EMPTY };

    #[inline(always)]
    fn main(&self, played: PackedMove) -> (usize, usize) {
        let attacked = |square| usize::from(self.attacked.contains(square));
        (
            4 * self.side as usize + 2 * attacked(played.origin()) + attacked(played.target()),
            played.0 as usize & 4095,
        )
    }

    #[inline(always)]
    fn pawn_bucket(&self) -> usize {
        usize::from(self.pawn_key) % PAWN_BUCKETS
    }
}

/// A score for each move, from several views of it.
pub(super) struct History {
    /// Quiet moves by side and by whether their two squares are attacked, then by those squares.
    main: Box<[[i16; 4096]; 8]>,
    /// Quiet moves by an earlier move's piece-to index, then their own.
    continuation: Vec<[i16; PIECE_TO_COUNT]>,
    /// Quiet moves by pawn structure, then by piece-to index.
    pawns: Vec<[i16; PIECE_TO_COUNT]>,
    /// Captures and promotions by piece-to index and victim.
    capture: Vec<[i16; 8]>,
    /// Whether there is more than the main history.
    pub(super) extended: bool,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            main: Box::new([[0; 4096]; 8]),
            continuation: vec![[0; PIECE_TO_COUNT]; PIECE_TO_COUNT],
            pawns: vec![[0; PIECE_TO_COUNT]; PAWN_BUCKETS],
            capture: vec![[0; 8]; PIECE_TO_COUNT],
            extended: true,
        }
    }

    pub(super) fn clear(&mut self) {
        self.main.as_flattened_mut().fill(0);
        self.continuation.as_flattened_mut().fill(0);
        self.pawns.as_flattened_mut().fill(0);
        self.capture.as_flattened_mut().fill(0);
    }

    /// Shrinks the main history before a search, since it was learned in other positions.
    pub(super) fn age(&mut self) {
        let kept = history_kept();
        for entry in self.main.as_flattened_mut() {
            *entry = (i32::from(*entry) * kept / 64) as i16;
        }
    }

    #[inline(always)]
    pub(super) fn quiet(&self, context: &HistoryContext, played: PackedMove) -> i32 {
        let own = piece_to(context.side, played);
        let (view, squares) = context.main(played);
        let after = |index: usize| i32::from(self.continuation[context.earlier[index]][own]);
        let pawns = i32::from(self.pawns[context.pawn_bucket()][own]);
        let weighted = (history_far_weight() * after(2) + history_pawn_weight() * pawns) >> 6;
        i32::from(self.main[view][squares]) + after(0) + after(1) + weighted
    }

    #[inline(always)]
    pub(super) fn noisy(&self, side: Color, played: PackedMove) -> i32 {
        self.capture[piece_to(side, played)][played.victim_index()].into()
    }

    /// Adds `score`, which may be negative, to every view of a move.
    #[inline(always)]
    pub(super) fn update(&mut self, context: &HistoryContext, played: PackedMove, score: i32) {
        let own = piece_to(context.side, played);
        if !played.is_noisy() {
            self.update_main(context, played, score);
            self.update_continuations(context, played, score);
        }
        if self.extended {
            let entry = match played.is_noisy() {
                true => &mut self.capture[own][played.victim_index()],
                false => &mut self.pawns[context.pawn_bucket()][own],
            };
            apply_gravity(entry, score, LIMIT);
        }
    }

    #[inline(always)]
    pub(super) fn update_main(&mut self, context: &HistoryContext, played: PackedMove, score: i32) {
        let (view, squares) = context.main(played);
        apply_gravity(&mut self.main[view][squares], score, LIMIT);
    }

    #[inline(always)]
    fn update_continuations(&mut self, context: &HistoryContext, played: PackedMove, score: i32) {
        for earlier in context.earlier {
            if self.extended && earlier != NO_PIECE_TO {
                apply_gravity(&mut self.continuation[earlier][piece_to(context.side, played)], score, LIMIT);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::*;

    #[test]
    fn ageing_shrinks_a_bonus_and_a_malus_alike() {
        let played = PackedMove::from(Chess::default().legal_moves()[0]);
        let aged = |score| {
            let mut history = History::new();
            history.update_main(&HistoryContext::BLANK, played, score);
            history.age();
            history.quiet(&HistoryContext::BLANK, played)
        };
        assert!((1..1001).contains(&aged(1001)));
        assert_eq!(aged(-1001), -aged(1001));
    }
}
