//! Positions in which pruning, or the bare-king term, once misled the search.

use shakmaty::Position;

use super::*;
use crate::chess::parse_move;
use crate::net::Network;

fn shipped() -> Engine {
    Engine::new(AnyEvaluator::learned(Network::embedded().unwrap()), Options::default()).unwrap()
}

#[track_caller]
fn assert_plays(best: &Info, fen: &str, moves: &str) {
    let mut good = moves.split(' ').map(|text| parse_move(&parse_fen(fen).unwrap(), text).unwrap());
    assert!(good.any(|good| good == best.pv[0]), "{fen}: {best:?}");
}

#[test]
fn mates_by_zugzwang_are_found() {
    for (fen, moves) in [
        ("8/2p5/2P5/8/1N6/7n/7p/5K1k w", "Nd3"),
        ("5K1k/7p/7n/5N2/8/8/8/8 w", "Nd6"),
        ("8/8/8/7n/5N2/8/5K1p/7k w", "Ne2"),
        ("8/8/8/5n2/1p6/1P2N3/5K1p/7k w", "Nf1"),
        ("8/8/p7/P4n2/8/5p2/3N1K1p/7k w", "Ne4 Nf1"),
        ("7k/7P/6K1/B7/p3n3/P7/8/8 w", "Bd8"),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w", "Ra6"),
    ] {
        let best = search(&mut shipped(), fen, &nodes(8_000));
        assert_plays(&best, fen, moves);
        assert_eq!(best.score.moves_to_mate(), Some(2), "{fen}");
    }
}

#[test]
fn a_piece_that_the_bare_king_takes_is_no_win() {
    for (fen, limits) in [
        ("7k/8/6KP/8/8/8/4B3/8 w", nodes(20_000)),
        ("8/Pk6/8/1N6/8/8/8/4K3 w", nodes(20_000)),
        ("1k6/8/PpK5/8/3B4/8/8/8 w", nodes(20_000)),
        ("1r6/2KR4/4k3/8/8/8/8/8 w", depth(2)),
    ] {
        let (_, reports) = search_with(&mut shipped(), fen, &limits, &Signals::default());
        assert!(reports.len() > 1, "{fen}");
        assert!(reports.iter().skip(1).all(|info| info.score.0.abs() < 1_000), "{fen}: {reports:?}");
    }
}

#[test]
fn wins_are_not_thrown_away_for_false_ones() {
    for (fen, moves) in [
        ("3K4/1P1R4/4k3/8/8/8/8/7r w", "Re7+ Rd6+ Kc7 Kc8 Rd2 Rd3 Rd4 Rg7"),
        ("2R5/8/8/8/3K4/k7/1p6/8 w", "Kc3"),
        ("8/8/5K2/3P3p/8/8/5k2/8 w", "Kg5 Kf5"),
    ] {
        assert_plays(&search(&mut shipped(), fen, &nodes(20_000)), fen, moves);
    }
}

#[test]
fn a_mating_line_ends_in_mate() {
    let mut mates = 0;
    for fen in [
        "8/8/8/3k4/8/8/8/QR2K3 w",
        "8/8/8/8/8/2K5/7R/1k6 b",
        "r5rk/5p1p/5R2/4B3/8/8/7P/7K w",
        "7k/8/5K2/8/8/8/6P1/8 w",
    ] {
        let (_, reports) = search_with(&mut shipped(), fen, &nodes(60_000), &Signals::default());
        for info in reports.iter().filter(|info| info.score.moves_to_mate().is_some() && !info.is_lower_bound)
        {
            let end =
                crate::chess::Game { start: parse_fen(fen).unwrap(), moves: info.pv.clone() }.position();
            assert!(
                end.is_checkmate() && info.pv.len() as i32 == 32_000 - info.score.0.abs(),
                "{fen}: {info:?}"
            );
            mates += 1;
        }
    }
    assert!(mates > 20);
}

#[test]
fn with_material_the_seed_chooses_among_equal_moves() {
    let first = |seed| {
        let mut engine =
            Engine::new(AnyEvaluator::Material, Options { seed, ..options(Algorithm::Full) }).unwrap();
        search(&mut engine, "startpos", &nodes(1_000)).pv[0]
    };
    assert!((0..40).map(first).collect::<std::collections::HashSet<_>>().len() > 10);
    assert_eq!(first(3), first(3));
}
