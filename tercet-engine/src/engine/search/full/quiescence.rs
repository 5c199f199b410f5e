//! The quiescence search: past the horizon only captures, promotions and escapes from check.

use shakmaty::Position;

use super::endgame::{is_known_win, is_lost};
use super::move_picker::{MovePicker, Threats};
use super::tt::{Bound, TtEntry};
use super::worker::Worker;
use crate::chess::board::{Node, PackedMove, gain, see_ge};
use crate::engine::eval::Evaluator;
use crate::engine::search::depth::MAX_PLY;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::{DRAW, is_decisive, mated_at};

impl<E: Evaluator> Worker<'_, E> {
    /// The value of `node` once it is quiet, with bounds as in [`Self::search`].
    #[inline(always)]
    pub(super) fn quiescence(&mut self, node: &Node, ply: usize, alpha: i32, beta: i32) -> i32 {
        self.bits.run(
            #[inline(always)]
            move || self.quiescence_node(node, ply, alpha, beta),
        )
    }

    #[inline(always)]
    fn quiescence_node(&mut self, node: &Node, ply: usize, mut alpha: i32, beta: i32) -> i32 {
        debug_assert!(alpha < beta, "the window is open");
        self.pvs[ply].clear();
        self.seldepth = self.seldepth.max(ply);
        if self.budget.is_spent() || ply >= MAX_PLY - 1 || self.path.is_drawn(node) {
            return DRAW;
        }
        let entry = self.tt.probe(node.key, ply);
        let is_pv = beta - alpha > 1;
        if let Some(entry) = entry
            && !is_pv
            && entry.cuts_off(beta)
        {
            return entry.value;
        }

        // Out of check the side to move may stand pat.
        let (raw_eval, eval, _) = self.evals(node, ply, entry);
        let searched = entry.filter(|entry| entry.cuts_off(eval) && !is_decisive(entry.value));
        let mut value =
            if node.in_check() { mated_at(ply) } else { searched.map_or(eval, |entry| entry.value) };
        let was_pv = entry.is_some_and(|entry| entry.was_pv);
        let mut found = TtEntry { best: 0, value, raw_eval, depth: 0, bound: Bound::None, was_pv };
        if value >= beta {
            if entry.is_none() {
                self.tt.store(node.key, ply, found);
            }
            return self.blended(value, beta, 1);
        }
        alpha = alpha.max(value);

        let tt_move = entry.map_or(0, |entry| entry.best);
        let history_ctx = self.history_ctx(node, ply, &Threats::NONE);
        let mut picker =
            MovePicker::new(node, &history_ctx, &Threats::NONE, self.without, tt_move, PackedMove::NONE);
        (picker.skip_quiet, picker.skip_bad) = (!node.in_check(), !node.in_check());
        picker.least_gain = quiescence_least_gain();
        let last = self.stack.before(ply, 1).played;
        let mut move_count = 0;
        while let Some(played) = picker.next(self.history, self.tt) {
            // Of the late captures, only those of the piece that has just moved are worth a try.
            move_count += 1;
            let is_late = self.uses(Idea::LateMoves) && move_count > quiescence_moves();
            let is_recapture = last != PackedMove::NONE && last.target() == played.target();
            if is_late && !is_recapture && !node.in_check() {
                continue;
            }
            self.tt.prefetch(node.likely_key_after(played));
            if !node.in_check()
                && let Some(most) = self.futile_value(node, played, eval, alpha)
            {
                value = value.max(most);
                continue;
            }
            let child = self.play(node, ply, played);
            let reply = -self.quiescence(&child, ply + 1, -beta, -alpha);
            self.path.undo();
            if self.budget.is_spent() {
                return DRAW;
            }
            value = value.max(reply);
            if reply > alpha {
                (alpha, found.best) = (reply, played.short());
                if is_pv {
                    self.extend_pv(ply, played);
                }
                if reply >= beta {
                    break;
                }
            }
            // One escape from check shows that all is not lost.
            if !is_lost(value) && self.uses(Idea::LateMoves) {
                (picker.skip_quiet, picker.skip_bad) = (true, true);
            }
        }
        let (value, bound) =
            if value >= beta { (self.blended(value, beta, 1), Bound::Lower) } else { (value, Bound::Upper) };
        self.tt.store(node.key, ply, TtEntry { value, bound, ..found });
        value
    }

    /// Delta pruning: the most that a capture can bring `eval` to, if that is not past `alpha`.
    #[inline(always)]
    fn futile_value(&self, node: &Node, played: PackedMove, eval: i32, alpha: i32) -> Option<i32> {
        let without_material = eval + quiescence_margin();
        // Near a bare king a capture is worth far more than its material.
        let is_ending = node.position.them().count() <= 2 || is_known_win(eval);
        if !self.uses(Idea::Futility) || without_material > alpha || is_ending {
            return None;
        }
        let with_material = without_material + gain(played) * quiescence_gain() / 100;
        if with_material <= alpha {
            return Some(with_material);
        }
        (!see_ge(&node.position, played, 1)).then_some(without_material)
    }
}
