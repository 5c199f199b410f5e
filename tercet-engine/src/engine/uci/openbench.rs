//! The commands that OpenBench runs: `bench` and `genfens`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, Position};

use super::book::sample_openings;
use super::output::{info_string, send};
use crate::chess::{fen, parse_fen};
use crate::engine::search::{Engine, Limits, Signals};

/// From opening to ending, each from a different game of the public-domain GNU Chess collection.
const BENCH_POSITIONS: &str = include_str!("bench.fen");
const BENCH_DEPTH: u32 = 13;

/// A fixed piece of work: its node count identifies the search and the net, and its rate the machine.
/// It searches each position afresh, and ends with the line that OpenBench reads.
pub(super) fn bench(engine: &mut Engine, depth: &str) -> Result<()> {
    let depth = match depth {
        "" => BENCH_DEPTH,
        _ => depth
            .parse()
            .ok()
            .filter(|&depth| depth > 0)
            .with_context(|| format!("bench: `{depth}` is not a depth"))?,
    };
    let (nodes, time) = search_bench_positions(engine, depth)?;
    send(format_args!("{nodes} nodes {:.0} nps", nodes as f64 / time.as_secs_f64()));
    Ok(())
}

fn search_bench_positions(engine: &mut Engine, depth: u32) -> Result<(u64, Duration)> {
    let limits = Limits { depth: Some(depth), ..Limits::default() };
    let mut nodes = 0;
    let mut time = Duration::ZERO;
    for fen in BENCH_POSITIONS.lines() {
        engine.new_game(0);
        let info = engine.search(&parse_fen(fen)?, &[], &limits, &Signals::default(), &mut |_| {});
        nodes += info.nodes;
        time += info.time;
    }
    engine.new_game(0);
    Ok((nodes, time))
}

/// Random plies after the usual start, and after a book's line. One more is as likely.
const RANDOM_PLIES: [u32; 2] = [8, 4];
/// An opening is kept if a search of this many nodes scores it within this many centipawns.
const OPENING_NODES: u64 = 2_000;
const MAX_OPENING_SCORE: i32 = 300;
/// Tries for one opening, after which a book is taken to hold only decided positions.
const MAX_TRIES: usize = 1_000;
/// How many of a book's lines are held at most.
const MOST_LINES: u64 = 100_000;

/// Prints random openings for data generation, given `N seed S book FILE`. Whatever follows is meant for
/// other engines.
pub(super) fn genfens(engine: &mut Engine, text: &str) -> Result<()> {
    let [count, "seed", seed, "book", book, ..] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        bail!("expected `N seed S book None`, or a file in place of None");
    };
    let number = |word: &str| word.parse::<u64>().with_context(|| format!("`{word}` is not a whole number"));
    let count = number(count)?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(number(seed)?);
    let (lines, plies) = match book {
        "None" => (vec![Chess::default()], RANDOM_PLIES[0]),
        _ => {
            let wanted = count.saturating_add(MAX_TRIES as u64).min(MOST_LINES) as usize;
            (sample_openings(Path::new(book), wanted, &mut rng)?, RANDOM_PLIES[1])
        }
    };
    let limits = Limits { nodes: Some(OPENING_NODES), ..Limits::default() };
    engine.new_game(0);
    for _ in 0..count {
        let mut tried =
            (0..MAX_TRIES).filter_map(|_| random_walk(lines.choose(&mut rng)?.clone(), plies, &mut rng));
        let is_level = |position: &Chess| {
            engine.search(position, &[], &limits, &Signals::default(), &mut |_| {}).score.0.abs()
                <= MAX_OPENING_SCORE
        };
        let position =
            tried.find(is_level).with_context(|| format!("no line of {book} leads to a level position"))?;
        info_string(format_args!("genfens {}", fen(&position)));
    }
    Ok(())
}

/// The position after some random moves, unless the game is over by then.
fn random_walk(mut position: Chess, plies: u32, rng: &mut impl Rng) -> Option<Chess> {
    for _ in 0..rng.random_range(plies..=plies + 1) {
        position.play_unchecked(*position.legal_moves().choose(rng)?);
    }
    (!position.is_game_over()).then_some(position)
}

#[test]
fn bench_counts_the_nodes_of_this_search_and_net() {
    let mut engine = super::options::UciOptions::default().engine().unwrap();
    // A commit that changes this number ends with `Bench: N`.
    assert_eq!(search_bench_positions(&mut engine, BENCH_DEPTH).unwrap().0, 795_945);
}
