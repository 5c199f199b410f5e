//! Perft through the search's own move picker, hashes and accumulators.

use shakmaty::Position;

use super::history::{History, HistoryContext};
use super::move_picker::{MovePicker, Threats};
use super::tt::TranspositionTable;
use crate::chess::board::{Node, PackedMove};
use crate::chess::parse_fen;
use crate::engine::eval::{AnyEvaluator, Evaluator};
use crate::engine::search::Without;
use crate::net::Network;

struct Perft {
    history: History,
    tt: TranspositionTable,
    /// Follows the whole walk.
    evaluator: AnyEvaluator,
    /// Has seen no position.
    fresh: AnyEvaluator,
    /// By depth, the last two moves seen: as TT move and killer they are only sometimes legal.
    hints: [[PackedMove; 2]; 8],
}

impl Perft {
    fn new(fresh: AnyEvaluator) -> Self {
        let tt = TranspositionTable::new(1).unwrap();
        Self { history: History::new(), tt, evaluator: fresh.clone(), fresh, hints: Default::default() }
    }

    fn count(&mut self, node: &Node, depth: usize) -> u64 {
        assert_eq!(node.key, Node::new(node.position.clone()).key);
        assert_eq!(self.evaluator.evaluate(&node.position), self.fresh.clone().evaluate(&node.position));
        let history_ctx = HistoryContext { side: node.position.turn(), ..HistoryContext::BLANK };
        let [tt_move, killer] = self.hints[depth];
        let mut picker =
            MovePicker::new(node, &history_ctx, &Threats::NONE, Without::default(), tt_move.short(), killer);
        let mut leaves = 0;
        while let Some(played) = picker.next(&self.history, &self.tt) {
            self.hints[depth][usize::from(!played.is_noisy() && leaves % 2 == 0)] = played;
            leaves += if depth == 1 { 1 } else { self.count(&node.after(played), depth - 1) };
        }
        leaves
    }
}

#[test]
fn perft_matches_the_known_counts() {
    let mut perft = Perft::new(AnyEvaluator::learned(Network::embedded().unwrap()));
    for (fen, depth, leaves) in [
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 4, 197_281),
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 4, 4_085_603),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 5, 674_624),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2_103_487),
        // Chess960, with Shredder's and X-FEN's rights.
        ("bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 4, 326_672),
        ("2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w KQkq - 1 9", 4, 667_366),
    ] {
        assert_eq!(perft.count(&Node::new(parse_fen(fen).unwrap()), depth), leaves, "{fen}");
    }
}

#[test]
fn perft_matches_shakmatys_where_castling_moves_only_the_rook_or_only_the_king() {
    let mut perft = Perft::new(AnyEvaluator::Heuristic);
    for fen in [
        "1r4kr/8/8/8/8/8/8/1R4KR w HBhb - 0 1",
        "r1k4r/8/8/8/8/8/8/R1K4R w HAha - 0 1",
        "3rkr2/8/8/8/8/8/8/3RKR2 w FDfd - 0 1",
    ] {
        let position = parse_fen(fen).unwrap();
        assert_eq!(position.castles().castling_rights().count(), 4);
        assert_eq!(perft.count(&Node::new(position.clone()), 4), shakmaty::perft(&position, 4), "{fen}");
    }
}
