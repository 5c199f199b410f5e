//! Matrix products, in blocks that stay in registers.

use crate::net::simd::{F32s, Simd};

/// Every matrix that is multiplied has a multiple of this many rows.
pub(super) const ROW_MULTIPLE: usize = 8;

/// `c += a b`, or `c += aᵀ b` when `TRANSPOSED`. Rows of `b` and `c` are `width` vectors long.
#[inline(always)]
pub(super) fn multiply_add<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    a: &[f32],
    b: &[F32s],
    c: &mut [F32s],
    width: usize,
) {
    let mut column = 0;
    while column < width {
        column += match width - column {
            4.. if S::ROOMY => columns::<S, TRANSPOSED, 4, 4>(simd, a, b, c, width, column),
            2.. if S::ROOMY => columns::<S, TRANSPOSED, 8, 2>(simd, a, b, c, width, column),
            _ if S::ROOMY => columns::<S, TRANSPOSED, 8, 1>(simd, a, b, c, width, column),
            _ => columns::<S, TRANSPOSED, 4, 1>(simd, a, b, c, width, column),
        };
    }
}

/// Does `WIDE` columns of vectors, `TALL` rows at a time, and returns `WIDE`.
#[inline(always)]
fn columns<S: Simd, const TRANSPOSED: bool, const TALL: usize, const WIDE: usize>(
    simd: S,
    a: &[f32],
    b: &[F32s],
    c: &mut [F32s],
    width: usize,
    column: usize,
) -> usize {
    let (rows, depth) = (c.len() / width, b.len() / width);
    assert!(a.len() == rows * depth && rows % TALL == 0 && column + WIDE <= width);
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
                outputs[offset] = simd.add(outputs[offset], sums[offset]);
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
