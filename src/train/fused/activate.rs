//! Activations, each with its derivative.

use crate::net::Activation;
use crate::net::simd::{F32s, Simd};

/// Sets `outputs` to the activations of `sums`, and `sums` to their derivatives.
#[inline(always)]
pub(super) fn each<S: Simd>(simd: S, activation: Activation, sums: &mut [F32s], outputs: &mut [F32s]) {
    let zero = simd.splat(0.0);
    let one = simd.splat(1.0);
    let both = sums.iter_mut().zip(outputs);
    match activation {
        Activation::Elu => {
            for (sum, output) in both {
                let derivative = exp(simd, simd.min(zero, *sum));
                (*output, *sum) = (simd.max(simd.sub(derivative, one), *sum), derivative);
            }
        }
        Activation::Relu => {
            for (sum, output) in both {
                *output = simd.max(zero, *sum);
                *sum = is_positive(simd, *output);
            }
        }
        Activation::Crelu => {
            for (sum, output) in both {
                (*output, *sum) = clip(simd, *sum);
            }
        }
        Activation::Screlu => {
            for (sum, output) in both {
                let (clipped, derivative) = clip(simd, *sum);
                (*output, *sum) =
                    (simd.mul(clipped, clipped), simd.mul(simd.add(clipped, clipped), derivative));
            }
        }
    }
}

/// e^x for x up to 0, good to 2e-6: a series gives its sixteenth root.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: F32s) -> F32s {
    const STEP: f32 = 1.0 / 16.0;
    let x = simd.max(simd.splat(-16.0), x);
    let mut power = simd.splat(STEP * STEP * STEP * STEP / 24.0);
    for coefficient in [STEP * STEP * STEP / 6.0, STEP * STEP / 2.0, STEP, 1.0] {
        power = simd.mul_add(power, x, simd.splat(coefficient));
    }
    for _ in 0..4 {
        power = simd.mul(power, power);
    }
    power
}

/// 1 above 0, and 0 at 0.
#[inline(always)]
fn is_positive<S: Simd>(simd: S, x: F32s) -> F32s {
    simd.min(simd.splat(1.0), simd.mul(x, simd.splat(f32::MAX)))
}

/// `x` held between 0 and 1, and the derivative of that.
#[inline(always)]
fn clip<S: Simd>(simd: S, x: F32s) -> (F32s, F32s) {
    let one = simd.splat(1.0);
    let clipped = simd.min(one, simd.max(simd.splat(0.0), x));
    (clipped, is_positive(simd, simd.mul(clipped, simd.sub(one, clipped))))
}
