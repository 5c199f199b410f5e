//! The squares that all the pieces of one kind attack, found at once and with no branch.

use shakmaty::{Bitboard, File};

const NOT_A: u64 = !Bitboard::from_file(File::A).0;
const NOT_H: u64 = !Bitboard::from_file(File::H).0;

#[inline(always)]
pub(super) fn diagonal_attacks(sliders: u64, empty: u64) -> u64 {
    rays::<9>(sliders, empty, NOT_A, NOT_H) | rays::<7>(sliders, empty, NOT_H, NOT_A)
}

#[inline(always)]
pub(super) fn straight_attacks(sliders: u64, empty: u64) -> u64 {
    rays::<1>(sliders, empty, NOT_A, NOT_H) | rays::<8>(sliders, empty, !0, !0)
}

/// Slides both ways along a line whose squares are `STEP` apart. A step up may land only on `up`,
/// and one down on `down`, which stops it from wrapping around the board. All the sliders go at once,
/// by one, two and then four steps (a Kogge-Stone fill).
#[inline(always)]
fn rays<const STEP: u32>(sliders: u64, empty: u64, up: u64, down: u64) -> u64 {
    let mut rising = sliders;
    let mut open_up = empty & up;
    let mut falling = sliders;
    let mut open_down = empty & down;
    for stride in [STEP, 2 * STEP, 4 * STEP] {
        rising |= open_up & (rising << stride);
        open_up &= open_up << stride;
        falling |= open_down & (falling >> stride);
        open_down &= open_down >> stride;
    }
    ((rising << STEP) & up) | ((falling >> STEP) & down)
}

#[inline(always)]
fn sideways(pieces: u64) -> u64 {
    ((pieces << 1) & NOT_A) | ((pieces >> 1) & NOT_H)
}

#[inline(always)]
pub(super) fn knight_attacks(knights: u64) -> u64 {
    let one = sideways(knights);
    let two = ((knights << 2) & NOT_A & (NOT_A << 1)) | ((knights >> 2) & NOT_H & (NOT_H >> 1));
    (one << 16) | (one >> 16) | (two << 8) | (two >> 8)
}

#[inline(always)]
pub(super) fn king_attacks(king: u64) -> u64 {
    let row = king | sideways(king);
    row | (row << 8) | (row >> 8)
}
