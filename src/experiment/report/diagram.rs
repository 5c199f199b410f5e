//! Boards for the page to draw: a position, or a value for each square.

use serde::Serialize;
use shakmaty::{Board, Square};

/// A piece on a diagram; `x` and `y` count squares from a8.
#[derive(Serialize)]
pub(super) struct DrawnPiece {
    x: u32,
    y: u32,
    role: char,
    colour: &'static str,
}

/// A square of a heat map. `heat` runs from -1 to 1.
#[derive(Serialize)]
pub(super) struct HeatCell {
    x: u32,
    y: u32,
    name: String,
    centipawns: i32,
    heat: f64,
}

fn from_a8(square: Square) -> (u32, u32) {
    (square.file().to_u32(), 7 - square.rank().to_u32())
}

pub(super) fn pieces(board: &Board) -> Vec<DrawnPiece> {
    let placed = board.iter().map(|(square, piece)| {
        let (x, y) = from_a8(square);
        DrawnPiece { x, y, role: piece.role.char(), colour: piece.color.fold_wb("white", "black") }
    });
    placed.collect()
}

/// The squares that have a value, coloured against the largest of them.
pub(super) fn heat_map(values: &[Option<f64>; 64]) -> Vec<HeatCell> {
    let largest = values.iter().flatten().fold(1.0, |largest: f64, value| largest.max(value.abs()));
    let cell = |square: Square| {
        let ((x, y), value) = (from_a8(square), values[square.to_usize()]?);
        let heat = (value / largest * 100.0).round() / 100.0;
        Some(HeatCell { x, y, name: square.to_string(), centipawns: value.round() as i32, heat })
    };
    Square::ALL.into_iter().filter_map(cell).collect()
}
