//! What a node's result updates: the transposition table, the histories and the correction history.

use super::endgame::is_known_win;
use super::history::{HistoryContext, bonus};
use super::node::NodeContext;
use super::tt::{Bound, TtEntry};
use super::worker::{NO_EVAL, StackFrame, Worker};
use crate::chess::board::PackedMove;
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;

/// The centipawns of a quiet move's gain that count.
const GAIN_LIMIT: i32 = 80;
/// The last place in the order at which a good move is no surprise.
const EARLY_MOVES: i32 = 4;

/// The percent of the bonus for the `last` move, if the replies reached only `value` from an evaluation of
/// `eval`. The less that was foreseen, the more the history has to learn.
#[inline(always)]
fn share_for_unanswered(last: &StackFrame, eval: i32, value: i32) -> i32 {
    let beats = |expected: i32| i32::from(value < expected - history_surprise_margin());
    let after_it = if eval == NO_EVAL { 0 } else { beats(eval) };
    let before_it = if last.eval == NO_EVAL { 0 } else { beats(-last.eval) };
    history_previous()
        + history_previous_late() * i32::from(last.move_count > EARLY_MOVES)
        + history_surprise() * (after_it + before_it)
}

impl<E: Evaluator> Worker<'_, E> {
    /// Compares the evaluations before and after the last move. A quiet move's history follows its
    /// gain, and a reduced move may, in hindsight, deserve a ply more or less, which is returned.
    #[inline(always)]
    pub(super) fn review_last_move(&mut self, ctx: &NodeContext) -> i32 {
        let last = *self.stack.before(ctx.ply, 1);
        if ctx.eval == NO_EVAL || last.eval == NO_EVAL {
            return 0;
        }
        let gain = -ctx.eval - last.eval;
        if let Some(played) = last.quiet_move().filter(|_| self.uses(Idea::Histories)) {
            self.history.update_main(
                &last.history_ctx,
                played,
                history_gain() * gain.clamp(-GAIN_LIMIT, GAIN_LIMIT),
            );
        }
        match last.reduction {
            _ if !self.uses(Idea::Reductions) => 0,
            plies if plies >= hindsight_deeper() && gain > 0 => 1,
            1.. if ctx.depth >= 2 && -gain > hindsight_shallower() => -1,
            _ => 0,
        }
    }

    /// Rewards the move that caused a cutoff, and penalises those tried in vain before it.
    #[inline(always)]
    pub(super) fn update_cutoff_histories(
        &mut self,
        ctx: &NodeContext,
        history_ctx: &HistoryContext,
        best: PackedMove,
        tried: &[PackedMove],
    ) {
        // A cutoff that the evaluation did not foresee counts as one of a ply more.
        let is_unforeseen = self.uses(Idea::Histories) && ctx.eval != NO_EVAL && ctx.eval <= ctx.alpha;
        let score = bonus(ctx.depth + i32::from(is_unforeseen));
        self.history.update(history_ctx, best, score);
        for &failed in tried {
            if failed.is_noisy() || !best.is_noisy() {
                self.history.update(history_ctx, failed, -score * history_malus() / 100);
            }
        }
        let frame = self.stack.at(ctx.ply);
        frame.cutoffs += 1;
        if !best.is_noisy() {
            frame.killer = best;
        }
    }

    /// Stores a result, and corrects the evaluation where that result shows it to be wrong.
    #[inline(always)]
    pub(super) fn store_result(&mut self, ctx: &NodeContext, value: i32, best: PackedMove) {
        let &NodeContext { node, ply, depth, raw_eval, eval, was_pv, .. } = ctx;
        let bound = match best {
            _ if value >= ctx.beta => Bound::Lower,
            PackedMove::NONE => Bound::Upper,
            _ => Bound::Exact,
        };
        let entry = TtEntry { best: best.short(), value, raw_eval, depth, bound, was_pv };
        self.tt.store(node.key, ply, entry);

        let last = *self.stack.before(ply, 1);
        if let Some(played) =
            last.quiet_move().filter(|_| bound == Bound::Upper && self.uses(Idea::Histories))
        {
            let share = share_for_unanswered(&last, eval, value);
            self.history.update(&last.history_ctx, played, bonus(depth) * share / 100);
        }
        let positional = !node.in_check() && !best.is_noisy() && !is_known_win(value) && !is_known_win(eval);
        if self.uses(Idea::Correction) && positional && entry.cuts_off(eval) {
            let earlier = self.last_moves(ply);
            self.correction.update(node, earlier, depth, value - eval);
        }
    }
}
