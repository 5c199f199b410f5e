//! Every algorithm ends when it should, with a legal move.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::*;

/// Captures without end.
const QUEENS: &str = "kb6/rn6/2qQqQq1/2QqQqQ1/2qQqQ2/2QqQq2/6NR/6BK w - - 0 1";

#[test]
fn a_node_limit_is_kept_and_reproducible() {
    for algorithm in Algorithm::ALL {
        let mut engine = engine(algorithm);
        for limit in [1, 2, 30, 3_000] {
            let [first, second] = [(); 2].map(|()| {
                engine.new_game(7);
                search(&mut engine, MIDDLEGAME, &nodes(limit))
            });
            assert!(
                first.nodes == limit || (algorithm == Algorithm::Policy && first.nodes < limit),
                "{algorithm}"
            );
            assert_eq!((first.pv, first.score), (second.pv, second.score), "{algorithm}");
        }
    }
}

#[test]
fn a_node_limit_is_kept_wherever_in_the_tree_it_falls() {
    let mut engine = engine(Algorithm::Full);
    for limit in (2_000..6_000).step_by(23) {
        engine.new_game(7);
        assert_eq!(search(&mut engine, MIDDLEGAME, &nodes(limit)).nodes, limit);
    }
}

#[test]
fn a_stop_or_an_empty_clock_ends_any_search_at_once() {
    let stopped = Signals { stop: true.into(), ..Signals::default() };
    let no_time = Limits { movetime: Some(Duration::ZERO), ..Limits::default() };
    let no_clock = Limits { clock: Some(Clock::default()), ..Limits::default() };
    for algorithm in Algorithm::ALL {
        let mut engine = engine(algorithm);
        for fen in [MIDDLEGAME, QUEENS] {
            assert!(search_with(&mut engine, fen, &depth(30), &stopped).0.nodes < 100, "{algorithm}");
            assert!(search(&mut engine, fen, &no_time).nodes < 100, "{algorithm}");
            assert!(search(&mut engine, fen, &no_clock).nodes < 100, "{algorithm}");
        }
    }
}

#[test]
fn the_clock_waits_while_pondering() {
    let signals = Signals { ponder: true.into(), ..Signals::default() };
    let limits = Limits { clock: Some(Clock::default()), ..Limits::default() };
    let start = parse_fen(MIDDLEGAME).unwrap();
    let best = engine(Algorithm::Full)
        .search(&start, &[], &limits, &signals, &mut |info| signals.ponder.store(info.depth < 7, Relaxed));
    assert_eq!(best.depth, 7);
}

#[test]
fn an_ended_game_has_a_score_and_no_move() {
    for algorithm in Algorithm::ALL {
        let mated = search(&mut engine(algorithm), "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1", &depth(2));
        let stalemated = search(&mut engine(algorithm), "7k/5Q2/8/8/8/8/8/6K1 b - - 0 1", &depth(2));
        assert_eq!((mated.score.moves_to_mate(), stalemated.score.0), (Some(0), 0));
    }
}

#[test]
fn a_drawn_game_still_gets_a_move() {
    for algorithm in Algorithm::ALL {
        for fen in ["7k/8/8/8/8/8/8/6K1 w - - 0 1", "7k/8/8/8/8/8/8/R5K1 w - - 120 90"] {
            assert!(!search(&mut engine(algorithm), fen, &nodes(20_000)).pv.is_empty());
        }
    }
}

#[test]
fn several_threads_end_together() {
    let mut engine =
        Engine::new(AnyEvaluator::Heuristic, Options { threads: 3, ..options(Algorithm::Full) }).unwrap();
    assert_eq!(search(&mut engine, MIDDLEGAME, &depth(8)).depth, 8);
    assert!((30_000..34_000).contains(&search(&mut engine, MIDDLEGAME, &nodes(30_000)).nodes));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let without = "singular".parse().unwrap();
    for options in
        [Options { k: 0, ..Options::default() }, Options { without, ..options(Algorithm::Minimax) }]
    {
        assert!(Engine::new(AnyEvaluator::Material, options).is_err());
    }
    for option in [EngineOption::Threads, EngineOption::Hash, EngineOption::MultiPv] {
        assert!(option.set(&mut Options::default(), "0").is_err());
    }
}
