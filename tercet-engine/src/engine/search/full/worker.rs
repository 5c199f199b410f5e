//! One thread's state, and the small things that every part of the search does with it.

use arrayvec::ArrayVec;
use shakmaty::Position;

use super::correction::{CorrectionHistory, LastMoves};
use super::endgame::{EVALUATOR_LIMIT, bare_king_value, is_known_win};
use super::history::{History, HistoryContext, NO_PIECE_TO, piece_to};
use super::move_picker::Threats;
use super::tt::TranspositionTable;
use crate::chess::board::{BitInstructions, KeyPart, Node, PackedMove};
use crate::engine::eval::Evaluator;
use crate::engine::search::Without;
use crate::engine::search::depth::MAX_PLY;
use crate::engine::search::ideas::Idea;
use crate::engine::search::limits::Budget;
use crate::engine::search::path::SearchPath;
use crate::engine::search::syzygy::Probe;
use crate::engine::search::tuning::*;
use crate::engine::search::value::INFINITE;

/// Stands for the evaluation of a position in check, which has none.
pub(super) const NO_EVAL: i32 = -INFINITE;

/// Pieces but for pawns.
const FULL_BOARD_PIECES: i32 = 16;

/// What a node leaves for the nodes near it in the line.
#[derive(Clone, Copy)]
pub(super) struct StackFrame {
    pub(super) eval: i32,
    pub(super) history_ctx: HistoryContext,
    /// The move being searched, or `NONE` for a null move.
    pub(super) played: PackedMove,
    /// That move's piece-to index.
    pub(super) piece_to: usize,
    /// That move's place in the order, from 1.
    pub(super) move_count: i32,
    /// The plies by which that move is reduced.
    pub(super) reduction: i32,
    /// The quiet move that last caused a cutoff at this ply.
    pub(super) killer: PackedMove,
    /// Cutoffs at this ply since the node two plies up began.
    pub(super) cutoffs: i32,
    pub(super) double_extensions: i32,
}

impl StackFrame {
    const BLANK: Self = Self {
        eval: NO_EVAL,
        history_ctx: HistoryContext::BLANK,
        played: PackedMove::NONE,
        piece_to: NO_PIECE_TO,
        move_count: 0,
        reduction: 0,
        killer: PackedMove::NONE,
        cutoffs: 0,
        double_extensions: 0,
    };

    /// The move being searched, if it is a quiet one.
    #[inline(always)]
    pub(super) fn quiet_move(&self) -> Option<PackedMove> {
        Some(self.played).filter(|&played| played != PackedMove::NONE && !played.is_noisy())
    }
}

/// The frames by ply. Plies before the root wrap round to the far end, which stays blank.
pub(super) struct SearchStack([StackFrame; 2 * MAX_PLY]);

impl SearchStack {
    #[inline(always)]
    pub(super) fn at(&mut self, ply: usize) -> &mut StackFrame {
        &mut self.0[ply % (2 * MAX_PLY)]
    }

    #[inline(always)]
    pub(super) fn before(&self, ply: usize, plies: usize) -> &StackFrame {
        &self.0[ply.wrapping_sub(plies) % (2 * MAX_PLY)]
    }
}

/// What a thread keeps from one search to the next.
pub(super) struct ThreadData<E> {
    evaluator: E,
    history: History,
    correction: CorrectionHistory,
    pub(super) bits: BitInstructions,
    pvs: Vec<ArrayVec<PackedMove, MAX_PLY>>,
}

impl<E: Evaluator> ThreadData<E> {
    pub(super) fn new(evaluator: E) -> Self {
        let mut thread_data = Self {
            evaluator,
            history: History::new(),
            correction: CorrectionHistory::new(),
            bits: BitInstructions::detect(),
            pvs: vec![ArrayVec::new(); MAX_PLY + 1],
        };
        // Writing the tables brings their pages into memory before a clock runs.
        thread_data.clear();
        thread_data
    }

    pub(super) fn clear(&mut self) {
        self.history.clear();
        self.correction.clear();
    }
}

/// One thread during one search.
pub(super) struct Worker<'a, E> {
    evaluator: &'a mut E,
    pub(super) path: SearchPath,
    pub(super) history: &'a mut History,
    pub(super) correction: &'a mut CorrectionHistory,
    /// The PV found from each ply.
    pub(super) pvs: &'a mut [ArrayVec<PackedMove, MAX_PLY>],
    pub(super) tt: &'a TranspositionTable,
    pub(super) tablebases: Option<Probe<'a>>,
    pub(super) without: Without,
    pub(super) bits: BitInstructions,
    pub(super) budget: Budget<'a>,
    pub(super) stack: SearchStack,
    /// The depth of the current iteration.
    pub(super) root_depth: i32,
    /// Beta less alpha at the root.
    pub(super) root_window: i32,
    pub(super) seldepth: usize,
    /// No null move is tried before this ply, while one is being verified.
    pub(super) first_null_ply: usize,
}

impl<'a, E: Evaluator> Worker<'a, E> {
    pub(super) fn new(
        thread_data: &'a mut ThreadData<E>,
        tt: &'a TranspositionTable,
        tablebases: Option<Probe<'a>>,
        without: Without,
        budget: Budget<'a>,
    ) -> Self {
        let ThreadData { evaluator, history, correction, bits, pvs } = thread_data;
        history.extended = without.keeps(Idea::Histories);
        if history.extended {
            history.age();
        }
        let stack = SearchStack([StackFrame::BLANK; 2 * MAX_PLY]);
        Self {
            evaluator,
            path: SearchPath::default(),
            history,
            correction,
            pvs,
            tt,
            tablebases,
            without,
            bits: *bits,
            budget,
            stack,
            root_depth: 0,
            root_window: 1,
            seldepth: 0,
            first_null_ply: 0,
        }
    }

    #[inline(always)]
    pub(super) fn uses(&self, idea: Idea) -> bool {
        self.without.keeps(idea)
    }

    /// Plays a move. [`SearchPath::undo`] takes it back.
    #[inline(always)]
    pub(super) fn play(&mut self, node: &Node, ply: usize, played: PackedMove) -> Node {
        self.budget.count();
        let frame = self.stack.at(ply);
        (frame.played, frame.piece_to) = (played, piece_to(node.position.turn(), played));
        let child = self.path.play(node, played);
        self.correction.prefetch(&child, self.last_moves(ply + 1));
        child
    }

    #[inline(always)]
    pub(super) fn threats(&self, node: &Node) -> Threats {
        if self.uses(Idea::Histories) { Threats::new(&node.position) } else { Threats::NONE }
    }

    #[inline(always)]
    pub(super) fn history_ctx(&self, node: &Node, ply: usize, threats: &Threats) -> HistoryContext {
        let piece_to = |plies| self.stack.before(ply, plies).piece_to;
        HistoryContext {
            side: node.position.turn(),
            earlier: [piece_to(1), piece_to(2), piece_to(4)],
            pawn_key: node.part_key(KeyPart::Pawns),
            attacked: threats.attacked,
        }
    }

    #[inline(always)]
    pub(super) fn last_moves(&self, ply: usize) -> LastMoves {
        let last = self.stack.before(ply, 1);
        LastMoves { played: last.played, piece_to: [last.piece_to, self.stack.before(ply, 2).piece_to] }
    }

    /// The value that depends on the position alone, as the table keeps it.
    #[inline(always)]
    pub(super) fn raw_eval(&mut self, node: &Node) -> i32 {
        bare_king_value(&node.position).unwrap_or_else(|| {
            self.evaluator.evaluate(&node.position).0.clamp(-EVALUATOR_LIMIT, EVALUATOR_LIMIT)
        })
    }

    /// `raw` faded as the fifty-move draw nears, which makes the side ahead get on with it, and as
    /// the pieces go, which makes it keep them; and apart from that, what searches have found it to lack.
    #[inline(always)]
    pub(super) fn adjust(&self, node: &Node, ply: usize, raw: i32) -> (i32, i32) {
        if is_known_win(raw) {
            return (raw, 0);
        }
        let board = node.position.board();
        let clock = node.position.halfmoves().min(100) as i32;
        let gone = (FULL_BOARD_PIECES - (board.occupied() & !board.pawns()).count() as i32).max(0);
        let shrunk = raw - raw * gone * ending_fade() / (100 * FULL_BOARD_PIECES);
        (
            shrunk * (fifty_move_fade() - clock) / fifty_move_fade(),
            self.correction.get(node, self.last_moves(ply)),
        )
    }

    /// The value of a cutoff, drawn towards `beta`. The margin over beta rests on few moves, and the fewer the
    /// shallower the search was, so `value` counts `weight` times as much as beta does.
    #[inline(always)]
    pub(super) fn blended(&self, value: i32, beta: i32, weight: i32) -> i32 {
        debug_assert!(value >= beta && weight >= 1);
        let are_estimates = value.abs().max(beta.abs()) < EVALUATOR_LIMIT;
        if self.uses(Idea::Futility) && are_estimates {
            (value * weight + beta) / (weight + 1)
        } else {
            value
        }
    }

    /// The PV from `ply` is now `played`, then the PV after it.
    pub(super) fn extend_pv(&mut self, ply: usize, played: PackedMove) {
        let (here, deeper) = self.pvs[ply..].split_at_mut(1);
        here[0].clear();
        here[0].push(played);
        here[0].extend(deeper[0].iter().copied());
    }
}
