//! The loop over a node's moves.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::endgame::is_lost;
use super::history::HistoryContext;
use super::move_picker::MovePicker;
use super::node::{Candidate, NodeContext, NodeType};
use super::reductions::base_reduction;
use super::worker::Worker;
use crate::chess::board::PackedMove;
use crate::engine::eval::Evaluator;
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::{DRAW, INFINITE, mated_at};

impl<E: Evaluator> Worker<'_, E> {
    /// The value of a node and, if that rests on a search of the full depth, the move that raised
    /// alpha last, or `NONE`.
    #[inline(always)]
    pub(super) fn search_moves(&mut self, ctx: &NodeContext) -> (i32, Option<PackedMove>) {
        self.bits.run(
            #[inline(always)]
            move || self.move_loop(ctx),
        )
    }

    #[inline(always)]
    fn move_loop(&mut self, ctx: &NodeContext) -> (i32, Option<PackedMove>) {
        let &NodeContext { node, ply, mut alpha, beta, excluded, .. } = ctx;
        let threats = self.threats(node);
        let history_ctx = self.history_ctx(node, ply, &threats);
        self.stack.at(ply).history_ctx = history_ctx;
        let tt_move = ctx.tt_move();
        let mut picker =
            MovePicker::new(node, &history_ctx, &threats, self.without, tt_move, self.stack.at(ply).killer);
        let mut best_value = -INFINITE;
        let mut best = PackedMove::NONE;
        let mut move_count = 0;
        let mut alpha_raises = 0;
        let mut tried = ArrayVec::<PackedMove, 32>::new();

        while let Some(played) = picker.next(self.history, self.tt) {
            if played == excluded {
                continue;
            }
            self.tt.prefetch(node.likely_key_after(played));
            move_count += 1;
            let mut candidate = self.candidate(ctx, &history_ctx, played, move_count);
            candidate.tt_move_is_noisy = picker.tt_move.is_noisy();
            if !is_lost(best_value) && self.prune_move(ctx, &candidate, alpha, &threats, &mut picker) {
                continue;
            }
            if played == picker.tt_move {
                match self.singular_extension(ctx, played) {
                    ControlFlow::Continue(plies) => candidate.extension = plies,
                    ControlFlow::Break(value) => return (value, None),
                }
            } else if self.uses(Idea::Reductions) {
                // Each move that has raised alpha makes a still better one less likely.
                candidate.extension = -alpha_raises.min((ctx.depth - 2).max(0));
            }
            let value = self.search_move(ctx, &candidate, alpha, best_value);
            if self.budget.is_spent() {
                return (DRAW, None);
            }
            best_value = best_value.max(value);
            if value > alpha {
                (alpha, best) = (value, played);
                if ctx.node_type == NodeType::Pv {
                    self.extend_pv(ply, played);
                }
                if value >= beta {
                    self.update_cutoff_histories(ctx, &history_ctx, played, &tried);
                    best_value = self.blended(value, beta, ctx.depth);
                    break;
                }
                alpha_raises += 1;
            } else if !tried.is_full() {
                tried.push(played);
            }
        }
        let value = match move_count {
            0 if excluded != PackedMove::NONE => alpha,
            0 if node.in_check() => mated_at(ply),
            0 => DRAW,
            _ => best_value,
        };
        (value, Some(best))
    }

    #[inline(always)]
    pub(super) fn candidate(
        &self,
        ctx: &NodeContext,
        history_ctx: &HistoryContext,
        played: PackedMove,
        move_count: i32,
    ) -> Candidate {
        let history = if played.is_noisy() {
            self.history.noisy(history_ctx.side, played)
        } else {
            self.history.quiet(history_ctx, played)
        };
        let reduction = base_reduction(ctx.depth, move_count);
        Candidate { played, move_count, history, reduction, extension: 0, tt_move_is_noisy: false }
    }

    /// Principal-variation search of one move. All but the first are only asked whether they beat `alpha`,
    /// late ones at a reduced depth (`reductions`), and are searched again in full when they do.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        ctx: &NodeContext,
        candidate: &Candidate,
        alpha: i32,
        best_value: i32,
    ) -> i32 {
        let &NodeContext { node, ply, beta, node_type, .. } = ctx;
        let played = candidate.played;
        debug_assert!(played != ctx.excluded, "a singular search leaves its move out");
        let child = self.play(node, ply, played);
        let doubled = i32::from(candidate.extension > 1);
        self.stack.at(ply).double_extensions += doubled;
        self.stack.at(ply).move_count = candidate.move_count;
        let mut depth = ctx.depth - 1 + candidate.extension;

        let mut value = INFINITE;
        let reduction = self.reduction(ctx, candidate, &child, alpha).min(depth - 1);
        let mut searched = -1;
        if reduction > 0 {
            (searched, self.stack.at(ply).reduction) = (depth - reduction, reduction);
            value = -self.search(&child, ply + 1, searched, -alpha - 1, -alpha, NodeType::Cut);
            self.stack.at(ply).reduction = 0;
            if self.uses(Idea::Reductions) && ply > 0 && value > alpha {
                depth += i32::from(value > best_value + deeper_margin())
                    - i32::from(value < best_value + shallower_margin());
            }
        }
        if value > alpha
            && (node_type != NodeType::Pv || candidate.move_count > 1)
            && (reduction <= 0 || depth > searched)
        {
            value = -self.search(&child, ply + 1, depth, -alpha - 1, -alpha, node_type.opposite());
        }
        if node_type == NodeType::Pv && value > alpha {
            value = -self.search(&child, ply + 1, depth, -beta, -alpha, NodeType::Pv);
        }
        self.stack.at(ply).double_extensions -= doubled;
        self.path.undo();
        value
    }
}
