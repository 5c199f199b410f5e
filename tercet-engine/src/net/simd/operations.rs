//! What can be done with vectors, and the portable way to do it.

use super::vectors::{Bf16s, Change, F32s, I16s, I32s, U64s};
use crate::net::activation::Activation;

/// Defines operations that work lane by lane, in the plain form that compilers vectorise.
macro_rules! lanewise {
    ($vector:ident: $($(#[$doc:meta])* $name:ident($a:ident, $b:ident) = $value:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name(self, mut a: $vector, b: $vector) -> $vector {
            for lane in 0..a.0.len() {
                let $a = a.0[lane];
                let $b = b.0[lane];
                a.0[lane] = $value;
            }
            a
        }
    )*};
}

/// Defines operations that apply one intrinsic to each of a vector's `$count` registers.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! by_register {
    ($vector:ident as [$register:ty; $count:literal]: $($name:ident($($arg:ident),*) = $intrinsic:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, $($arg: $vector),*) -> $vector {
            // SAFETY: `self` proves that the instruction exists, and the vector and its registers
            // are the same 64 bytes of plain numbers.
            unsafe {
                $(let $arg = transmute::<$vector, [$register; $count]>($arg);)*
                let mut result = transmute::<$vector, [$register; $count]>($vector::default());
                for (part, register) in result.iter_mut().enumerate() {
                    *register = $intrinsic($($arg[part]),*);
                }
                transmute::<[$register; $count], $vector>(result)
            }
        }
    )*};
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use by_register;

/// Vector operations. The provided methods are the portable path, and a value of any other
/// implementing type proves that the processor has its instructions.
pub trait Simd: Copy {
    /// Whether there are registers for sixteen vectors and their operands.
    const WIDE_REGISTERS: bool = false;

    lanewise! { F32s:
        add(a, b) = a + b;
        sub(a, b) = a - b;
        mul(a, b) = a * b;
        div(a, b) = a / b;
        /// `b` when either is NaN, so a NaN in `b` is never lost.
        min(a, b) = if a < b { a } else { b };
        /// `b` when either is NaN.
        max(a, b) = if a > b { a } else { b };
    }

    lanewise! { I16s:
        add_i16(a, b) = a.wrapping_add(b);
        sub_i16(a, b) = a.wrapping_sub(b);
        mul_i16(a, b) = a.wrapping_mul(b);
        min_i16(a, b) = a.min(b);
        max_i16(a, b) = a.max(b);
        /// The rounded product of two fractions of 2^15, which must not both be -1.
        mul_q15(a, b) = ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16;
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32s {
        F32s([value; 16])
    }

    #[inline(always)]
    fn splat_i16(self, value: i16) -> I16s {
        I16s([value; 32])
    }

    #[inline(always)]
    fn sqrt(self, a: F32s) -> F32s {
        F32s(a.0.map(f32::sqrt))
    }

    /// `a * b + c`, rounded once or twice as the path finds faster: for training only.
    #[inline(always)]
    fn mul_add(self, a: F32s, b: F32s, c: F32s) -> F32s {
        self.add(self.mul(a, b), c)
    }

    #[inline(always)]
    fn widen(self, both: Bf16s) -> [F32s; 2] {
        let mut halves = [F32s::ZERO; 2];
        for lane in 0..F32s::LANES {
            halves[0].0[lane] = f32::from_bits(both.0[lane] << 16);
            halves[1].0[lane] = f32::from_bits(both.0[lane] & Bf16s::HIGH_HALF);
        }
        halves
    }

    /// Each lane's XOR, and a bit for each lane in which that is not zero.
    #[inline(always)]
    fn differences(self, a: U64s, b: U64s) -> ([u64; 8], u8) {
        let mut bits = a.0;
        let mut differing = 0;
        for (lane, bits) in bits.iter_mut().enumerate() {
            *bits ^= b.0[lane];
            differing |= u8::from(*bits != 0) << lane;
        }
        (bits, differing)
    }

    /// Lists the bits that differ `from` one run of words `to` another, in the words at `places`, and returns
    /// how many they are. `list` needs room for 8 more. `None` if the processor cannot compress a vector of bytes.
    #[inline(always)]
    fn list_changes(self, _from: &[u64], _to: &[u64], _places: &[u8], _list: &mut [Change]) -> Option<usize> {
        None
    }

    /// The sum of each vector's lanes.
    #[inline(always)]
    fn totals(self, vectors: [I32s; 4]) -> [i32; 4] {
        vectors.map(|vector| vector.0.into_iter().fold(0, i32::wrapping_add))
    }

    /// Adds to each sum the products of its two lanes of `a` and `b`.
    #[inline(always)]
    fn add_pair_products(self, mut sums: I32s, a: I16s, b: I16s) -> I32s {
        let product = |lane: usize| i32::from(a.0[lane]) * i32::from(b.0[lane]);
        for lane in 0..sums.0.len() {
            sums.0[lane] = sums.0[lane].wrapping_add(product(2 * lane).wrapping_add(product(2 * lane + 1)));
        }
        sums
    }

    /// ELU is good to 1e-6: a series gives e^(x/16) - 1, and (1 + e)^2 - 1 doubles the exponent.
    #[inline(always)]
    fn activate(self, activation: Activation, x: F32s) -> F32s {
        let zero = self.splat(0.0);
        let positive = self.max(zero, x);
        match activation {
            Activation::Elu => {}
            Activation::Relu => return positive,
            Activation::Crelu => return self.min(self.splat(1.0), positive),
            Activation::Screlu => {
                let clipped = self.min(self.splat(1.0), positive);
                return self.mul(clipped, clipped);
            }
        }
        let t = self.max(self.splat(-1.0), self.mul(self.min(zero, x), self.splat(1.0 / 16.0)));
        let mut e = self.mul(t, self.splat(1.0 / 120.0));
        for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0] {
            e = self.mul(t, self.add(e, self.splat(coefficient)));
        }
        for _ in 0..4 {
            e = self.mul(e, self.add(e, self.splat(2.0)));
        }
        self.add(positive, e)
    }
}

#[derive(Clone, Copy)]
pub(in crate::net) struct Portable;

impl Simd for Portable {}
