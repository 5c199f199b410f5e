//! The FENs of a batch's leaves. A sample keeps only the pieces, so castling rights and clocks are found
//! by replaying its game.

use anyhow::Result;
use rayon::prelude::*;
use shakmaty::fen::Fen;
use shakmaty::{Board, CastlingMode, Chess, Color, Position, PositionErrorKinds, Role, Setup};

use super::arrays::{Array, STREAM_LEAVES, Values};
use super::plies::{STRIDE, after};
use super::triplets::TripletMaker;
use super::types::{Leaf, Options, Sample, Triplet};
use crate::chess::{fen, parse_fen};
use crate::data::Games;
use crate::net::Placement;

/// `p_fen` and so on, made on the current pool. An absent leaf's is empty.
pub(crate) fn fen_arrays(samples: &[Sample], games: &Games, options: Options) -> Result<Vec<Array>> {
    let maker = TripletMaker::new(options, Vec::new());
    let shown = |position: &Chess| {
        if options.quiet_leaves { maker.quiet_leaf(position) } else { Some(position.clone()) }
    };
    let triplets = samples.par_iter().filter_map(Sample::triplet);
    let rows = triplets.map(|triplet| row(triplet, games, &shown)).collect::<Result<Vec<_>>>()?;
    let column = |(index, name)| Array {
        name: format!("{name}_fen"),
        shape: vec![rows.len()],
        values: Values::Text(
            rows.iter().map(|row: &[String; Triplet::LEAVES]| String::clone(&row[index])).collect(),
        ),
    };
    Ok(STREAM_LEAVES.into_iter().enumerate().map(column).collect())
}

/// `shown` gives what the net is shown in place of a position.
fn row(
    triplet: &Triplet,
    games: &Games,
    shown: &impl Fn(&Chess) -> Option<Chess>,
) -> Result<[String; Triplet::LEAVES]> {
    let game = games.get(triplet.origin.game as usize)?;
    let mut positions = vec![game.start()];
    game.replay(|before, played| positions.push(after(before, played)))?;
    let (before, from_q) = positions.split_at(triplet.origin.ply as usize);
    let p = before.last();

    let find = |leaf: Option<Leaf>, candidates: &mut dyn Iterator<Item = Chess>| {
        let Some(Leaf { placement, .. }) = leaf else { return String::new() };
        let found =
            candidates.filter_map(|position| shown(&position)).find(|end| Placement::of(end) == placement);
        found.map_or_else(|| bare_fen(&placement), |end| fen(&end))
    };
    let mut after_p = p.into_iter().flat_map(|p| p.legal_moves().into_iter().map(|other| after(p, other)));
    Ok([
        find(triplet.p, &mut p.into_iter().cloned()),
        find(Some(triplet.q), &mut from_q.iter().take(1).cloned()),
        find(triplet.r, &mut after_p),
        find(triplet.later, &mut from_q.iter().step_by(STRIDE as usize).skip(1).cloned()),
    ])
}

/// For a board of a lifted pair, which no game holds.
fn bare_fen(placement: &Placement) -> String {
    let mut board = Board::empty();
    for (role, squares) in Role::ALL.into_iter().zip(placement.by_role()) {
        for square in squares {
            let side = Color::from_white(placement.by_color(Color::White).contains(square));
            board.set_piece_at(square, role.of(side));
        }
    }
    let setup = Setup { board, turn: placement.turn, ..Setup::empty() };
    Fen::try_from_setup(setup).unwrap_or_else(|lossy| lossy.ignore()).to_string()
}

/// The board of a FEN, which may be a lifted pair's: the lifted piece may have shielded a king.
pub(crate) fn parse_placement(text: &str) -> Result<Placement> {
    let in_opposite_check = || {
        let Setup { board, turn, .. } = text.parse::<Fen>().ok()?.into_setup();
        let errors = Setup { board: board.clone(), turn, ..Setup::empty() }
            .position::<Chess>(CastlingMode::Standard)
            .err()?;
        let checks = PositionErrorKinds::OPPOSITE_CHECK | PositionErrorKinds::IMPOSSIBLE_CHECK;
        checks.contains(errors.kinds()).then(|| Placement::of_board(&board, turn))
    };
    parse_fen(text).map(|position| Placement::of(&position)).or_else(|error| in_opposite_check().ok_or(error))
}
