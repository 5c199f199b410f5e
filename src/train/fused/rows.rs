//! The first layer's rows as the forward pass reads them.
//!
//! Fetching rows is most of that pass, so training reads a copy in bf16, which is half the size.
//! The weights themselves, their gradients and all sums stay in f32.

use rayon::prelude::*;
use tercet_engine::internal::support::memory::{HugeSlice, prefetch};

use crate::net::simd::{Bf16s, F32s, Isa, Kernel, Simd};

/// Rows in one job for rayon.
const JOB_ROWS: usize = 256;

/// A table of rows. `WIDE` vectors are read at a time, from an even `column` on.
pub(super) trait Rows: Copy {
    fn read<S: Simd, const WIDE: usize>(self, simd: S, row: usize, column: usize) -> [F32s; WIDE];

    fn prefetch<const WIDE: usize>(self, row: usize, column: usize);
}

#[derive(Clone, Copy)]
pub(super) struct Exact<'a> {
    pub(super) vectors: &'a [F32s],
    pub(super) width: usize,
}

impl Rows for Exact<'_> {
    #[inline(always)]
    fn read<S: Simd, const WIDE: usize>(self, _: S, row: usize, column: usize) -> [F32s; WIDE] {
        let mut vectors = [F32s::ZERO; WIDE];
        vectors.copy_from_slice(&self.vectors[row * self.width + column..][..WIDE]);
        vectors
    }

    #[inline(always)]
    fn prefetch<const WIDE: usize>(self, row: usize, column: usize) {
        let start = self.vectors.as_ptr().wrapping_add(row * self.width + column);
        (0..WIDE).for_each(|offset| prefetch(start.wrapping_add(offset)));
    }
}

/// A copy of a table in bf16.
pub(super) struct Bf16Table {
    pairs: HugeSlice<Bf16s>,
    /// Of the original, in vectors.
    width: usize,
}

impl Bf16Table {
    pub(super) fn zeros(rows: usize, width: usize) -> Self {
        Self { pairs: vec![Bf16s::default(); rows * width.div_ceil(2)].into(), width }
    }

    pub(super) fn copy(&mut self, original: &[F32s], path: Isa) {
        let width = self.width;
        let jobs = self.pairs.par_chunks_mut(JOB_ROWS * width.div_ceil(2));
        jobs.zip(original.par_chunks(JOB_ROWS * width))
            .for_each(|(pairs, original)| path.run(Round { original, pairs, width }));
    }

    pub(super) fn rows(&self) -> Rounded<'_> {
        Rounded { pairs: &self.pairs, width: self.width.div_ceil(2) }
    }
}

struct Round<'a> {
    original: &'a [F32s],
    pairs: &'a mut [Bf16s],
    width: usize,
}

impl Kernel for Round<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let rows = self.original.chunks_exact(self.width);
        for (row, pairs) in rows.zip(self.pairs.chunks_exact_mut(self.width.div_ceil(2))) {
            for (pair, vectors) in pairs.iter_mut().zip(row.chunks(2)) {
                *pair = Bf16s::round(&vectors[0], vectors.get(1).unwrap_or(&F32s::ZERO));
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rounded<'a> {
    pairs: &'a [Bf16s],
    /// In pairs.
    width: usize,
}

impl Rows for Rounded<'_> {
    #[inline(always)]
    fn read<S: Simd, const WIDE: usize>(self, simd: S, row: usize, column: usize) -> [F32s; WIDE] {
        debug_assert!(column.is_multiple_of(2));
        let pairs = &self.pairs[row * self.width + column / 2..][..WIDE.div_ceil(2)];
        let mut vectors = [F32s::ZERO; WIDE];
        for offset in 0..WIDE {
            vectors[offset] = simd.widen(pairs[offset / 2])[offset % 2];
        }
        vectors
    }

    #[inline(always)]
    fn prefetch<const WIDE: usize>(self, row: usize, column: usize) {
        let start = self.pairs.as_ptr().wrapping_add(row * self.width + column / 2);
        (0..WIDE.div_ceil(2)).for_each(|offset| prefetch(start.wrapping_add(offset)));
    }
}
