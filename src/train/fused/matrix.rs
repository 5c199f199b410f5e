//! Matrix products, in blocks that stay in registers.

use crate::net::simd::{F32s, Simd};

/// Every matrix that is multiplied has a multiple of this many rows.
pub(super) const ROW_MULTIPLE: usize = 8;

/// `c = a b`, with `aᵀ` when `TRANSPOSED`, and `+=` when `ADD`. Rows of `b` and `c` are `width` vectors long.
#[inline(always)]
pub(super) fn multiply<S: Simd, const TRANSPOSED: bool, const ADD: bool>(
    simd: S,
    a: &[f32],
    b: &[F32s],
    c: &mut [F32s],
    width: usize,
) {
    let mut column = 0;
    while column < width {
        column += match width - column {
            3 | 5.. if S::WIDE_REGISTERS => columns::<S, TRANSPOSED, ADD, 8, 3>(simd, a, b, c, width, column),
            2.. if S::WIDE_REGISTERS => columns::<S, TRANSPOSED, ADD, 8, 2>(simd, a, b, c, width, column),
            _ if S::WIDE_REGISTERS && TRANSPOSED && c.len().is_multiple_of(16 * width) => {
                columns::<S, TRANSPOSED, ADD, 16, 1>(simd, a, b, c, width, column)
            }
            _ if S::WIDE_REGISTERS => columns::<S, TRANSPOSED, ADD, 8, 1>(simd, a, b, c, width, column),
            _ => columns::<S, TRANSPOSED, ADD, 4, 1>(simd, a, b, c, width, column),
        };
    }
}

/// Does `WIDE` columns of vectors, `TALL` rows at a time, and returns `WIDE`.
#[inline(always)]
fn columns<S: Simd, const TRANSPOSED: bool, const ADD: bool, const TALL: usize, const WIDE: usize>(
    simd: S,
    a: &[f32],
    b: &[F32s],
    c: &mut [F32s],
    width: usize,
    column: usize,
) -> usize {
    let rows = c.len() / width;
    let depth = b.len() / width;
    assert!(a.len() == rows * depth && rows.is_multiple_of(TALL) && column + WIDE <= width);
    for top in (0..rows).step_by(TALL) {
        let mut sums = [[F32s::ZERO; WIDE]; TALL];
        for k in 0..depth {
            for (row, sums) in sums.iter_mut().enumerate() {
                let index = if TRANSPOSED { k * rows + top + row } else { (top + row) * depth + k };
                // SAFETY: top + row < rows and k < depth, and `a` was checked to hold their product.
                // With bounds checks this loop runs at half speed.
                let factor = simd.splat(unsafe { *a.get_unchecked(index) });
                for (offset, sum) in sums.iter_mut().enumerate() {
                    // SAFETY: `b` has `depth` whole rows, and column + offset < width was checked.
                    let other = unsafe { *b.get_unchecked(k * width + column + offset) };
                    *sum = simd.mul_add(factor, other, *sum);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            let outputs = &mut c[(top + row) * width + column..][..WIDE];
            for offset in 0..WIDE {
                outputs[offset] = if ADD { simd.add(outputs[offset], sums[offset]) } else { sums[offset] };
            }
        }
    }
    WIDE
}

/// `sums += factor values`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, sums: &mut [F32s], factor: f32, values: &[F32s]) {
    let factor = simd.splat(factor);
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = simd.mul_add(factor, value, *sum);
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[F32s], b: &[F32s]) -> f32 {
    // Two sums side by side hide the latency of an addition.
    let mut sum = F32s::ZERO;
    let mut other = F32s::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        (sum, other) = (other, simd.mul_add(a, b, sum));
    }
    simd.add(sum, other).sum()
}

/// `matrix` has rows of `width` vectors, and a multiple of 16 of them.
pub(super) fn transpose(matrix: &[F32s], width: usize, transposed: &mut [F32s]) {
    let height = matrix.len() / width / F32s::LANES;
    for (group, rows) in matrix.chunks_exact(width * F32s::LANES).enumerate() {
        for column in 0..width {
            let tile: [F32s; F32s::LANES] = std::array::from_fn(|row| rows[row * width + column]);
            for lane in 0..F32s::LANES {
                transposed[(column * F32s::LANES + lane) * height + group].0 =
                    std::array::from_fn(|row| tile[row].0[lane]);
            }
        }
    }
}
