//! SOAP's changes of coordinates for one layer; `train/soap.rs` has the formulas.
//!
//! Padding has no gradient, so in a basis it stays the identity.

use rayon::prelude::*;

use super::layout::Block;
use super::matrix::{ROW_MULTIPLE, add_scaled, dot, multiply};
use crate::net::SquareMatrix;
use crate::net::simd::{F32s, Isa, Kernel, Simd};
use crate::train::soap::{PRODUCT_RATE, RIDGE};

/// Rows of a product in one job for rayon.
const JOB_ROWS: usize = 12 * ROW_MULTIPLE;

/// Rows of `width` vectors, and a multiple of 16 of them.
#[derive(Clone)]
pub(super) struct Matrix {
    pub(super) vectors: Vec<F32s>,
    pub(super) width: usize,
}

impl Matrix {
    fn zeros(rows: usize, width: usize) -> Self {
        Self { vectors: vec![F32s::ZERO; rows * width], width }
    }

    fn rows(&self) -> usize {
        self.vectors.len() / self.width
    }

    fn at(&mut self, row: usize, column: usize) -> &mut f32 {
        &mut self.vectors[row * self.width + column / F32s::LANES].0[column % F32s::LANES]
    }

    fn times(&self, other: &Self, path: Isa) -> Self {
        let mut product = Self::zeros(self.rows(), other.width);
        let jobs = product.vectors.par_chunks_mut(JOB_ROWS * other.width);
        jobs.zip(self.vectors.par_chunks(JOB_ROWS * self.width))
            .for_each(|(product, rows)| path.run(Work::Multiply { rows, other, product }));
        product
    }

    fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.width * F32s::LANES, self.rows() / F32s::LANES);
        super::matrix::transpose(&self.vectors, self.width, &mut transposed.vectors);
        transposed
    }

    fn squared(mut self) -> Self {
        F32s::lanes_mut(&mut self.vectors).iter_mut().for_each(|value| *value *= *value);
        self
    }
}

/// The coordinates of a layer's inputs or outputs.
struct Side {
    /// Where each of the tensor's own rows or columns lies among the padded ones.
    places: Vec<usize>,
    mean: Matrix,
    /// A row for each eigenvector, and its transpose.
    basis: Matrix,
    inverse: Matrix,
}

impl Side {
    fn new(places: Vec<usize>, size: usize, [mean, basis]: [&SquareMatrix; 2]) -> Self {
        let pad = |square: &SquareMatrix, diagonal: f32| {
            let mut matrix = Matrix::zeros(size, size / F32s::LANES);
            (0..size).for_each(|index| *matrix.at(index, index) = diagonal);
            for (index, &value) in square.values.iter().enumerate() {
                *matrix.at(places[index / square.side], places[index % square.side]) = value;
            }
            matrix
        };
        let mean = pad(mean, 0.0);
        let basis = pad(basis, 1.0);
        Self { places, mean, inverse: basis.transposed(), basis }
    }

    fn bases(&self) -> [SquareMatrix; 2] {
        [&self.mean, &self.basis].map(|matrix| {
            let lanes = F32s::lanes(&matrix.vectors);
            let size = matrix.rows();
            let row = |row: usize| self.places.iter().map(move |column| lanes[row * size + column]);
            SquareMatrix {
                side: self.places.len(),
                values: self.places.iter().copied().flat_map(row).collect(),
            }
        })
    }

    /// Moves the basis, and returns what takes the old coordinates to the new.
    fn refresh(&mut self, path: Isa) -> Matrix {
        let mut mean = self.mean.clone();
        let size = self.mean.rows();
        let trace = (0..size).map(|index| *mean.at(index, index)).sum::<f32>().max(f32::MIN_POSITIVE);
        F32s::lanes_mut(&mut mean.vectors).iter_mut().for_each(|value| *value /= trace);
        (0..size).for_each(|index| *mean.at(index, index) += RIDGE as f32);
        self.basis = self.basis.times(&mean, path);
        path.run(Work::Orthonormalise(&mut self.basis));
        let change = self.basis.times(&self.inverse, path);
        self.inverse = self.basis.transposed();
        change
    }
}

pub(super) struct Preconditioner {
    path: Isa,
    /// The inputs' and the outputs'.
    sides: [Option<Side>; 2],
}

impl Preconditioner {
    /// Takes a mean and a basis from `bases` for each side that has a size.
    pub(super) fn new<'a>(
        path: Isa,
        block: &Block,
        sizes: [Option<usize>; 2],
        bases: &mut impl Iterator<Item = &'a [SquareMatrix; 2]>,
    ) -> Self {
        let mut side =
            |places: Option<Vec<usize>>, size| Some(Side::new(places?, size, bases.next()?.each_ref()));
        let rows = sizes[0].map(|rows| (0..rows).map(|row| block.padded_row(row)).collect());
        let columns = sizes[1].map(|columns| (0..columns).collect());
        Self {
            path,
            sides: [side(rows, block.range.len() / block.width), side(columns, block.width * F32s::LANES)],
        }
    }

    pub(super) fn bases(&self) -> impl Iterator<Item = SquareMatrix> {
        self.sides.iter().flatten().flat_map(Side::bases)
    }

    /// Adds the gradient's two products to their running means.
    pub(super) fn accumulate(&mut self, gradient: &Matrix) {
        let transposed = gradient.transposed();
        for (side, (a, b)) in self.sides.iter_mut().zip([(gradient, &transposed), (&transposed, gradient)]) {
            let Some(side) = side else { continue };
            let product = a.times(b, self.path);
            for (mean, new) in
                F32s::lanes_mut(&mut side.mean.vectors).iter_mut().zip(F32s::lanes(&product.vectors))
            {
                *mean += PRODUCT_RATE as f32 * (new - *mean);
            }
        }
    }

    /// Moves the bases, and carries Adam's mean and mean square along.
    pub(super) fn refresh_bases(&mut self, [mean, squares]: [&mut [F32s]; 2], width: usize) {
        let [left, right] =
            self.sides.each_mut().map(|side| side.as_mut().map(|side| side.refresh(self.path)));
        let linear = [left, right.map(|change| change.transposed())];
        let quadratic = linear.clone().map(|change| change.map(Matrix::squared));
        for (moment, [left, right]) in [(mean, linear), (squares, quadratic)] {
            let carried =
                self.between(left.as_ref(), &Matrix { vectors: moment.to_vec(), width }, right.as_ref());
            moment.copy_from_slice(&carried.vectors);
        }
    }

    pub(super) fn project(&self, matrix: &Matrix) -> Matrix {
        let [inputs, outputs] = self.sides.each_ref().map(Option::as_ref);
        self.between(inputs.map(|side| &side.basis), matrix, outputs.map(|side| &side.inverse))
    }

    pub(super) fn project_back(&self, matrix: &Matrix) -> Matrix {
        let [inputs, outputs] = self.sides.each_ref().map(Option::as_ref);
        self.between(inputs.map(|side| &side.inverse), matrix, outputs.map(|side| &side.basis))
    }

    fn between(&self, left: Option<&Matrix>, matrix: &Matrix, right: Option<&Matrix>) -> Matrix {
        match (left.map(|left| left.times(matrix, self.path)), right) {
            (product, Some(right)) => product.as_ref().unwrap_or(matrix).times(right, self.path),
            (product, None) => product.unwrap_or_else(|| matrix.clone()),
        }
    }
}

enum Work<'a> {
    Multiply { rows: &'a [F32s], other: &'a Matrix, product: &'a mut [F32s] },
    Orthonormalise(&'a mut Matrix),
}

impl Kernel for Work<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self {
            Self::Multiply { rows, other, product } => {
                multiply::<S, false, false>(simd, F32s::lanes(rows), &other.vectors, product, other.width);
            }
            Self::Orthonormalise(Matrix { vectors, width }) => {
                for start in (0..vectors.len()).step_by(*width) {
                    let (done, rest) = vectors.split_at_mut(start);
                    let row = &mut rest[..*width];
                    // Gram-Schmidt, twice, since once leaves rounding errors as large as a short row.
                    for earlier in done.chunks_exact(*width).chain(done.chunks_exact(*width)) {
                        add_scaled(simd, row, -dot(simd, row, earlier), earlier);
                    }
                    let shrink = simd.splat(dot(simd, row, row).sqrt().recip());
                    for vector in row {
                        *vector = simd.mul(*vector, shrink);
                    }
                }
            }
        }
    }
}
