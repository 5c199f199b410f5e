//! What an evaluator has learned, set against counting material.

pub(crate) mod piece_values;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use shakmaty::{Board, Chess, Color, Position, Role, Square};

use super::chart;
use crate::chess;
use crate::engine::eval::{Evaluator, Material, Score, worth};
use piece_values::PieceValues;

const ROLE_NAMES: [&str; 6] = ["Pawn", "Knight", "Bishop", "Rook", "Queen", "King"];
const DISAGREEMENTS: usize = 8;
/// A position costs ten times more for the heat maps than for the rest, so they use fewer.
const HEAT_MAP_STRIDE: usize = 5;
/// For the piece values a position costs one evaluation, and results are noisy, so they use many more.
const PIECE_VALUE_MULTIPLE: usize = 100;

/// The part of the page about one net.
#[derive(Serialize)]
pub(super) struct NetAnalysis {
    positions: usize,
    values: PieceValues,
    heat_maps: Vec<HeatMap>,
    scatter: String,
    correlation: Option<String>,
    disagreements: Vec<Disagreement>,
}

#[derive(Serialize)]
struct HeatMap {
    name: &'static str,
    role: char,
    cells: Vec<HeatCell>,
}

#[derive(Serialize)]
struct Disagreement {
    fen: String,
    turn: &'static str,
    pieces: Vec<DrawnPiece>,
    learned: String,
    material: String,
}

/// Examines `evaluator` on `positions`; `series` picks the colour of its chart.
pub(super) fn analyse(
    evaluator: &(impl Evaluator + Sync),
    positions: &[Chess],
    series: usize,
) -> Result<NetAnalysis> {
    let scores = in_parallel(evaluator, positions, |evaluator, position| {
        let learned = worth::score_for(evaluator, position, Color::White);
        (worth::score_for(&mut Material, position, Color::White), learned)
    });
    let pawns = |centipawns: i32| f64::from(centipawns) / 100.0;
    let points: Vec<_> =
        scores.iter().map(|&(material, learned)| (pawns(material), pawns(learned))).collect();
    let few: Vec<_> = positions.iter().step_by(HEAT_MAP_STRIDE).cloned().collect();
    let heat_map = |(role, name): (Role, _)| HeatMap {
        name,
        role: role.char(),
        cells: heat_cells(&square_values(evaluator, &few, role)),
    };
    Ok(NetAnalysis {
        positions: positions.len(),
        values: PieceValues::fit(evaluator, PIECE_VALUE_MULTIPLE * positions.len())?,
        heat_maps: Role::ALL.into_iter().zip(ROLE_NAMES).map(heat_map).collect(),
        scatter: chart::scatter(&points, series, ["material, in pawns", "learned"])?,
        correlation: correlation(&points).map(|value| format!("{value:.2}")),
        disagreements: disagreements(positions, &scores),
    })
}

fn in_parallel<E: Evaluator + Sync, T: Send>(
    evaluator: &E,
    positions: &[Chess],
    work: impl Fn(&mut E, &Chess) -> T + Send + Sync,
) -> Vec<T> {
    positions.par_iter().map_init(|| evaluator.clone(), work).collect()
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// How much better than its average square each square is for `role`, from its owner's side.
fn square_values(evaluator: &(impl Evaluator + Sync), positions: &[Chess], role: Role) -> [Option<f64>; 64] {
    let placements = in_parallel(evaluator, positions, |evaluator, position| {
        // The move number draws the side and the piece, so the owner is to move half of the time.
        let move_number = position.fullmoves().get() as usize;
        let owner = Color::from_white(move_number.is_multiple_of(2));
        let home = position.board().by_piece(role.of(owner)).into_iter().cycle().nth(move_number / 2);
        (owner, home.map(|home| worth::placements(evaluator, position, home)).unwrap_or_default())
    });
    let mut gains: [Vec<f64>; 64] = std::array::from_fn(|_| Vec::new());
    for (owner, scores) in placements {
        let usual = scores.iter().map(|&(_, score)| f64::from(score)).sum::<f64>() / scores.len() as f64;
        for (square, score) in scores {
            gains[owner.fold_wb(square, square.flip_vertical()).to_usize()].push(f64::from(score) - usual);
        }
    }
    gains.map(|gains| mean(&gains))
}

/// Pearson's coefficient, unless one of the two scores is constant.
fn correlation(points: &[(f64, f64)]) -> Option<f64> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let covariance = |left: &[f64], right: &[f64]| {
        let left_mean = mean(left)?;
        let right_mean = mean(right)?;
        Some(left.iter().zip(right).map(|(a, b)| (a - left_mean) * (b - right_mean)).sum::<f64>())
    };
    Some(covariance(&xs, &ys)? / (covariance(&xs, &xs)? * covariance(&ys, &ys)?).sqrt())
        .filter(|r| r.is_finite())
}

/// `scores` holds material's and then the learned score of each position.
fn disagreements(positions: &[Chess], scores: &[(i32, i32)]) -> Vec<Disagreement> {
    let mut ranked: Vec<_> = positions.iter().zip(scores).collect();
    ranked.sort_by_key(|(_, (material, learned))| -(material - learned).abs());
    let shown = ranked.into_iter().take(DISAGREEMENTS).map(|(position, &(material, learned))| Disagreement {
        fen: chess::fen(position),
        turn: position.turn().fold_wb("White", "Black"),
        pieces: diagram_pieces(position.board()),
        learned: Score(learned).to_string(),
        material: Score(material).to_string(),
    });
    shown.collect()
}

/// A piece on a diagram; `x` and `y` count squares from a8.
#[derive(Serialize)]
struct DrawnPiece {
    x: u32,
    y: u32,
    role: char,
    colour: &'static str,
}

/// A square of a heat map. `heat` runs from -1 to 1.
#[derive(Serialize)]
struct HeatCell {
    x: u32,
    y: u32,
    name: String,
    centipawns: i32,
    heat: f64,
}

fn from_a8(square: Square) -> (u32, u32) {
    (square.file().to_u32(), 7 - square.rank().to_u32())
}

fn diagram_pieces(board: &Board) -> Vec<DrawnPiece> {
    let placed = board.iter().map(|(square, piece)| {
        let (x, y) = from_a8(square);
        DrawnPiece { x, y, role: piece.role.char(), colour: piece.color.fold_wb("white", "black") }
    });
    placed.collect()
}

/// The squares that have a value, coloured against the largest of them.
fn heat_cells(values: &[Option<f64>; 64]) -> Vec<HeatCell> {
    let largest = values.iter().flatten().fold(1.0, |largest: f64, value| largest.max(value.abs()));
    let cell = |square: Square| {
        let (x, y) = from_a8(square);
        let value = values[square.to_usize()]?;
        let heat = (value / largest * 100.0).round() / 100.0;
        Some(HeatCell { x, y, name: square.to_string(), centipawns: value.round() as i32, heat })
    };
    Square::ALL.into_iter().filter_map(cell).collect()
}

#[cfg(test)]
mod tests {
    use shakmaty::Bitboard;

    use super::*;
    use crate::experiment::report::positions;

    /// Material, and half a pawn for a knight on its own side's f5.
    #[derive(Clone)]
    struct Outpost;

    impl Evaluator for Outpost {
        fn evaluate(&mut self, position: &Chess) -> Score {
            let bonus = |side: Color| {
                let outpost = Bitboard::from(side.fold_wb(Square::F5, Square::F4));
                50 * (position.board().by_piece(side.knight()) & outpost).count() as i32
            };
            Score(Material::balance(position) + bonus(position.turn()) - bonus(!position.turn()))
        }
    }

    #[test]
    fn material_agrees_with_itself() {
        let analysis = analyse(&Material, positions::quiet().unwrap(), 0).unwrap();
        assert_eq!(analysis.correlation.as_deref(), Some("1.00"));
    }

    #[test]
    fn a_planted_square_shows_on_the_map_and_in_the_disagreements() {
        let positions = positions::quiet().unwrap();
        for (square, value) in Square::ALL.into_iter().zip(square_values(&Outpost, positions, Role::Knight)) {
            let expected = if square == Square::F5 { 45.0..50.0 } else { -3.0..0.1 };
            assert!(expected.contains(&value.unwrap()), "{square}: {value:?}");
        }
        let first = &analyse(&Outpost, positions, 0).unwrap().disagreements[0];
        let pawns = |score: &str| score.parse::<f64>().unwrap();
        assert_eq!((pawns(&first.learned) - pawns(&first.material)).abs(), 0.5);
    }
}
