//! What a node teaches: to the table, to the histories and to the evaluation.

use super::endgame::is_certain;
use super::history::{Context, bonus};
use super::node::NodeContext;
use super::table::{Bound, Entry};
use super::worker::{NO_EVAL, Worker};
use crate::chess::board::PackedMove;
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;

/// The centipawns of a quiet move's gain that count.
const GAIN_LIMIT: i32 = 80;

impl<E: Evaluator> Worker<'_, E> {
    /// Compares the evaluations before and after the last move. A quiet move's history follows its
    /// gain, and a reduced move may, in hindsight, deserve a ply more or less, which is returned.
    #[inline(always)]
    pub(super) fn judge_last_move(&mut self, visit: &NodeContext) -> i32 {
        let last = *self.frames.before(visit.ply, 1);
        if visit.eval == NO_EVAL || last.eval == NO_EVAL {
            return 0;
        }
        let gain = -visit.eval - last.eval;
        if let Some(played) = last.quiet_move().filter(|_| self.uses(Idea::Histories)) {
            self.history.reward_main(
                &last.context,
                played,
                history_gain() * gain.clamp(-GAIN_LIMIT, GAIN_LIMIT),
            );
        }
        match last.reduction {
            _ if !self.uses(Idea::Reductions) => 0,
            plies if plies >= hindsight_deeper() && gain > 0 => 1,
            1.. if visit.depth >= 2 && -gain > hindsight_shallower() => -1,
            _ => 0,
        }
    }

    /// Rewards the move that caused a cutoff, and blames those tried in vain before it.
    #[inline(always)]
    pub(super) fn learn_from_cutoff(
        &mut self,
        visit: &NodeContext,
        context: &Context,
        best: PackedMove,
        failures: &[PackedMove],
    ) {
        let points = bonus(visit.depth);
        self.history.reward(context, best, points);
        for &failure in failures {
            if failure.is_noisy() || !best.is_noisy() {
                self.history.reward(context, failure, -points * history_blame() / 100);
            }
        }
        let frame = self.frames.at(visit.ply);
        frame.cutoffs += 1;
        if !best.is_noisy() {
            frame.killer = best;
        }
    }

    /// Stores a result, and corrects the evaluation where that result shows it to be wrong.
    #[inline(always)]
    pub(super) fn record(&mut self, visit: &NodeContext, value: i32, best: PackedMove) {
        let &NodeContext { node, ply, depth, raw_eval, eval, was_pv, .. } = visit;
        let bound = match best {
            _ if value >= visit.beta => Bound::Lower,
            PackedMove::NONE => Bound::Upper,
            _ => Bound::Exact,
        };
        let entry = Entry { best: best.short(), value, raw_eval, depth, bound, was_pv };
        self.table.store(node.key, ply, entry);

        let last = *self.frames.before(ply, 1);
        if let Some(played) =
            last.quiet_move().filter(|_| bound == Bound::Upper && self.uses(Idea::Histories))
        {
            self.history.reward(&last.context, played, bonus(depth) * history_previous() / 100);
        }
        let positional = !node.in_check() && !best.is_noisy() && !is_certain(value) && !is_certain(eval);
        if self.uses(Idea::Correction) && positional && entry.settles(eval) {
            let earlier = self.last_slots(ply);
            self.correction.learn(node, earlier, depth, value - eval);
        }
    }
}
