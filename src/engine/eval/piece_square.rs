//! Piece-square tables, in centipawns.
//!
//! Each is the queen's half of the board as White sees it: rank 8 at the top, files a to d. The
//! king's half is its mirror image.

use shakmaty::{Role, Square};

use super::heuristic::Tapered;

type Map = [[i8; 4]; 8];

/// The heat of `square` for a white piece.
pub(super) fn of(role: Role, square: Square) -> Tapered {
    let (row, file) = (7 - square.rank() as usize, square.file() as usize);
    let read = |maps: &[Map; 6]| i32::from(maps[role as usize - 1][row][file.min(7 - file)]);
    Tapered(read(&OPENING), read(&ENDING))
}

#[rustfmt::skip]
static OPENING: [Map; 6] = [
    // Pawns take the centre and stay home on the wings, where a king will hide.
    [[  0,   0,   0,   0],
     [ 48,  56,  64,  72],
     [ 12,  20,  30,  38],
     [  0,   4,  12,  24],
     [ -6,  -4,   8,  20],
     [ -2,   2,   0,   4],
     [ -2,   6,   4, -12],
     [  0,   0,   0,   0]],
    // Knights want the centre, and most of all an outpost beyond it.
    [[-64, -32, -24, -16],
     [-24,  -8,  12,  12],
     [-12,  12,  24,  32],
     [ -8,   8,  22,  26],
     [-14,   2,  14,  16],
     [-20,  -2,   8,  10],
     [-26, -16,  -4,   2],
     [-44, -18, -18, -14]],
    // Bishops leave the back rank for the long diagonals.
    [[-18, -12, -12, -12],
     [-12,  -2,   0,   0],
     [  0,   6,  10,  10],
     [ -4,   6,   8,  14],
     [ -2,   2,  10,  12],
     [  0,   8,   6,   6],
     [  0,  12,   6,   2],
     [-12,  -6, -14, -12]],
    // Rooks want the central files and the seventh rank.
    [[  8,   8,  10,  12],
     [ 16,  18,  24,  26],
     [  0,   6,   8,  12],
     [ -8,  -2,   2,   4],
     [-12,  -8,  -4,   0],
     [-14,  -8,  -4,   0],
     [-18,  -8,  -2,   0],
     [ -8,  -4,   6,  10]],
    // The queen keeps behind her pieces.
    [[-12,  -6,  -2,   0],
     [ -6,  -8,   0,   0],
     [ -4,   0,   2,   2],
     [ -6,  -4,  -2,  -2],
     [ -4,  -2,  -2,  -2],
     [ -6,   2,   2,   0],
     [-10,  -2,   6,   6],
     [-14, -10,  -4,   4]],
    // The king castles and stays there.
    [[-90, -96, -108, -120],
     [-84, -90, -102, -114],
     [-76, -84,  -96, -108],
     [-66, -74,  -86,  -98],
     [-52, -58,  -70,  -82],
     [-26, -32,  -46,  -56],
     [  8,   6,  -18,  -32],
     [ 22,  36,    6,   -8]],
];

#[rustfmt::skip]
static ENDING: [Map; 6] = [
    // Pawns run.
    [[  0,   0,   0,   0],
     [124, 120, 112, 104],
     [ 58,  56,  48,  42],
     [ 20,  16,  12,   8],
     [  4,   2,  -2,  -4],
     [ -4,  -4,  -6,  -4],
     [ -4,  -4,  -2,   0],
     [  0,   0,   0,   0]],
    // Every piece heads for the middle, the slow ones most.
    [[-42, -26, -16, -12],
     [-24, -10,   0,   4],
     [-14,   2,  12,  16],
     [-10,   6,  16,  22],
     [-12,   4,  14,  20],
     [-18,  -4,   4,  12],
     [-28, -14,  -6,  -2],
     [-44, -30, -20, -16]],
    [[-12,  -8,  -6,  -4],
     [ -8,   0,   2,   2],
     [ -4,   2,   6,   6],
     [ -2,   4,   8,  10],
     [ -4,   2,   8,  10],
     [ -6,   0,   6,   6],
     [-10,  -4,  -2,   0],
     [-14, -10,  -8,  -6]],
    [[  8,   8,   8,   8],
     [ 14,  14,  14,  14],
     [  6,   6,   6,   6],
     [  4,   4,   4,   4],
     [  0,   0,   0,   0],
     [ -4,  -4,  -2,  -2],
     [ -6,  -6,  -4,  -4],
     [ -6,  -4,  -2,  -2]],
    [[ -8,   0,   6,   8],
     [ -4,   6,  14,  18],
     [ -4,   8,  18,  22],
     [ -2,  10,  18,  26],
     [ -6,   6,  14,  22],
     [-14,  -4,   6,   8],
     [-22, -14, -10,  -6],
     [-30, -24, -20, -18]],
    // The king is a fighting piece now.
    [[-46, -24, -14, -10],
     [-16,   6,  16,  18],
     [ -8,  16,  28,  32],
     [-12,  12,  28,  36],
     [-18,   4,  20,  28],
     [-24,  -4,   8,  16],
     [-34, -14,  -2,   2],
     [-56, -38, -28, -26]],
];
