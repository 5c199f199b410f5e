//! What the algorithms choose.

use std::collections::HashSet;

use shakmaty::{Move, Position};

use super::*;
use crate::chess::parse_move;
use crate::engine::eval::{Material, Score};
use crate::net::Policy;

fn on_material(algorithm: Algorithm, seed: u64) -> Engine {
    Engine::new(AnyEvaluator::Material, Options { seed, ..options(algorithm) }).unwrap()
}

fn moves(fen: &str, written: &str) -> Vec<Move> {
    let mut position = parse_fen(fen).unwrap();
    let play = |word| {
        let played = parse_move(&position, word).unwrap();
        position.play_unchecked(played);
        played
    };
    written.split(' ').map(play).collect()
}

#[test]
fn alpha_beta_plays_the_game_of_minimax_in_far_fewer_nodes() {
    let start = parse_fen(MIDDLEGAME).unwrap();
    let mut game = Vec::new();
    let mut work = [0, 0];
    for _ in 0..12 {
        let [slow, fast] = [Algorithm::Minimax, Algorithm::AlphaBeta].map(|algorithm| {
            on_material(algorithm, 3).search(&start, &game, &depth(3), &Signals::default(), &mut |_| {})
        });
        assert_eq!((slow.pv.first().copied(), slow.score), (fast.pv.first().copied(), fast.score));
        work = [work[0] + slow.nodes, work[1] + fast.nodes];
        game.push(slow.pv[0]);
    }
    assert!(work[0] > 8 * work[1], "{work:?}");
}

#[test]
fn minimax_visits_every_position_and_draws_among_equal_moves() {
    let first = |seed| search(&mut on_material(Algorithm::Minimax, seed), "startpos", &depth(2));
    assert_eq!(first(0).nodes, 20 + 400);
    assert_eq!((0..200).map(|seed| first(seed).pv).collect::<HashSet<_>>().len(), 20);
}

#[test]
fn mates_are_found_with_their_length() {
    let in_two = "4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 1 16";
    for (algorithm, plies) in
        [(Algorithm::Minimax, 3), (Algorithm::AlphaBeta, 3), (Algorithm::Basic, 8), (Algorithm::Full, 12)]
    {
        let best = search(&mut engine(algorithm), in_two, &depth(plies));
        assert_eq!(
            (best.score.moves_to_mate(), best.pv[0]),
            (Some(2), moves(in_two, "Qb8+")[0]),
            "{algorithm}"
        );
    }
    let best = search(&mut engine(Algorithm::Full), in_two, &Limits { mate: Some(2), ..Limits::default() });
    assert_eq!(best.pv, moves(in_two, "Qb8+ Nxb8 Rd8#"));
    let in_one = search(&mut engine(Algorithm::Mcts), "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", &nodes(20_000));
    assert_eq!(in_one.score.moves_to_mate(), Some(1));
}

#[test]
fn a_lost_side_takes_the_third_repetition_but_not_the_second() {
    let fen = "1n4k1/8/8/8/8/8/PPP5/1KQ5 w - - 0 1";
    let game = moves(fen, "Ka1 Kh8 Kb1 Kg8 Ka1 Kh8 Kb1 Kg8");
    for algorithm in [Algorithm::Full, Algorithm::AlphaBeta] {
        let after = |plies: usize| {
            engine(algorithm).search(
                &parse_fen(fen).unwrap(),
                &game[..plies],
                &depth(4),
                &Signals::default(),
                &mut |_| {},
            )
        };
        assert!(after(3).score < Score(-500), "{algorithm}");
        assert_eq!(
            (after(7).score, after(7).pv.first().copied()),
            (Score::DRAW, Some(game[7])),
            "{algorithm}"
        );
    }
}

#[test]
fn the_hundredth_ply_draws_unless_it_mates() {
    for algorithm in [Algorithm::Full, Algorithm::AlphaBeta] {
        let score = |fen| search(&mut engine(algorithm), fen, &depth(4)).score;
        assert_eq!(score("7k/8/8/8/8/8/8/R5K1 w - - 99 90"), Score::DRAW);
        assert_eq!(score("7k/8/6K1/8/8/8/8/R7 w - - 99 90").moves_to_mate(), Some(1));
    }
}

#[test]
fn several_lines_are_distinct_and_keep_to_the_moves_asked_for() {
    let wanted = parse_fen(MIDDLEGAME).unwrap().legal_moves()[4..8].to_vec();
    for algorithm in Algorithm::ALL {
        let mut engine =
            Engine::new(AnyEvaluator::Heuristic, Options { multi_pv: 3, ..options(algorithm) }).unwrap();
        let limits = Limits { search_moves: wanted.clone(), ..depth(3) };
        let (best, reports) = search_with(&mut engine, MIDDLEGAME, &limits, &Signals::default());
        let lines = &reports[reports.len() - 3..];
        assert_eq!(lines.iter().map(|line| line.multi_pv).collect::<Vec<_>>(), [1, 2, 3]);
        let firsts: HashSet<Move> = lines.iter().map(|line| line.pv[0]).collect();
        assert!(firsts.len() == 3 && firsts.iter().all(|first| wanted.contains(first)), "{algorithm}");
        assert_eq!(best.pv, lines[0].pv);
        assert!(algorithm.uses_policy() || lines.is_sorted_by_key(|line| -line.score), "{algorithm}");
    }
}

#[test]
fn policy_and_top_one_play_the_likeliest_move() {
    let position = parse_fen(MIDDLEGAME).unwrap();
    let legal = position.legal_moves();
    let priors = Policy::embedded().unwrap().priors(&position, &legal);
    let likeliest = legal.iter().zip(priors).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
    for algorithm in [Algorithm::Policy, Algorithm::TopK] {
        let mut engine = Engine::new(AnyEvaluator::Material, Options { k: 1, ..options(algorithm) }).unwrap();
        assert_eq!(search(&mut engine, MIDDLEGAME, &depth(4)).pv[0], *likeliest);
    }
}

#[test]
fn every_group_of_ideas_changes_the_search() {
    let work = |without: Without| {
        let mut engine =
            Engine::new(AnyEvaluator::Heuristic, Options { without, ..options(Algorithm::Full) }).unwrap();
        search(&mut engine, MIDDLEGAME, &depth(9)).nodes
    };
    let groups =
        "exchanges histories aspiration futility latemoves reductions singular correction".split(' ');
    let counts: HashSet<u64> =
        groups.map(|name| name.parse().unwrap()).chain([Without::default()]).map(work).collect();
    assert_eq!(counts.len(), 9);
}

#[test]
fn the_quiet_value_plays_out_captures() {
    let value = |fen| quiet_value(&mut Material, &parse_fen(fen).unwrap());
    assert_eq!(value("4k3/7p/8/3q4/4P3/8/8/4K3 w - - 0 1"), Score(0));
    assert_eq!(value("4k3/8/2p5/3p4/8/8/3Q4/4K3 w - - 0 1"), Score(700));
    assert_eq!(value("r5k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1").moves_to_mate(), Some(1));
}
