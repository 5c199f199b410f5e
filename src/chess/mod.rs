//! Chess itself: the board that searches use, and positions, moves and games as text.

pub(crate) mod board;
mod castling;
mod epd;
mod fen;
mod game;
pub(crate) mod notation;
mod pgn;
pub(crate) mod text;
pub(crate) mod tokens;

pub(crate) use castling::{chess960_start, is_chess960};
pub(crate) use epd::{EpdRecord, parse_epd_line};
pub(crate) use fen::{fen, parse_fen, parse_fen_as, split_fen};
pub(crate) use game::Game;
pub(crate) use notation::{parse_move, read_move};
pub(crate) use pgn::{today, write_pgn, write_pgn_with_commands};

/// Property tests that try the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
