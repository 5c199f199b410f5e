//! Which inputs each board of a batch has, and which boards have each input.
//!
//! A GPU waits for the first of these and for sampling, so they run on every core.

use rayon::prelude::*;

use crate::net::simd::{Isa, Kernel, Simd};
use crate::net::{Architecture, Changes, Encoder, Planes};
use crate::train::sample::Sample;

/// Inputs in one job for rayon.
const JOB_INPUTS: usize = 64;

/// Lists of numbers, end to end.
pub(super) struct Lists {
    pub(super) items: Vec<i32>,
    /// Where each list starts, and where the last one ends.
    pub(super) starts: Vec<i32>,
}

impl Lists {
    /// The inputs of each board and each side that sees it, in so many `parts`.
    pub(super) fn by_board(samples: &[Sample], shape: &Architecture, parts: usize) -> Vec<Self> {
        let encoder = shape.encoder();
        let path = Isa::best();
        let encode = |samples| path.run(Encode { samples, encoder: &encoder, sides: shape.sides() });
        samples.par_chunks(samples.len().div_ceil(parts).max(1)).map(encode).collect()
    }

    /// The boards of each of the `inputs`, also in parts.
    pub(super) fn by_input(by_board: &[Self], inputs: usize) -> Vec<Self> {
        let first_board = |part: usize| by_board[..part].iter().map(Self::len).sum();
        let transpose = |(index, part): (usize, &Self)| part.transposed(inputs, first_board(index));
        let transposed: Vec<Self> = by_board.par_iter().enumerate().map(transpose).collect();
        let join = |first: usize| {
            let mut joined = Self::empty();
            for input in first..inputs.min(first + JOB_INPUTS) {
                transposed.iter().for_each(|part| joined.items.extend_from_slice(part.get(input)));
                joined.end_list();
            }
            joined
        };
        (0..inputs).into_par_iter().step_by(JOB_INPUTS).map(join).collect()
    }

    fn empty() -> Self {
        Self { items: Vec::new(), starts: vec![0] }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn get(&self, list: usize) -> &[i32] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }

    fn end_list(&mut self) {
        self.starts.push(self.items.len() as i32);
    }

    /// For each of the `inputs`, the lists that hold it, which are numbered from `first`.
    fn transposed(&self, inputs: usize, first: usize) -> Self {
        let mut starts = vec![0; inputs + 1];
        self.items.iter().for_each(|&input| starts[input as usize + 1] += 1);
        (0..inputs).for_each(|input| starts[input + 1] += starts[input]);
        let mut items = vec![0; self.items.len()];
        let mut next = starts.clone();
        for list in 0..self.len() {
            for &input in self.get(list) {
                items[next[input as usize] as usize] = (first + list) as i32;
                next[input as usize] += 1;
            }
        }
        Self { items, starts }
    }
}

/// [`Encoder::active`] for many boards.
struct Encode<'a> {
    samples: &'a [Sample],
    encoder: &'a Encoder,
    sides: usize,
}

impl Kernel for Encode<'_> {
    type Output = Lists;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Lists {
        let Self { samples, encoder, sides } = self;
        let mut lists = Lists::empty();
        let mut planes = Planes::EMPTY;
        let mut active = Changes::default();
        for (placement, _) in samples.iter().flat_map(Sample::queries) {
            encoder.fill(placement, &mut planes);
            encoder.compare(simd, &Planes::EMPTY, &planes, &mut active, |_| ());
            for side in [placement.turn, !placement.turn].into_iter().take(sides) {
                let keys = encoder.keys(encoder.perspective(placement, side));
                lists.items.extend(active.list().iter().map(|change| keys.input(change.feature) as i32));
                lists.end_list();
            }
        }
        lists
    }
}
