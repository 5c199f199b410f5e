//! The whole idea of Tercet, using none of its code: learn f(x), the value of position x for the
//! side to move, from the moves that masters played, and then search with it.
//!
//!     cargo run --release --example from_scratch [STEPS [GAMES]]
//!
//! It trains on the bundled games for under a minute, and then ranks the master's move above a random
//! one in 79% of held-out positions. With GAMES at 100, searching two plies, it won 87 games against
//! random moves and drew the rest. Untrained it won 47, since the search finds a mate by itself. Those
//! figures are from one seed, and the wins are good to about 10 either way.
//!
//! That is a low bar. Tercet gets a strong player from the same idea by playing out captures before it
//! judges a position, by learning from who won, by giving the net more inputs, and by searching far
//! deeper. `docs/method.md` says why, and the comments below say where.

use anyhow::Result;
use pgn_reader::{Reader, SanPlus, Visitor};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use shakmaty::{Chess, Color, Move, Position};
use std::ops::ControlFlow;
use tch::nn::{self, Module, OptimizerConfig};
use tch::{Device, Kind, Tensor};

const INPUTS: usize = 2 * 6 * 64;
const BATCH: usize = 256;
const KAPPA: f64 = 1.0;
const DEPTH: u32 = 2;
/// Beyond any value that f gives.
const MATE: f64 = 1e6;

type Game = Vec<Move>;

/// Collects the moves of each game that pgn-reader finds.
struct GameReader;

impl Visitor for GameReader {
    type Tags = ();
    type Movetext = (Chess, Game);
    type Output = Result<Game>;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, _tags: ()) -> ControlFlow<Self::Output, Self::Movetext> {
        ControlFlow::Continue((Chess::new(), Game::new()))
    }

    fn san(&mut self, (position, game): &mut Self::Movetext, text: SanPlus) -> ControlFlow<Self::Output> {
        match text.san.to_move(position) {
            Ok(played) => {
                position.play_unchecked(played);
                game.push(played);
                ControlFlow::Continue(())
            }
            Err(error) => ControlFlow::Break(Err(error.into())),
        }
    }

    fn end_game(&mut self, (_, game): Self::Movetext) -> Self::Output {
        Ok(game)
    }
}

fn after(position: &Chess, legal: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(legal);
    next
}

/// A position p of a game, q after the master's move, and r after a random other move.
struct Triplet {
    p: Chess,
    q: Chess,
    r: Chess,
}

/// Tercet's sampler, in `src/train/sample`, also plays out the captures in p, q and r.
fn draw_triplets(games: &[Game], count: usize, random: &mut Random) -> Vec<Triplet> {
    let mut triplets = Vec::new();
    while triplets.len() < count {
        let game = &games[random.random_range(0..games.len())];
        let ply = random.random_range(0..game.len());
        let mut p = Chess::new();
        for &earlier in &game[..ply] {
            p.play_unchecked(earlier);
        }
        let played = game[ply];
        let mut others = p.legal_moves();
        others.retain(|legal| *legal != played);
        // A forced move says nothing, and gives no triplet.
        if let Some(&other) = others.choose(random) {
            triplets.push(Triplet { q: after(&p, played), r: after(&p, other), p });
        }
    }
    triplets
}

/// One input for each owner, kind and square of a piece, as the side to move sees the board.
/// Tercet's input sets, in `tercet-engine/src/net/inputs`, add facts such as what attacks what.
fn inputs(position: &Chess) -> [f32; INPUTS] {
    let mover = position.turn();
    let mut inputs = [0.0; INPUTS];
    for (square, piece) in position.board() {
        let owner = if piece.color == mover { 0 } else { 1 };
        let kind = usize::from(piece.role) - 1;
        let square = if mover == Color::White { square } else { square.flip_vertical() };
        inputs[(owner * 6 + kind) * 64 + usize::from(square)] = 1.0;
    }
    inputs
}

/// Three ELU layers, and one output.
fn new_net(weights: &nn::Path) -> nn::Sequential {
    let layer = |name, inputs, outputs| nn::linear(weights / name, inputs, outputs, Default::default());
    nn::seq()
        .add(layer("first", INPUTS as i64, 128))
        .add_fn(Tensor::elu)
        .add(layer("second", 128, 32))
        .add_fn(Tensor::elu)
        .add(layer("third", 32, 32))
        .add_fn(Tensor::elu)
        .add(layer("output", 32, 1))
}

/// The value of each position for its side to move.
fn f<'a>(net: &nn::Sequential, positions: impl IntoIterator<Item = &'a Chess>) -> Tensor {
    let rows: Vec<[f32; INPUTS]> = positions.into_iter().map(inputs).collect();
    net.forward(&Tensor::from_slice(rows.as_flattened()).view([-1, INPUTS as i64]))
}

/// The objective. Tercet's, in `src/train/loss`, also learns from who won.
fn loss(net: &nn::Sequential, triplets: &[Triplet]) -> Tensor {
    let f_p = f(net, triplets.iter().map(|triplet| &triplet.p));
    let f_q = f(net, triplets.iter().map(|triplet| &triplet.q));
    let f_r = f(net, triplets.iter().map(|triplet| &triplet.r));
    // In q and r the opponent is to move, and the master left them worse off: f(r) > f(q).
    let ranking = -(f_r - &f_q).log_sigmoid();
    // A position is worth what its best move is worth: f(p) = -f(q), so the sum should be zero.
    let sum = f_p + f_q;
    let equality = -sum.log_sigmoid() - (-sum).log_sigmoid();
    // Even at zero that costs 2 ln 2. Taking it off changes no gradient, and makes 0 a perfect loss.
    let floor = 2.0 * std::f64::consts::LN_2;
    (ranking + KAPPA * (equality - floor)).mean(Kind::Float)
}

fn share_ranked_rightly(net: &nn::Sequential, triplets: &[Triplet]) -> f64 {
    let f_q = f(net, triplets.iter().map(|triplet| &triplet.q));
    let f_r = f(net, triplets.iter().map(|triplet| &triplet.r));
    f_r.gt_tensor(&f_q).mean(Kind::Float).double_value(&[])
}

/// The position's value for the side to move, looking `depth` plies ahead, and the move that gets it.
/// Tercet's textbook searches are in `tercet-engine/src/engine/search/plain`.
fn alpha_beta(
    net: &nn::Sequential,
    position: &Chess,
    depth: u32,
    mut alpha: f64,
    beta: f64,
) -> (f64, Option<Move>) {
    if position.is_game_over() {
        return (if position.is_checkmate() { -MATE } else { 0.0 }, None);
    }
    if depth == 0 {
        return (f(net, [position]).double_value(&[0, 0]), None);
    }
    let mut best = None;
    for legal in position.legal_moves() {
        let (for_opponent, _) = alpha_beta(net, &after(position, legal), depth - 1, -beta, -alpha);
        if -for_opponent > alpha {
            alpha = -for_opponent;
            best = Some(legal);
        }
        // The opponent has a better choice earlier on, and will not let the game come here.
        if alpha >= beta {
            break;
        }
    }
    (alpha, best)
}

/// Plays random moves against the search, which has `side`. A game of 100 moves is a draw.
fn winner(net: &nn::Sequential, side: Color, random: &mut Random) -> Option<Color> {
    let mut position = Chess::new();
    while !position.is_game_over() && position.fullmoves().get() <= 100 {
        let chosen = if position.turn() == side {
            alpha_beta(net, &position, DEPTH, -f64::INFINITY, f64::INFINITY).1
        } else {
            position.legal_moves().choose(random).copied()
        };
        position.play_unchecked(chosen.expect("a game that is not over has a move"));
    }
    position.outcome().winner()
}

fn main() -> Result<()> {
    let steps: usize = std::env::args().nth(1).map_or(Ok(5_000), |text| text.parse())?;
    let games_to_play: usize = std::env::args().nth(2).map_or(Ok(10), |text| text.parse())?;
    let mut random = Random::seed_from_u64(1);
    tch::manual_seed(1);
    // A net this small gains little from more.
    tch::set_num_threads(1);

    let mut reader = Reader::new(zstd::Decoder::new(&include_bytes!("../data/games.pgn.zst")[..])?);
    let mut games = Vec::new();
    while let Some(game) = reader.read_game(&mut GameReader)? {
        games.push(game?);
    }
    // Whole games are held out, because the positions of one game are much alike.
    let (held_out_games, training_games) = games.split_at(games.len() / 20);
    let held_out = draw_triplets(held_out_games, 10_000, &mut random);

    let weights = nn::VarStore::new(Device::Cpu);
    let net = new_net(&weights.root());
    let mut optimiser = nn::Adam::default().build(&weights, 0.003)?;
    for step in 0..=steps {
        if step % 500 == 0 || step == steps {
            let loss = loss(&net, &held_out).double_value(&[]);
            let percent = 100.0 * share_ranked_rightly(&net, &held_out);
            println!("step {step:5}: held-out loss {loss:.3}, {percent:.1}% ranked rightly");
        }
        if step < steps {
            // Autograd finds the gradient of the loss, and Adam takes a step down it.
            optimiser.backward_step(&loss(&net, &draw_triplets(training_games, BATCH, &mut random)));
        }
    }

    for game in 1..=games_to_play {
        let side = Color::from_white(game % 2 == 1);
        let result = match tch::no_grad(|| winner(&net, side, &mut random)) {
            Some(color) if color == side => "won",
            Some(_) => "lost",
            None => "drew",
        };
        println!("game {game:5}: the search {result} as {side} against random moves");
    }
    Ok(())
}
