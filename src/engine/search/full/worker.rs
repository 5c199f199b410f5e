//! One thread's state, and the small things that every part of the search does with it.

use arrayvec::ArrayVec;
use shakmaty::Position;

use super::correction::Correction;
use super::endgame::{EVALUATOR_LIMIT, bare_king_value, is_certain};
use super::history::{Context, History, NO_SLOT, slot};
use super::table::Table;
use super::threats::Threats;
use crate::chess::board::{BitInstructions, Node, PackedMove, Part};
use crate::engine::eval::Evaluator;
use crate::engine::search::Without;
use crate::engine::search::budget::Budget;
use crate::engine::search::ideas::Idea;
use crate::engine::search::line::Line;
use crate::engine::search::syzygy::Probe;
use crate::engine::search::tuning::*;
use crate::engine::search::value::{INFINITE, MAX_PLY};

/// Stands for the evaluation of a position in check, which has none.
pub(super) const NO_EVAL: i32 = -INFINITE;

/// Pieces but for pawns.
const FULL_BOARD_PIECES: i32 = 16;

/// What a node leaves for the nodes near it in the line.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) eval: i32,
    pub(super) context: Context,
    /// The move being searched, or `NONE` for a null move.
    pub(super) played: PackedMove,
    /// That move's history slot.
    pub(super) slot: usize,
    /// The plies by which that move is reduced.
    pub(super) reduction: i32,
    /// The quiet move that last caused a cutoff at this ply.
    pub(super) killer: PackedMove,
    /// Cutoffs at this ply since the node two plies up began.
    pub(super) cutoffs: i32,
    pub(super) double_extensions: i32,
}

impl Frame {
    const BLANK: Self = Self {
        eval: NO_EVAL,
        context: Context::BLANK,
        played: PackedMove::NONE,
        slot: NO_SLOT,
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
pub(super) struct Frames([Frame; 2 * MAX_PLY]);

impl Frames {
    #[inline(always)]
    pub(super) fn at(&mut self, ply: usize) -> &mut Frame {
        &mut self.0[ply % (2 * MAX_PLY)]
    }

    #[inline(always)]
    pub(super) fn before(&self, ply: usize, plies: usize) -> &Frame {
        &self.0[ply.wrapping_sub(plies) % (2 * MAX_PLY)]
    }
}

/// What a thread keeps from one search to the next.
pub(super) struct Memory<E> {
    evaluator: E,
    history: History,
    correction: Correction,
    pub(super) bits: BitInstructions,
    pvs: Vec<ArrayVec<PackedMove, MAX_PLY>>,
}

impl<E: Evaluator> Memory<E> {
    pub(super) fn new(evaluator: E) -> Self {
        let mut memory = Self {
            evaluator,
            history: History::new(),
            correction: Correction::new(),
            bits: BitInstructions::detect(),
            pvs: vec![ArrayVec::new(); MAX_PLY + 1],
        };
        // Writing the tables brings their pages into memory before a clock runs.
        memory.clear();
        memory
    }

    pub(super) fn clear(&mut self) {
        self.history.clear();
        self.correction.clear();
    }
}

/// One thread during one search.
pub(super) struct Worker<'a, E> {
    evaluator: &'a mut E,
    pub(super) line: Line,
    pub(super) history: &'a mut History,
    pub(super) correction: &'a mut Correction,
    /// The best line found from each ply.
    pub(super) pvs: &'a mut [ArrayVec<PackedMove, MAX_PLY>],
    pub(super) table: &'a Table,
    pub(super) tablebases: Option<Probe<'a>>,
    pub(super) without: Without,
    pub(super) bits: BitInstructions,
    pub(super) budget: Budget<'a>,
    pub(super) frames: Frames,
    /// The depth of the current iteration.
    pub(super) root_depth: i32,
    pub(super) seldepth: usize,
    /// No null move is tried before this ply, while one is being verified.
    pub(super) first_null_ply: usize,
}

impl<'a, E: Evaluator> Worker<'a, E> {
    pub(super) fn new(
        memory: &'a mut Memory<E>,
        table: &'a Table,
        tablebases: Option<Probe<'a>>,
        without: Without,
        budget: Budget<'a>,
    ) -> Self {
        let Memory { evaluator, history, correction, bits, pvs } = memory;
        history.extended = without.keeps(Idea::Histories);
        let frames = Frames([Frame::BLANK; 2 * MAX_PLY]);
        Self {
            evaluator,
            line: Line::default(),
            history,
            correction,
            pvs,
            table,
            tablebases,
            without,
            bits: *bits,
            budget,
            frames,
            root_depth: 0,
            seldepth: 0,
            first_null_ply: 0,
        }
    }

    #[inline(always)]
    pub(super) fn uses(&self, idea: Idea) -> bool {
        self.without.keeps(idea)
    }

    /// Plays a move. [`Line::undo`] takes it back.
    #[inline(always)]
    pub(super) fn play(&mut self, node: &Node, ply: usize, played: PackedMove) -> Node {
        self.budget.count();
        let frame = self.frames.at(ply);
        (frame.played, frame.slot) = (played, slot(node.position.turn(), played));
        let child = self.line.play(node, played);
        self.correction.prefetch(&child, self.last_slots(ply + 1));
        child
    }

    #[inline(always)]
    pub(super) fn threats(&self, node: &Node) -> Threats {
        if self.uses(Idea::Histories) { Threats::new(&node.position) } else { Threats::NONE }
    }

    #[inline(always)]
    pub(super) fn context(&self, node: &Node, ply: usize, threats: &Threats) -> Context {
        let slot = |plies| self.frames.before(ply, plies).slot;
        Context {
            side: node.position.turn(),
            earlier: [slot(1), slot(2), slot(4)],
            pawn_key: node.part_key(Part::Pawns),
            attacked: threats.attacked,
        }
    }

    /// The history slots of the last two moves.
    #[inline(always)]
    pub(super) fn last_slots(&self, ply: usize) -> [usize; 2] {
        [self.frames.before(ply, 1).slot, self.frames.before(ply, 2).slot]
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
        if is_certain(raw) {
            return (raw, 0);
        }
        let (board, clock) = (node.position.board(), node.position.halfmoves().min(100) as i32);
        let gone = (FULL_BOARD_PIECES - (board.occupied() & !board.pawns()).count() as i32).max(0);
        let shrunk = raw - raw * gone * ending_fade() / (100 * FULL_BOARD_PIECES);
        (
            shrunk * (fifty_move_fade() - clock) / fifty_move_fade(),
            self.correction.get(node, self.last_slots(ply)),
        )
    }

    /// The best line from `ply` is now `played`, then the best line after it.
    pub(super) fn extend_pv(&mut self, ply: usize, played: PackedMove) {
        let (here, deeper) = self.pvs[ply..].split_at_mut(1);
        here[0].clear();
        here[0].push(played);
        here[0].extend(deeper[0].iter().copied());
    }
}
