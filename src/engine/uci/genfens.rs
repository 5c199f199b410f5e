//! Random openings, as OpenBench's data generation asks for them.

use std::path::Path;

use anyhow::{Context, Result, bail};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, Position};

use super::output::notice;
use crate::chess::{Game, fen};
use crate::data::read_openings;
use crate::engine::search::{Engine, Limits, Signals};

/// Random plies after the usual start, and after a book's line. One more is as likely.
const PLIES: [u32; 2] = [8, 4];
/// An opening is kept if a search of this many nodes scores it within this many centipawns.
const NODES: u64 = 2_000;
const LEAD: i32 = 300;
/// Tries for one opening, after which a book is taken to hold only decided positions.
const TRIES: usize = 1_000;

/// Obeys `N seed S book FILE`. Whatever follows is meant for other engines.
pub(super) fn run(engine: &mut Engine, text: &str) -> Result<()> {
    let [count, "seed", seed, "book", book, ..] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        bail!("expected `N seed S book None`, or a file in place of None");
    };
    let number = |word: &str| word.parse::<u64>().with_context(|| format!("`{word}` is not a whole number"));
    let (count, mut rng) = (number(count)?, Xoshiro256PlusPlus::seed_from_u64(number(seed)?));
    let (lines, plies) = match book {
        "None" => (vec![Game::default()], PLIES[0]),
        _ => (read_openings(Path::new(book))?, PLIES[1]),
    };
    let limits = Limits { nodes: Some(NODES), ..Limits::default() };
    engine.new_game(0);
    for _ in 0..count {
        let mut tried =
            (0..TRIES).filter_map(|_| wander(lines.choose(&mut rng)?.position(), plies, &mut rng));
        let is_level = |position: &Chess| {
            engine.search(position, &[], &limits, &Signals::default(), &mut |_| {}).score.0.abs() <= LEAD
        };
        let position =
            tried.find(is_level).with_context(|| format!("no line of {book} leads to a level position"))?;
        notice(format_args!("genfens {}", fen(&position)));
    }
    Ok(())
}

/// The position after some random moves, unless the game is over by then.
fn wander(mut position: Chess, plies: u32, rng: &mut impl Rng) -> Option<Chess> {
    for _ in 0..rng.random_range(plies..=plies + 1) {
        position.play_unchecked(*position.legal_moves().choose(rng)?);
    }
    (!position.is_game_over()).then_some(position)
}
