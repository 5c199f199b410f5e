//! Each fast path against a plain one, over random games.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, Move, Position, Role, Square};

use super::*;
use crate::chess::{parse_fen, parse_move};

/// Every node of some random games, as reached move by move.
fn nodes() -> Vec<Node> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let starts =
        [Chess::new(), parse_fen("r3k2r/pPp2ppp/8/1b1pP3/1B1Pp3/8/PpP2PPP/R3K2R w KQkq d6 0 1").unwrap()];
    let mut nodes = Vec::new();
    for start in starts.iter().cycle().take(40) {
        let next = |node: &Node| Some(node.after((*node.position.legal_moves().choose(&mut random)?).into()));
        nodes.extend(std::iter::successors(Some(Node::new(start.clone())), next).take(120));
    }
    nodes
}

#[test]
fn incremental_nodes_equal_fresh_ones() {
    for node in nodes() {
        assert_eq!(node, Node::new(node.position.clone()));
        if let Some(passed) = node.after_null_move().filter(|_| !node.in_check()) {
            assert_eq!(
                passed,
                Node { reversible: 0, ..Node::new(node.position.clone().swap_turn().unwrap()) }
            );
        }
    }
}

#[test]
fn the_generator_gives_exactly_the_legal_moves() {
    let mut earlier: Vec<PackedMove> = Vec::new();
    for node in nodes() {
        let generator = MoveGenerator::new(&node.position, node.checkers);
        let mut moves = Vec::new();
        generator.noisy(|played| moves.push(played));
        assert!(moves.iter().all(|played| played.is_noisy()));
        generator.quiet(|played| moves.push(played));
        let legal = node.position.legal_moves();
        assert_eq!(moves.len(), legal.len());
        assert_eq!(
            moves.iter().map(|&played| played.into()).collect::<HashSet<Move>>(),
            legal.into_iter().collect()
        );

        earlier.splice(..earlier.len().saturating_sub(100), moves.iter().copied());
        for short in earlier.iter().map(|played| played.short()) {
            let expected = moves.iter().copied().find(|played| played.short() == short);
            assert_eq!(generator.find(short), expected.unwrap_or(PackedMove::NONE));
        }
    }
}

/// What the side to move can win on `square` by really playing its cheapest capture each time.
fn played_out(position: &Chess, square: Square) -> i32 {
    let captures = position.capture_moves().into_iter().filter(|capture| capture.to() == square);
    captures.min_by_key(|capture| (capture.role(), capture.from())).map_or(0, |capture| {
        let victim = value(capture.capture().unwrap());
        (victim - played_out(&position.clone().play(capture).unwrap(), square)).max(0)
    })
}

#[test]
fn exchanges_match_playing_them_out_but_for_pins() {
    let mut same = 0;
    let mut all = 0;
    for Node { position, .. } in nodes() {
        for played in position.capture_moves().into_iter().filter(|played| played.role() != Role::King) {
            let value =
                gain(played.into()) - played_out(&position.clone().play(played).unwrap(), played.to());
            same += u32::from(
                see_ge(&position, played.into(), value) && !see_ge(&position, played.into(), value + 1),
            );
            all += 1;
        }
    }
    assert!(all > 5_000 && same * 100 > all * 96, "{same} of {all}");
}

#[test]
fn exchanges_worked_out_by_hand() {
    for (fen, played, value) in [
        ("4k3/8/2p5/3p4/8/8/3Q4/4K3 w - -", "Qxd5", -800),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100),
        ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", -400),
        ("8/8/4k3/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100),
        ("8/8/4k3/3p4/8/8/3R4/4K3 w - -", "Rxd5", -400),
        ("3rk3/8/8/3pP3/8/8/8/4K3 w - d6", "exd6", 0),
        ("r3k3/1P6/8/8/8/8/8/4K3 w - -", "b8=Q", -100),
        ("4k3/8/8/8/8/8/8/4K2R w K -", "O-O", 0),
    ] {
        let position = parse_fen(fen).unwrap();
        let played = parse_move(&position, played).unwrap();
        assert!(
            see_ge(&position, played.into(), value) && !see_ge(&position, played.into(), value + 1),
            "{fen}"
        );
    }
}
