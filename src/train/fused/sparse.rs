//! The first layer, as sums of rows.
//!
//! The boards of one game share most of their pieces, so a board is written as changes to an earlier
//! one whenever that takes fewer rows. There are two chains of such boards, one for each side's view.

use std::ops::Range;

use shakmaty::Bitboard;

use crate::net::simd::{F32s, Simd, by_columns};
use crate::net::{Encoding, Features};

/// A row of the layer, and its factor. The bias is the row after the last input's.
#[derive(Clone, Copy)]
struct Term {
    row: u32,
    value: f32,
}

struct Board {
    terms: Range<usize>,
    /// Its place among the tile's boards.
    place: usize,
    /// Whether the terms are changes to the last board before it in its chain that is no branch.
    follows: bool,
    /// Whether no board follows it, as none follows the position after a random move.
    is_branch: bool,
}

/// The inputs of a tile's boards.
#[derive(Default)]
pub(super) struct Inputs {
    terms: Vec<Term>,
    chains: [Vec<Board>; 2],
    /// The board at the end of each chain.
    ends: [Features; 2],
    /// The chain whose end is newer.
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
    pub(super) fn push(&mut self, features: &Features, encoding: Encoding, is_branch: bool) {
        let (mut chain, mut follows) = (1 - self.latest, false);
        let (mut added, mut removed) = (features.occupied(), Bitboard::EMPTY);
        for (index, end) in self.ends.iter().enumerate() {
            let changes = features.changes(end);
            let (add, remove) = (changes & features.occupied(), changes & end.occupied());
            if add.count() + remove.count() < added.count() + removed.count() {
                (chain, follows, added, removed) = (index, true, add, remove);
            }
        }
        let (start, place) = (self.terms.len(), self.len());
        if !follows {
            self.terms.push(Term { row: usize::from(encoding) as u32, value: 1.0 });
        }
        for (squares, board, sign) in [(added, features, 1.0), (removed, &self.ends[chain], -1.0)] {
            for square in squares {
                let (input, value) = encoding.input(board.at(square));
                self.terms.push(Term { row: input as u32, value: sign * value });
            }
        }
        self.chains[chain].push(Board { terms: start..self.terms.len(), place, follows, is_branch });
        if !is_branch {
            (self.ends[chain], self.latest) = (*features, chain);
        }
    }

    #[inline(always)]
    fn boards(&self) -> impl DoubleEndedIterator<Item = &Board> {
        self.chains[0].iter().chain(&self.chains[1])
    }

    /// Sets each board's row of `sums` to the sum of its rows of `layer`.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, layer: &[F32s], sums: &mut [F32s], width: usize) {
        by_columns!(width, self.gather(simd, layer, sums, width));
    }

    #[inline(always)]
    fn gather<S: Simd, const WIDE: usize>(
        &self,
        simd: S,
        layer: &[F32s],
        sums: &mut [F32s],
        width: usize,
        column: usize,
    ) -> usize {
        let mut trunk = [F32s::ZERO; WIDE];
        for board in self.boards() {
            let mut sum = if board.follows { trunk } else { [F32s::ZERO; WIDE] };
            for term in &self.terms[board.terms.clone()] {
                let (value, row) =
                    (simd.splat(term.value), &layer[term.row as usize * width + column..][..WIDE]);
                for offset in 0..WIDE {
                    sum[offset] = simd.mul_add(value, row[offset], sum[offset]);
                }
            }
            sums[board.place * width + column..][..WIDE].copy_from_slice(&sum);
            if !board.is_branch {
                trunk = sum;
            }
        }
        WIDE
    }

    /// Adds each board's row of `deltas` to its rows of `gradient`.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(&self, simd: S, deltas: &[F32s], gradient: &mut [F32s], width: usize) {
        by_columns!(width, self.scatter(simd, deltas, gradient, width));
    }

    #[inline(always)]
    fn scatter<S: Simd, const WIDE: usize>(
        &self,
        simd: S,
        deltas: &[F32s],
        gradient: &mut [F32s],
        width: usize,
        column: usize,
    ) -> usize {
        // A board's terms also feed the boards that follow it.
        let mut followers = [F32s::ZERO; WIDE];
        for board in self.boards().rev() {
            let (row, mut delta) = (&deltas[board.place * width + column..][..WIDE], [F32s::ZERO; WIDE]);
            if !board.is_branch {
                std::mem::swap(&mut delta, &mut followers);
            }
            for offset in 0..WIDE {
                delta[offset] = simd.add(delta[offset], row[offset]);
            }
            for term in &self.terms[board.terms.clone()] {
                let (value, sums) =
                    (simd.splat(term.value), &mut gradient[term.row as usize * width + column..][..WIDE]);
                for offset in 0..WIDE {
                    sums[offset] = simd.mul_add(value, delta[offset], sums[offset]);
                }
            }
            if board.follows {
                for offset in 0..WIDE {
                    followers[offset] = simd.add(followers[offset], delta[offset]);
                }
            }
        }
        WIDE
    }

    /// Adds the skip connection to each position's one output. A position is `sides` boards, the mover's first.
    #[inline(always)]
    pub(super) fn skip_forward(&self, weights: &[f32], outputs: &mut [f32], sides: usize) {
        let mut trunk = 0.0;
        for board in self.boards() {
            let own: f32 =
                self.pieces(board).iter().map(|term| term.value * weights[term.row as usize]).sum();
            let sum = if board.follows { trunk + own } else { own };
            if board.place % sides == 0 {
                outputs[board.place / sides] += sum;
            }
            if !board.is_branch {
                trunk = sum;
            }
        }
    }

    #[inline(always)]
    pub(super) fn skip_backward(&self, deltas: &[f32], gradient: &mut [f32], sides: usize) {
        let mut followers = 0.0;
        for board in self.boards().rev() {
            let own = if board.place % sides == 0 { deltas[board.place / sides] } else { 0.0 };
            let delta = if board.is_branch { own } else { own + std::mem::take(&mut followers) };
            for term in self.pieces(board) {
                gradient[term.row as usize] += term.value * delta;
            }
            if board.follows {
                followers += delta;
            }
        }
    }

    /// A board's terms but for the bias.
    #[inline(always)]
    fn pieces(&self, board: &Board) -> &[Term] {
        &self.terms[board.terms.start + usize::from(!board.follows)..board.terms.end]
    }
}
