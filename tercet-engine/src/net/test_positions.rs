//! Positions for the tests of the inputs and of the net.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use shakmaty::{Chess, Move, Position};

use crate::chess::parse_fen;

/// A random game that takes every chance to castle, promote or capture en passant.
pub(super) fn random_game(seed: u64) -> Vec<(Chess, Move)> {
    let mut rng = Generator::seed_from_u64(seed);
    let mut position = Chess::default();
    let mut game = Vec::new();
    while game.len() < 200 && !position.is_game_over() {
        let moves = position.legal_moves();
        let special = moves.iter().find(|m| m.is_castle() || m.is_en_passant() || m.is_promotion());
        let chosen = *special.unwrap_or(&moves[rng.random_range(0..moves.len())]);
        game.push((position.clone(), chosen));
        position.play_unchecked(chosen);
    }
    game
}

/// Random games, and boards that are built to turn many inputs on.
pub(super) fn positions() -> Vec<Chess> {
    let crowded = [
        "kr6/rqq5/qqqQQ3/qqq1Q3/nnbQQR2/1b1QQQR1/3BBNN1/7K w - - 0 1",
        "k7/8/nbrqrnb1/PPPPPPPP/pppppppp/NBRQRNB1/8/7K w - - 0 1",
        "8/P1P1P1P1/1P1P1P1P/k7/7K/p1p1p1p1/1p1p1p1p/8 w - - 0 1",
    ];
    let games = (0..40).flat_map(random_game).step_by(3).map(|(position, _)| position);
    crowded.into_iter().map(|fen| parse_fen(fen).unwrap()).chain(games).collect()
}
