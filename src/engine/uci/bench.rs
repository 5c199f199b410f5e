//! A fixed piece of work. Its node count identifies the search and the net, and its rate the machine.

use std::time::Duration;

use anyhow::{Context, Result};

use super::output::say;
use crate::chess::parse_fen;
use crate::engine::search::{Engine, Limits, Signals};

/// From opening to ending, each from a different game of the public-domain GNU Chess collection.
const POSITIONS: &str = include_str!("bench.fen");
const DEFAULT_DEPTH: u32 = 13;

/// Searches each position afresh, and ends with the line that OpenBench reads.
pub(super) fn run(engine: &mut Engine, depth: &str) -> Result<()> {
    let depth = match depth {
        "" => DEFAULT_DEPTH,
        _ => depth
            .parse()
            .ok()
            .filter(|&depth| depth > 0)
            .with_context(|| format!("bench: `{depth}` is not a depth"))?,
    };
    let (nodes, time) = search(engine, depth)?;
    say(format_args!("{nodes} nodes {:.0} nps", nodes as f64 / time.as_secs_f64()));
    Ok(())
}

fn search(engine: &mut Engine, depth: u32) -> Result<(u64, Duration)> {
    let limits = Limits { depth: Some(depth), ..Limits::default() };
    let (mut nodes, mut time) = (0, Duration::ZERO);
    for fen in POSITIONS.lines() {
        engine.new_game(0);
        let info = engine.search(&parse_fen(fen)?, &[], &limits, &Signals::default(), &mut |_| {});
        nodes += info.nodes;
        time += info.time;
    }
    engine.new_game(0);
    Ok((nodes, time))
}

#[test]
fn bench_counts_the_nodes_of_this_search_and_net() {
    let mut engine = super::settings::Setup::default().engine().unwrap();
    // A commit that changes this number ends with `Bench: N`.
    assert_eq!(search(&mut engine, DEFAULT_DEPTH).unwrap().0, 1_669_194);
}
