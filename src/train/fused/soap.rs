//! SOAP's changes of coordinates for one layer; `train/soap.rs` has the formulas.
//!
//! Padding has no gradient, so in a basis it stays the identity.

use rayon::prelude::*;

use super::layout::Block;
use super::matrix::{ROW_MULTIPLE, add_scaled, dot, multiply, transpose};
use crate::net::SquareMatrix;
use crate::net::simd::{F32s, Isa, Kernel, Simd};
use crate::train::soap::{PRODUCT_RATE, RIDGE};

/// Rows of a product in one job for rayon.
pub(super) const JOB_ROWS: usize = 6 * ROW_MULTIPLE;
/// Rows of a gradient in one job that sums their products.
const SUMMED_ROWS: usize = 8 * JOB_ROWS;
/// Rows that are made orthonormal on one thread, before all threads take them out of the later ones.
const PANEL_ROWS: usize = 8;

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
        product(&self.vectors, &other.vectors, other.width, path)
    }

    fn transposed(&self) -> Self {
        transposed(&self.vectors, self.width)
    }

    /// Gram-Schmidt on the rows, twice, since once leaves rounding errors as large as a short row.
    fn orthonormalise(&mut self, path: Isa) {
        let width = self.width;
        for _ in 0..2 {
            let mut later = &mut self.vectors[..];
            while let Some(panel) = later.split_off_mut(..PANEL_ROWS * width) {
                path.run(Work::Orthonormalise { rows: panel, width });
                let jobs = later.par_chunks_mut(PANEL_ROWS * width);
                jobs.for_each(|rows| path.run(Work::TakeOut { panel, rows, width }));
            }
        }
    }

    fn squared(mut self) -> Self {
        F32s::lanes_mut(&mut self.vectors).iter_mut().for_each(|value| *value *= *value);
        self
    }
}

/// `left` times `right`, whose rows are `width` vectors long.
fn product(left: &[F32s], right: &[F32s], width: usize, path: Isa) -> Matrix {
    let left_width = right.len() / width / F32s::LANES;
    let mut product = Matrix::zeros(left.len() / left_width, width);
    let jobs = product.vectors.par_chunks_mut(JOB_ROWS * width).zip(left.par_chunks(JOB_ROWS * left_width));
    jobs.for_each(|(product, rows)| path.run(Work::Multiply { rows, right, product, width }));
    product
}

fn transposed(matrix: &[F32s], width: usize) -> Matrix {
    let mut transposed = Matrix::zeros(width * F32s::LANES, matrix.len() / width / F32s::LANES);
    transpose(matrix, width, &mut transposed.vectors);
    transposed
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

    /// Moves the running mean towards the sum of `products`.
    fn accumulate(&mut self, products: &[Matrix]) {
        let length = PANEL_ROWS * self.mean.width;
        self.mean.vectors.par_chunks_mut(length).enumerate().for_each(|(job, means)| {
            let means = F32s::lanes_mut(means);
            means.iter_mut().for_each(|mean| *mean *= 1.0 - PRODUCT_RATE as f32);
            for product in products {
                for (mean, new) in means.iter_mut().zip(F32s::lanes(&product.vectors[job * length..])) {
                    *mean += PRODUCT_RATE as f32 * new;
                }
            }
        });
    }

    /// Moves the basis, and returns what takes the old coordinates to the new.
    fn refresh(&mut self, path: Isa) -> Matrix {
        let mut mean = self.mean.clone();
        let size = self.mean.rows();
        let trace = (0..size).map(|index| *mean.at(index, index)).sum::<f32>().max(f32::MIN_POSITIVE);
        F32s::lanes_mut(&mut mean.vectors).iter_mut().for_each(|value| *value /= trace);
        (0..size).for_each(|index| *mean.at(index, index) += RIDGE as f32);
        self.basis = self.basis.times(&mean, path);
        self.basis.orthonormalise(path);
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
    pub(super) fn accumulate(&mut self, gradient: &[F32s], width: usize) {
        let path = self.path;
        let [inputs, outputs] = &mut self.sides;
        if let Some(inputs) = inputs {
            let transposed = transposed(gradient, width);
            inputs.accumulate(&[product(gradient, &transposed.vectors, transposed.width, path)]);
        }
        if let Some(outputs) = outputs {
            let square = |rows| {
                let mut square = Matrix::zeros(width * F32s::LANES, width);
                path.run(Work::Square { rows, square: &mut square });
                square
            };
            outputs.accumulate(&gradient.par_chunks(SUMMED_ROWS * width).map(square).collect::<Vec<_>>());
        }
    }

    /// Whether the inputs have a basis, so that each row's change depends on all the rows.
    pub(super) fn mixes_rows(&self) -> bool {
        self.sides[0].is_some()
    }

    /// Moves the bases, and carries Adam's mean and mean square along.
    pub(super) fn refresh_bases(&mut self, [mean, squares]: [&mut [F32s]; 2], width: usize) {
        let [left, right] =
            self.sides.each_mut().map(|side| side.as_mut().map(|side| side.refresh(self.path)));
        let linear = [left, right.map(|change| change.transposed())];
        let quadratic = linear.clone().map(|change| change.map(Matrix::squared));
        for (moment, [left, right]) in [(mean, linear), (squares, quadratic)] {
            let carried = self.between(left.as_ref(), moment, width, right.as_ref());
            moment.copy_from_slice(&carried.vectors);
        }
    }

    pub(super) fn project(&self, rows: &[F32s], width: usize) -> Matrix {
        let [inputs, outputs] = self.sides.each_ref().map(Option::as_ref);
        self.between(inputs.map(|side| &side.basis), rows, width, outputs.map(|side| &side.inverse))
    }

    pub(super) fn project_back(&self, rows: &[F32s], width: usize) -> Matrix {
        let [inputs, outputs] = self.sides.each_ref().map(Option::as_ref);
        self.between(inputs.map(|side| &side.inverse), rows, width, outputs.map(|side| &side.basis))
    }

    fn between(&self, left: Option<&Matrix>, rows: &[F32s], width: usize, right: Option<&Matrix>) -> Matrix {
        match (left.map(|left| product(&left.vectors, rows, width, self.path)), right) {
            (Some(half), Some(right)) => half.times(right, self.path),
            (Some(half), None) => half,
            (None, Some(right)) => product(rows, &right.vectors, width, self.path),
            (None, None) => Matrix { vectors: rows.to_vec(), width },
        }
    }
}

enum Work<'a> {
    Multiply {
        rows: &'a [F32s],
        right: &'a [F32s],
        product: &'a mut [F32s],
        width: usize,
    },
    /// The rows' transpose times the rows.
    Square {
        rows: &'a [F32s],
        square: &'a mut Matrix,
    },
    Orthonormalise {
        rows: &'a mut [F32s],
        width: usize,
    },
    /// Makes the rows orthogonal to the panel's, which are orthonormal.
    TakeOut {
        panel: &'a [F32s],
        rows: &'a mut [F32s],
        width: usize,
    },
}

impl Kernel for Work<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self {
            Self::Multiply { rows, right, product, width } => {
                multiply::<S, false, false>(simd, F32s::lanes(rows), right, product, width);
            }
            Self::Square { rows, square } => {
                multiply::<S, true, false>(simd, F32s::lanes(rows), rows, &mut square.vectors, square.width);
            }
            Self::Orthonormalise { rows, width } => {
                for start in (0..rows.len()).step_by(width) {
                    let (done, rest) = rows.split_at_mut(start);
                    let row = &mut rest[..width];
                    take_out(simd, done, row);
                    let shrink = simd.splat(dot(simd, row, row).sqrt().recip());
                    for vector in row {
                        *vector = simd.mul(*vector, shrink);
                    }
                }
            }
            Self::TakeOut { panel, rows, width } => {
                for row in rows.chunks_exact_mut(width) {
                    take_out(simd, panel, row);
                }
            }
        }
    }
}

#[inline(always)]
fn take_out<S: Simd>(simd: S, orthonormal: &[F32s], row: &mut [F32s]) {
    for earlier in orthonormal.chunks_exact(row.len()) {
        add_scaled(simd, row, -dot(simd, row, earlier), earlier);
    }
}
