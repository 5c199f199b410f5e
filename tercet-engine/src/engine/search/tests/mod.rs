//! The searches, through [`Engine`].

mod best_moves;
mod endgames;
mod limits;
mod regressions;

use super::*;
use crate::chess::parse_fen;
use crate::engine::eval::AnyEvaluator;

const MIDDLEGAME: &str = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/2PP4/2N1PN2/PP2BPPP/R1BQ1RK1 w - - 0 8";

fn options(algorithm: Algorithm) -> Options {
    Options { algorithm, hash_mb: 1, ..Options::default() }
}

fn engine(algorithm: Algorithm) -> Engine {
    Engine::new(AnyEvaluator::Heuristic, options(algorithm)).unwrap()
}

fn depth(plies: u32) -> Limits {
    Limits { depth: Some(plies), ..Limits::default() }
}

fn nodes(count: u64) -> Limits {
    Limits { nodes: Some(count), ..Limits::default() }
}

/// Searches `fen`, and checks that every line reported is legal.
fn search_with(engine: &mut Engine, fen: &str, limits: &Limits, signals: &Signals) -> (Info, Vec<Info>) {
    use shakmaty::Position;
    let start = parse_fen(fen).unwrap();
    let mut reports = Vec::new();
    let best = engine.search(&start, &[], limits, signals, &mut |info| reports.push(info.clone()));
    for info in reports.iter().chain([&best]) {
        assert_eq!(info.pv.is_empty(), start.legal_moves().is_empty());
        info.pv
            .iter()
            .try_fold(start.clone(), |position, &played| position.play(played).ok())
            .expect("a legal line");
    }
    (best, reports)
}

fn search(engine: &mut Engine, fen: &str, limits: &Limits) -> Info {
    search_with(engine, fen, limits, &Signals::default()).0
}
