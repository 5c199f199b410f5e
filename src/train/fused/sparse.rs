//! The first layer, as sums of rows.
//!
//! r is usually q with two pieces elsewhere, so a board is written as changes to an earlier one
//! whenever that takes fewer rows. There are two chains of such boards, one for each side's view.

use shakmaty::Bitboard;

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
    /// Its place among the tile's boards.
    row: usize,
    /// Whether the terms are changes to the board before it in its chain.
    follows: bool,
}

/// The inputs of a tile's boards.
#[derive(Default)]
pub(super) struct Inputs {
    terms: Vec<Term>,
    chains: [Vec<Board>; 2],
    /// The board at the end of each chain.
    ends: [Features; 2],
    /// The chain that took the last board.
    latest: usize,
}

impl Inputs {
    pub(super) fn clear(&mut self) {
        self.terms.clear();
        self.chains.iter_mut().for_each(Vec::clear);
        (self.ends, self.latest) = Default::default();
    }

    pub(super) fn len(&self) -> usize {
        self.chains[0].len() + self.chains[1].len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, features: &Features, encoding: Encoding) {
        let (mut chain, mut follows) = (1 - self.latest, false);
        let (mut added, mut removed) = (features.occupied(), Bitboard::EMPTY);
        for (index, end) in self.ends.iter().enumerate() {
            let changes = features.changes(end);
            let (add, remove) = (changes & features.occupied(), changes & end.occupied());
            if add.count() + remove.count() < added.count() + removed.count() {
                (chain, follows, added, removed) = (index, true, add, remove);
            }
        }
        let (start, row) = (self.terms.len(), self.len());
        for (squares, board, sign) in [(added, features, 1.0), (removed, &self.ends[chain], -1.0)] {
            for square in squares {
                let (input, value) = encoding.input(board.at(square));
                self.terms.push(Term { input: input as u32, value: sign * value });
            }
        }
        self.chains[chain].push(Board { terms: start..self.terms.len(), row, follows });
        (self.ends[chain], self.latest) = (*features, chain);
    }

    #[inline(always)]
    fn boards(&self) -> impl DoubleEndedIterator<Item = &Board> {
        self.chains[0].iter().chain(&self.chains[1])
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
        for board in self.boards() {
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
            sums[board.row * width + column..][..WIDE].copy_from_slice(&running);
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
        for board in self.boards().rev() {
            let slopes = &slopes[board.row * width + column..][..WIDE];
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

    /// Adds the skip connection to each position's one logit. A position is `sides` boards, the mover's first.
    #[inline(always)]
    pub(super) fn skip_forward(&self, weights: &[f32], logits: &mut [f32], sides: usize) {
        let mut running = 0.0;
        for board in self.boards() {
            let terms = self.terms[board.terms.clone()].iter();
            let sum: f32 = terms.map(|term| term.value * weights[term.input as usize]).sum();
            running = if board.follows { running + sum } else { sum };
            if board.row % sides == 0 {
                logits[board.row / sides] += running;
            }
        }
    }

    #[inline(always)]
    pub(super) fn skip_backward(&self, slopes: &[f32], gradient: &mut [f32], sides: usize) {
        let mut running = 0.0;
        for board in self.boards().rev() {
            if board.row % sides == 0 {
                running += slopes[board.row / sides];
            }
            for term in &self.terms[board.terms.clone()] {
                gradient[term.input as usize] += term.value * running;
            }
            if !board.follows {
                running = 0.0;
            }
        }
    }
}
