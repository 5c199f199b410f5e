//! 64-byte vectors, with a path for each kind of processor that is chosen at run time.
//!
//! A [`Kernel`] is written once against [`Simd`] and compiled for every path. Each operation but
//! [`Simd::mul_add`] gives the same bits on all of them.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::array::from_fn;

use super::weights::Activation;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub struct F32s(pub [f32; 16]);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub struct I32s(pub [i32; 16]);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub struct I16s(pub [i16; 32]);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub struct U64s(pub [u64; 8]);

impl F32s {
    pub const ZERO: Self = Self([0.0; 16]);

    /// `values` in whole vectors, padded with zeros.
    pub fn pack(values: &[f32]) -> impl Iterator<Item = Self> {
        values.chunks(Self::LANES).map(|chunk| Self(from_fn(|lane| chunk.get(lane).copied().unwrap_or(0.0))))
    }

    /// The sum of the lanes, in one fixed order.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        let eight: [f32; 8] = from_fn(|lane| self.0[lane] + self.0[lane + 8]);
        let four: [f32; 4] = from_fn(|lane| eight[lane] + eight[lane + 4]);
        (four[0] + four[2]) + (four[1] + four[3])
    }
}

impl I16s {
    pub const LANES: usize = 32;
}

/// Lets a run of vectors be taken as a run of their lanes.
macro_rules! lanes {
    ($vector:ident of $lane:ty) => {
        impl $vector {
            pub const LANES: usize = size_of::<Self>() / size_of::<$lane>();

            #[inline(always)]
            pub fn lanes(vectors: &[Self]) -> &[$lane] {
                // SAFETY: a vector is exactly its lanes, with no padding and stricter alignment.
                unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len() * Self::LANES) }
            }

            #[inline(always)]
            pub fn lanes_mut(vectors: &mut [Self]) -> &mut [$lane] {
                // SAFETY: as in `lanes`, and the borrow is exclusive.
                unsafe {
                    std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), vectors.len() * Self::LANES)
                }
            }
        }
    };
}

lanes!(F32s of f32);
lanes!(U64s of u64);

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
use by_register;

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

/// Calls `$self.$pass::<S, WIDE>(.., column)` for runs of columns that cover `$width` vectors.
/// Each run stays in registers, and the pass returns `WIDE`.
#[doc(hidden)]
#[macro_export]
macro_rules! by_columns {
    ($width:expr, $self:ident.$pass:ident($($argument:expr),*)) => {{
        let mut column = 0;
        while column < $width {
            column += match $width - column {
                12 | 20.. if S::WIDE_REGISTERS => $self.$pass::<S, 12>($($argument,)* column),
                8.. if S::WIDE_REGISTERS => $self.$pass::<S, 8>($($argument,)* column),
                4.. => $self.$pass::<S, 4>($($argument,)* column),
                2.. => $self.$pass::<S, 2>($($argument,)* column),
                _ => $self.$pass::<S, 1>($($argument,)* column),
            };
        }
    }};
}

pub use crate::by_columns;

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Simd for Portable {}

/// Work that can run on any path. `run` and all that it calls must be `#[inline(always)]`, or they
/// are compiled without the path's instructions.
pub trait Kernel {
    type Output;

    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// The instruction set of a vector path that this processor can run.
#[derive(Debug, Clone, Copy)]
pub enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Isa {
    /// Slowest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let faster = [x86::Avx2::detect().map(Self::Avx2), x86::Avx512::detect().map(Self::Avx512)];
        #[cfg(target_arch = "aarch64")]
        let faster = [Some(Self::Neon)];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let faster: [Option<Self>; 0] = [];
        [Self::Portable].into_iter().chain(faster.into_iter().flatten()).collect()
    }

    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::Portable)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon => "NEON",
        }
    }

    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[inline(never)]
        fn portable<K: Kernel>(kernel: K) -> K::Output {
            kernel.run(Portable)
        }
        match self {
            Self::Portable => portable(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.run(kernel),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => kernel.run(neon::Neon),
        }
    }
}
