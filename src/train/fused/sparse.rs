//! The first layer, as sums of rows.
//!
//! r is usually q with two pieces elsewhere, so a board is written as changes to the one before it
//! whenever that takes fewer rows.

use crate::net::simd::{F32s, Simd};
use crate::net::{Encoding, Features};

/// An input and its value.
#[derive(Clone, Copy)]
struct Term {
    input: u32,
    value: f32,
}

struct Board {
    terms: std::ops::Range<usize>,
    /// Whether the terms are changes to the board before.
    follows: bool,
}

/// The inputs of a tile's boards.
#[derive(Default)]
pub(super) struct Inputs {
    terms: Vec<Term>,
    boards: Vec<Board>,
    last: Features,
}

impl Inputs {
    pub(super) fn clear(&mut self) {
        self.terms.clear();
        self.boards.clear();
        self.last = Features::default();
    }

    pub(super) fn len(&self) -> usize {
        self.boards.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, features: &Features, encoding: Encoding) {
        let changes = features.changes(&self.last);
        let (added, removed) = (changes & features.occupied(), changes & self.last.occupied());
        let follows = added.count() + removed.count() < features.occupied().count();
        let start = self.terms.len();
        for square in if follows { added } else { features.occupied() } {
            let (input, value) = encoding.input(features.at(square));
            self.terms.push(Term { input: input as u32, value });
        }
        for square in removed.into_iter().take_while(|_| follows) {
            let (input, value) = encoding.input(self.last.at(square));
            self.terms.push(Term { input: input as u32, value: -value });
        }
        self.boards.push(Board { terms: start..self.terms.len(), follows });
        self.last = *features;
    }

    /// Sets each board's row of `sums` to `bias` plus its rows of `weights`.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, weights: &[F32s], bias: &[F32s], sums: &mut [F32s]) {
        let mut column = 0;
        while column < bias.len() {
            column += match bias.len() - column {
                8.. if S::ROOMY => self.gather::<S, 8>(simd, weights, bias, sums, column),
                4.. => self.gather::<S, 4>(simd, weights, bias, sums, column),
                _ => self.gather::<S, 1>(simd, weights, bias, sums, column),
            };
        }
    }

    #[inline(always)]
    fn gather<S: Simd, const WIDE: usize>(
        &self,
        simd: S,
        weights: &[F32s],
        bias: &[F32s],
        sums: &mut [F32s],
        column: usize,
    ) -> usize {
        let width = bias.len();
        let mut running = [F32s::ZERO; WIDE];
        for (row, board) in self.boards.iter().enumerate() {
            if !board.follows {
                running.copy_from_slice(&bias[column..][..WIDE]);
            }
            for term in &self.terms[board.terms.clone()] {
                let (value, weights) =
                    (simd.splat(term.value), &weights[term.input as usize * width + column..][..WIDE]);
                for offset in 0..WIDE {
                    running[offset] = simd.mul_add(value, weights[offset], running[offset]);
                }
            }
            sums[row * width + column..][..WIDE].copy_from_slice(&running);
        }
        WIDE
    }

    /// Adds each board's row of `slopes` to its rows of `gradient`.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(&self, simd: S, slopes: &[F32s], gradient: &mut [F32s], width: usize) {
        let mut column = 0;
        while column < width {
            column += match width - column {
                8.. if S::ROOMY => self.scatter::<S, 8>(simd, slopes, gradient, width, column),
                4.. => self.scatter::<S, 4>(simd, slopes, gradient, width, column),
                _ => self.scatter::<S, 1>(simd, slopes, gradient, width, column),
            };
        }
    }

    #[inline(always)]
    fn scatter<S: Simd, const WIDE: usize>(
        &self,
        simd: S,
        slopes: &[F32s],
        gradient: &mut [F32s],
        width: usize,
        column: usize,
    ) -> usize {
        // A board's terms also feed the boards that follow it.
        let mut running = [F32s::ZERO; WIDE];
        for (row, board) in self.boards.iter().enumerate().rev() {
            let slopes = &slopes[row * width + column..][..WIDE];
            for offset in 0..WIDE {
                running[offset] = simd.add(running[offset], slopes[offset]);
            }
            for term in &self.terms[board.terms.clone()] {
                let (value, sums) =
                    (simd.splat(term.value), &mut gradient[term.input as usize * width + column..][..WIDE]);
                for offset in 0..WIDE {
                    sums[offset] = simd.mul_add(value, running[offset], sums[offset]);
                }
            }
            if !board.follows {
                running = [F32s::ZERO; WIDE];
            }
        }
        WIDE
    }

    /// Adds the skip connection to each board's one logit.
    #[inline(always)]
    pub(super) fn skip_forward(&self, weights: &[f32], logits: &mut [f32]) {
        let mut running = 0.0;
        for (board, logit) in self.boards.iter().zip(logits) {
            let terms = self.terms[board.terms.clone()].iter();
            let sum: f32 = terms.map(|term| term.value * weights[term.input as usize]).sum();
            running = if board.follows { running + sum } else { sum };
            *logit += running;
        }
    }

    #[inline(always)]
    pub(super) fn skip_backward(&self, slopes: &[f32], gradient: &mut [f32]) {
        let mut running = 0.0;
        for (board, slope) in self.boards.iter().zip(slopes).rev() {
            running += slope;
            for term in &self.terms[board.terms.clone()] {
                gradient[term.input as usize] += term.value * running;
            }
            if !board.follows {
                running = 0.0;
            }
        }
    }
}
