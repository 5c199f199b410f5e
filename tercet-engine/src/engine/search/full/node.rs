//! One node of the principal-variation search, step by step.

use std::sync::atomic::Ordering::Relaxed;

use shakmaty::Position;

use super::endgame::{EVALUATOR_LIMIT, is_known_win};
use super::tt::{Bound, TtEntry};
use super::worker::{NO_EVAL, Worker};
use crate::chess::board::{Node, PackedMove};
use crate::engine::eval::Evaluator;
use crate::engine::search::depth::{MAX_DEPTH, MAX_PLY};
use crate::engine::search::ideas::Idea;
use crate::engine::search::tuning::*;
use crate::engine::search::value::{DRAW, mated_at};

/// What the parent expects of a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeType {
    /// On the principal variation (PV): its exact value is wanted.
    Pv,
    /// One move will reach beta.
    Cut,
    /// No move will pass alpha.
    All,
}

impl NodeType {
    /// The type of a child that is searched with a null window.
    pub(super) fn opposite(self) -> Self {
        if self == Self::Cut { Self::All } else { Self::Cut }
    }
}

/// One visit to a node: the question asked, and what the steps so far have learned.
#[derive(Clone, Copy)]
pub(super) struct NodeContext<'a> {
    pub(super) node: &'a Node,
    pub(super) ply: usize,
    pub(super) depth: i32,
    pub(super) alpha: i32,
    pub(super) beta: i32,
    pub(super) node_type: NodeType,
    pub(super) entry: Option<TtEntry>,
    /// Whether the node is, or once was, on the PV.
    pub(super) was_pv: bool,
    pub(super) raw_eval: i32,
    /// The adjusted evaluation, or [`NO_EVAL`] in check.
    pub(super) eval: i32,
    /// The size of the correction in `eval`: how little the evaluator is to be trusted here.
    pub(super) correction_size: i32,
    /// Whether `eval` is better than on this side's last turn.
    pub(super) improving: bool,
    /// The move that a singular search leaves out, or `NONE`.
    pub(super) excluded: PackedMove,
}

impl NodeContext<'_> {
    /// The move in the table's entry, in its short form, or 0 for none.
    #[inline(always)]
    pub(super) fn tt_move(&self) -> u16 {
        self.entry.map_or(0, |entry| entry.best)
    }
}

/// A move about to be searched.
pub(super) struct Candidate {
    pub(super) played: PackedMove,
    /// Its place in the order, from 1.
    pub(super) move_count: i32,
    pub(super) history: i32,
    /// The base reduction for that place, in 1024ths of a ply.
    pub(super) reduction: i32,
    /// Plies added to its depth, or taken away.
    pub(super) extension: i32,
    pub(super) tt_move_is_noisy: bool,
}

impl<E: Evaluator> Worker<'_, E> {
    /// The value of `node`, which is not the root. It is exact between `alpha` and `beta` and a
    /// bound outside them, and means nothing once the budget is spent.
    #[inline(always)]
    pub(super) fn search(
        &mut self,
        node: &Node,
        ply: usize,
        depth: i32,
        alpha: i32,
        beta: i32,
        node_type: NodeType,
    ) -> i32 {
        debug_assert!(alpha < beta, "the window is open");
        debug_assert!(node_type == NodeType::Pv || beta == alpha + 1, "off the PV the window is a null one");

        // 1. At the horizon, play out the captures (`quiescence`).
        if depth <= 0 || ply >= MAX_PLY - 1 {
            return self.quiescence(node, ply, alpha, beta);
        }
        self.bits.run(
            #[inline(always)]
            move || self.search_node(node, ply, depth, alpha, beta, node_type),
        )
    }

    #[inline(always)]
    fn search_node(
        &mut self,
        node: &Node,
        ply: usize,
        depth: i32,
        alpha: i32,
        beta: i32,
        node_type: NodeType,
    ) -> i32 {
        // 2. The game may be over, or a shorter mate already known (mate distance pruning).
        self.pvs[ply].clear();
        if self.budget.is_spent() || self.path.is_drawn(node) {
            return DRAW;
        }
        // The PV is followed to the end, so that it shows the whole mate.
        if node_type != NodeType::Pv && (mated_at(ply) >= beta || -mated_at(ply + 1) <= alpha) {
            return mated_at(ply).max(alpha).min(-mated_at(ply + 1));
        }

        // 3. An earlier search may have the answer (`tt`), except near the fifty-move draw,
        // which the key knows nothing of. So may the endgame tables.
        let entry = self.tt.probe(node.key, ply);
        if let Some(entry) = entry
            && node_type != NodeType::Pv
            && entry.depth >= depth
            && entry.cuts_off(beta)
            && node.position.halfmoves() < 90
        {
            return entry.value;
        }
        if let Some(value) = self.tablebases.and_then(|tables| tables.value(&node.position, ply)) {
            self.budget.counters.tb_hits.fetch_add(1, Relaxed);
            let depth = MAX_DEPTH as i32;
            let was_pv = node_type == NodeType::Pv;
            self.tt.store(
                node.key,
                ply,
                TtEntry { best: 0, value, raw_eval: NO_EVAL, depth, bound: Bound::Exact, was_pv },
            );
            return value;
        }

        // 4. Evaluate, and review the last move by that (`history_update`).
        let mut ctx = self.enter_node(node, ply, depth, (alpha, beta), node_type, entry);
        ctx.depth += self.review_last_move(&ctx);

        // 5. Far outside the window, no move needs a search (`pruning`).
        if node_type != NodeType::Pv
            && !node.in_check()
            && let Some(value) = self.prune_node(&ctx)
        {
            return value;
        }

        // 6. Internal iterative reduction: a node without a TT move would be searched in a poor order.
        if self.uses(Idea::Reductions)
            && ctx.tt_move() == 0
            && node_type != NodeType::All
            && ctx.depth >= iir_depth()
        {
            ctx.depth -= 1;
        }

        // 7. Search the moves (`move_loop`), and remember the result (`history_update`).
        let (value, best) = self.search_moves(&ctx);
        if let Some(best) = best {
            self.store_result(&ctx, value, best);
        }
        value
    }

    /// Evaluates a node and sets up its frame.
    #[inline(always)]
    pub(super) fn enter_node<'n>(
        &mut self,
        node: &'n Node,
        ply: usize,
        depth: i32,
        (alpha, beta): (i32, i32),
        node_type: NodeType,
        entry: Option<TtEntry>,
    ) -> NodeContext<'n> {
        let was_pv = node_type == NodeType::Pv || entry.is_some_and(|entry| entry.was_pv);
        let (raw_eval, eval, correction_size) = self.evals(node, ply, entry);
        if entry.is_none() && !node.in_check() {
            let blank = TtEntry { best: 0, value: DRAW, raw_eval, depth: 0, bound: Bound::None, was_pv };
            self.tt.store(node.key, ply, blank);
        }
        let earlier = [2, 4].map(|plies| self.stack.before(ply, plies).eval);
        let improving =
            !node.in_check() && eval > if earlier[0] == NO_EVAL { earlier[1] } else { earlier[0] };

        let double_extensions = self.stack.before(ply, 1).double_extensions;
        let frame = self.stack.at(ply);
        (frame.eval, frame.double_extensions) = (eval, double_extensions);
        self.stack.at(ply + 1).killer = PackedMove::NONE;
        self.stack.at(ply + 2).cutoffs = 0;
        let excluded = PackedMove::NONE;
        NodeContext {
            node,
            ply,
            depth,
            alpha,
            beta,
            node_type,
            entry,
            was_pv,
            raw_eval,
            eval,
            correction_size,
            improving,
            excluded,
        }
    }

    /// The raw evaluation, the adjusted one, and the size of the correction in that.
    #[inline(always)]
    pub(super) fn evals(&mut self, node: &Node, ply: usize, entry: Option<TtEntry>) -> (i32, i32, i32) {
        if node.in_check() {
            return (NO_EVAL, NO_EVAL, 0);
        }
        let stored = entry.map(|entry| entry.raw_eval).filter(|&raw| raw != NO_EVAL);
        let raw = stored.unwrap_or_else(|| self.raw_eval(node));
        let (faded, correction) = self.adjust(node, ply, raw);
        (
            raw,
            if is_known_win(raw) {
                raw
            } else {
                (faded + correction).clamp(-EVALUATOR_LIMIT, EVALUATOR_LIMIT)
            },
            correction.abs(),
        )
    }
}
