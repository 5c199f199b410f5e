//! The first layer, as sums of rows.
//!
//! The boards of one game share most of their inputs, so a board is written as changes to an earlier
//! one unless more squares differ than it has pieces. There are two chains of such boards, one for each side's view.

use std::ops::Range;

use shakmaty::ByColor;

use super::rows::{Exact, Rows};
use crate::net::simd::{Change, F32s, Simd, by_columns};
use crate::net::{Architecture, Changes, Encoder, Encoding, Keys, Placement, Planes};

/// The rows of a large layer lie beyond the near caches, so each is asked for this many terms early.
const AHEAD: usize = 12;

/// A row of the layer, and its factor. The bias is the row after the last input's.
#[derive(Clone, Copy, Default)]
struct Term {
    row: u32,
    value: f32,
}

struct Board {
    terms: Range<usize>,
    /// No term for a piece lies past this one.
    pieces_end: usize,
    /// Its place among the tile's boards.
    place: usize,
    /// Whether the terms are changes to the last board before it in its chain that is no branch.
    follows: bool,
    /// Whether no board follows it, as none follows the position after a random move.
    is_branch: bool,
}

#[derive(Default)]
struct Chain {
    /// Those past the last board's are left from earlier tiles.
    terms: Vec<Term>,
    boards: Vec<Board>,
    /// The last board that is no branch, and the place of its planes.
    end: Option<(Placement, usize)>,
}

impl Chain {
    /// Writes a new board's terms, and returns where they lie.
    #[inline(always)]
    fn add_terms(
        &mut self,
        bias: Option<Term>,
        changes: &[Change],
        keys: &Keys,
        encoding: Encoding,
    ) -> Range<usize> {
        let start = self.boards.last().map_or(0, |board| board.terms.end);
        let first_change = start + usize::from(bias.is_some());
        let end = first_change + changes.len();
        if self.terms.len() <= end {
            self.terms.resize(end + 1, Term::default());
        }
        // With no bias, the first change takes this place.
        self.terms[start] = bias.unwrap_or_default();
        let terms = &mut self.terms[first_change..end];
        for (term, change) in terms.iter_mut().zip(changes) {
            *term = Term { row: keys.input(change.feature) as u32, value: change.sign.into() };
        }
        if encoding != Encoding::Planes {
            for term in terms {
                let (row, value) = encoding.row(term.row as usize);
                *term = Term { row: row as u32, value: term.value * value };
            }
        }
        start..end
    }
}

/// The inputs of a tile's boards.
pub(super) struct Inputs {
    encoder: Encoder,
    bias: Term,
    chains: ByColor<Chain>,
    /// Room for the end of each chain, and for a new board.
    planes: Box<[Planes; 3]>,
    changes: Changes,
}

impl Inputs {
    pub(super) fn new(architecture: &Architecture) -> Self {
        Self {
            encoder: architecture.encoder(),
            bias: Term { row: architecture.widths()[0] as u32, value: 1.0 },
            chains: ByColor::default(),
            planes: Box::new([Planes::EMPTY; 3]),
            changes: Changes::default(),
        }
    }

    pub(super) fn clear(&mut self) {
        for chain in self.chains.iter_mut() {
            chain.boards.clear();
            chain.end = None;
        }
    }

    pub(super) fn len(&self) -> usize {
        self.chains.white.boards.len() + self.chains.black.boards.len()
    }

    /// Adds a board for each side that sees the position, the mover first.
    #[inline(always)]
    pub(super) fn push<S: Simd>(
        &mut self,
        simd: S,
        shape: &Architecture,
        placement: &Placement,
        is_branch: bool,
    ) {
        let is_free =
            |place: &usize| self.chains.iter().all(|chain| chain.end.is_none_or(|(_, end)| end != *place));
        let new = (0..2).find(is_free).unwrap_or(2);
        self.encoder.fill(placement, &mut self.planes[new]);
        let encoder = &self.encoder;
        let planes = &self.planes[new];
        // Both sides nearly always have the same end, and then share the changes from it.
        let mut compared = None;
        let mut after_pieces = 0;
        for side in [placement.turn, !placement.turn].into_iter().take(shape.sides()) {
            let perspective = encoder.perspective(placement, side);
            let place = self.len();
            let chain = self.chains.get_mut(side);
            let is_near = |(end, _): &(Placement, usize)| {
                encoder.perspective(end, side) == perspective
                    && end.distance(placement) < placement.occupied().count()
            };
            let end = chain.end.filter(is_near).map(|(_, end)| end);
            if compared.replace(end) != Some(end) {
                let base = end.map_or(&Planes::EMPTY, |end| &self.planes[end]);
                encoder.compare(simd, base, planes, &mut self.changes, |_| ());
                after_pieces = self.changes.after_pieces();
            }
            let follows = end.is_some();
            let bias = (!follows).then_some(self.bias);
            let terms = chain.add_terms(bias, self.changes.list(), encoder.keys(perspective), shape.encoding);
            chain.boards.push(Board {
                pieces_end: terms.end - after_pieces,
                terms,
                place,
                follows,
                is_branch,
            });
            if !is_branch {
                chain.end = Some((*placement, new));
            }
        }
    }

    /// Each board, with all the terms of its chain.
    #[inline(always)]
    fn boards(&self) -> impl DoubleEndedIterator<Item = (&Board, &[Term])> {
        let ByColor { white, black } = &self.chains;
        let black = black.boards.iter().map(|board| (board, &black.terms[..]));
        white.boards.iter().map(|board| (board, &white.terms[..])).chain(black)
    }

    /// Sets each board's row of `sums` to the sum of its rows of `layer`.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, layer: impl Rows, sums: &mut [F32s], width: usize) {
        by_columns!(width, self.gather(simd, layer, sums, width));
    }

    #[inline(always)]
    fn gather<S: Simd, const WIDE: usize>(
        &self,
        simd: S,
        layer: impl Rows,
        sums: &mut [F32s],
        width: usize,
        column: usize,
    ) -> usize {
        let mut trunk = [F32s::ZERO; WIDE];
        for (board, terms) in self.boards() {
            let mut sum = if board.follows { trunk } else { [F32s::ZERO; WIDE] };
            for (index, term) in board.terms.clone().zip(&terms[board.terms.clone()]) {
                if let Some(coming) = terms.get(index + AHEAD) {
                    layer.prefetch::<WIDE>(coming.row as usize, column);
                }
                let value = simd.splat(term.value);
                let row = layer.read::<S, WIDE>(simd, term.row as usize, column);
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
        for (board, terms) in self.boards().rev() {
            let row = &deltas[board.place * width + column..][..WIDE];
            let mut delta = [F32s::ZERO; WIDE];
            if !board.is_branch {
                std::mem::swap(&mut delta, &mut followers);
            }
            for offset in 0..WIDE {
                delta[offset] = simd.add(delta[offset], row[offset]);
            }
            for (index, term) in board.terms.clone().zip(&terms[board.terms.clone()]).rev() {
                if let Some(coming) = terms.get(index.wrapping_sub(AHEAD)) {
                    Exact { vectors: gradient, width }.prefetch::<WIDE>(coming.row as usize, column);
                }
                let value = simd.splat(term.value);
                let sums = &mut gradient[term.row as usize * width + column..][..WIDE];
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
        for (board, terms) in self.boards() {
            let own: f32 =
                board.pieces(terms, weights.len()).map(|term| term.value * weights[term.row as usize]).sum();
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
        for (board, terms) in self.boards().rev() {
            let own = if board.place % sides == 0 { deltas[board.place / sides] } else { 0.0 };
            let delta = if board.is_branch { own } else { own + std::mem::take(&mut followers) };
            for term in board.pieces(terms, gradient.len()) {
                gradient[term.row as usize] += term.value * delta;
            }
            if board.follows {
                followers += delta;
            }
        }
    }
}

impl Board {
    /// Its terms for the pieces, which have the first `rows`.
    #[inline(always)]
    fn pieces<'a>(&self, terms: &'a [Term], rows: usize) -> impl Iterator<Item = &'a Term> {
        terms[self.terms.start..self.pieces_end].iter().filter(move |term| (term.row as usize) < rows)
    }
}
