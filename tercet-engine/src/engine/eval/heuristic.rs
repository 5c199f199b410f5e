//! A hand-written evaluation: what a club player could list, with round numbers and no training.

use shakmaty::{Bitboard, Board, Chess, Color, Position, Role, Square, attacks};
use std::ops::{AddAssign, Mul};

use super::{Evaluator, Score};

/// Material, piece-square tables tapered by phase, and control of squares.
#[derive(Debug, Clone, Copy)]
pub struct Heuristic;

/// Centipawns with all pieces on the board, and with none.
#[derive(Debug, Clone, Copy)]
struct Tapered(i32, i32);

/// Pawn to king, like the three tables below.
const MATERIAL: [Tapered; 6] = [
    Tapered(90, 115),
    Tapered(320, 305),
    Tapered(330, 325),
    Tapered(470, 540),
    Tapered(960, 990),
    Tapered(0, 0),
];
/// How much of the opening's phase a piece stands for.
const PHASE: [i32; 6] = [0, 1, 1, 2, 4, 0];
/// For each square controlled that holds no friend and that no enemy pawn guards.
const CONTROL: [Tapered; 6] =
    [Tapered(0, 0), Tapered(4, 4), Tapered(4, 4), Tapered(3, 4), Tapered(1, 3), Tapered(0, 0)];
/// How many such squares a piece usually has, which its material value already pays for.
const USUAL_CONTROL: [i32; 6] = [0, 4, 6, 6, 12, 0];

const FULL_PHASE: i32 = 24;
/// For each square that a piece controls beside the enemy king, and in the centre.
const KING_ZONE_CONTROL: Tapered = Tapered(9, 1);
const CENTRE_CONTROL: Tapered = Tapered(3, 0);
const BISHOP_PAIR: Tapered = Tapered(25, 45);
/// Centipawns for having the move.
const TEMPO: i32 = 10;

impl AddAssign for Tapered {
    fn add_assign(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }
}

impl Mul<i32> for Tapered {
    type Output = Self;

    fn mul(self, count: i32) -> Self {
        Self(self.0 * count, self.1 * count)
    }
}

/// One side's worth, and its share of the phase.
fn side(board: &Board, color: Color) -> (Tapered, i32) {
    let ours = board.by_color(color);
    let theirs = board.by_color(!color);
    let their_pawns = (board.pawns() & theirs).into_iter();
    let closed = their_pawns.fold(ours, |closed, pawn| closed | attacks::pawn_attacks(!color, pawn));
    let king_zone = board.king_of(!color).map_or(Bitboard::EMPTY, attacks::king_attacks);

    let mut worth = Tapered(0, 0);
    let mut phase = 0;
    for (index, role) in Role::ALL.into_iter().enumerate() {
        for square in board.by_role(role) & ours {
            phase += PHASE[index];
            worth += MATERIAL[index];
            worth += piece_square(role, color.fold_wb(square, Square::flip_vertical(square)));
            if PHASE[index] > 0 {
                let reach = attacks::attacks(square, role.of(color), board.occupied());
                let among = |squares: Bitboard| (reach & squares).count() as i32;
                worth += CONTROL[index] * (among(!closed) - USUAL_CONTROL[index]);
                worth += KING_ZONE_CONTROL * among(king_zone);
                worth += CENTRE_CONTROL * among(Bitboard::CENTER);
            }
        }
    }
    worth += BISHOP_PAIR * i32::from((board.bishops() & ours).more_than_one());
    (worth, phase)
}

impl Evaluator for Heuristic {
    fn evaluate(&mut self, position: &Chess) -> Score {
        let (ours, our_phase) = side(position.board(), position.turn());
        let (theirs, their_phase) = side(position.board(), !position.turn());
        let phase = (our_phase + their_phase).min(FULL_PHASE);
        let lead = ((ours.0 - theirs.0) * phase + (ours.1 - theirs.1) * (FULL_PHASE - phase)) / FULL_PHASE;
        Score((lead + TEMPO).clamp(-Score::MAX_EVAL.0, Score::MAX_EVAL.0))
    }
}

type Map = [[i8; 4]; 8];

/// The heat of `square` for a white piece.
fn piece_square(role: Role, square: Square) -> Tapered {
    let row = 7 - square.rank() as usize;
    let file = square.file() as usize;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::parse_fen;

    fn value(fen: &str) -> i32 {
        Heuristic.evaluate(&parse_fen(fen).unwrap()).0
    }

    #[test]
    fn neither_colour_is_favoured() {
        assert_eq!(Heuristic.evaluate(&Chess::new()), Score(TEMPO));
        assert_eq!(
            value("2r3k1/p3bp1p/2Bp1np1/4p3/1r6/B1R5/P1PP1P1P/R5K1 b - - 0 1"),
            value("r5k1/p1pp1p1p/b1r5/1R6/4P3/2bP1NP1/P3BP1P/2R3K1 w - - 0 1")
        );
    }

    #[test]
    fn the_king_hides_early_and_comes_out_late() {
        let crowded = |rest: &str| value(&format!("rnbq1rk1/ppppbppp/5n2/8/{rest} w - - 0 1"));
        assert!(crowded("8/5N2/PPPPBPPP/RNBQ1RK1") > crowded("3K4/5N2/PPPPBPPP/RNBQ1R2"));
        assert!(value("6k1/p7/8/8/3K4/8/P7/8 w - - 0 1") > value("6k1/p7/8/8/8/8/P7/6K1 w - - 0 1"));
    }
}
