//! The NEON path.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::operations::{Simd, by_register};
use super::vectors::{F32s, I16s, I32s};

/// Every aarch64 processor that has an operating system has NEON.
#[derive(Debug, Clone, Copy)]
pub struct Neon;

// NEON's own minimum and maximum treat NaN and zeros otherwise than the other paths do.
#[inline]
#[target_feature(enable = "neon")]
fn lesser(a: float32x4_t, b: float32x4_t) -> float32x4_t {
    vbslq_f32(vcltq_f32(a, b), a, b)
}

#[inline]
#[target_feature(enable = "neon")]
fn greater(a: float32x4_t, b: float32x4_t) -> float32x4_t {
    vbslq_f32(vcgtq_f32(a, b), a, b)
}

#[inline]
#[target_feature(enable = "neon")]
fn product_plus(a: float32x4_t, b: float32x4_t, c: float32x4_t) -> float32x4_t {
    vfmaq_f32(c, a, b)
}

impl Simd for Neon {
    by_register! { F32s as [float32x4_t; 4]:
        add(a, b) = vaddq_f32;
        sub(a, b) = vsubq_f32;
        mul(a, b) = vmulq_f32;
        div(a, b) = vdivq_f32;
        min(a, b) = lesser;
        max(a, b) = greater;
        sqrt(a) = vsqrtq_f32;
        mul_add(a, b, c) = product_plus;
    }

    by_register! { I16s as [int16x8_t; 4]:
        add_i16(a, b) = vaddq_s16;
        sub_i16(a, b) = vsubq_s16;
        mul_i16(a, b) = vmulq_s16;
        min_i16(a, b) = vminq_s16;
        max_i16(a, b) = vmaxq_s16;
        mul_q15(a, b) = vqrdmulhq_s16;
    }

    #[inline(always)]
    fn add_pair_products(self, sums: I32s, a: I16s, b: I16s) -> I32s {
        // SAFETY: as in `by_register`.
        unsafe {
            let mut sums: [int32x4_t; 4] = transmute(sums);
            let [a, b]: [[int16x8_t; 4]; 2] = transmute([a, b]);
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = {
                    let low = vmull_s16(vget_low_s16(a[part]), vget_low_s16(b[part]));
                    vaddq_s32(*sum, vpaddq_s32(low, vmull_high_s16(a[part], b[part])))
                };
            }
            transmute(sums)
        }
    }
}
