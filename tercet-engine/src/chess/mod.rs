//! Chess itself: the board that searches use, and positions, moves and games as text.

pub mod board;
mod chess960;
mod epd;
mod fen;
mod game;
pub mod notation;
mod pgn;
pub mod text;
pub mod tokens;

pub use chess960::{chess960_start, is_chess960};
pub use epd::{EpdRecord, parse_epd_line};
pub use fen::{fen, parse_fen, parse_fen_as, split_fen};
pub use game::Game;
pub use notation::{parse_move, read_move};
pub use pgn::{write_pgn, write_pgn_with_commands};

/// Property tests that try the same cases on every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
