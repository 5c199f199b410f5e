//! Vectors of 64 bytes, as plain arrays that are aligned for any processor's registers.

use std::array::from_fn;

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

/// A bit that comes on, with a sign of 1, or goes off, with -1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Change {
    /// The bit's number, counted through all the words.
    pub feature: u16,
    pub sign: i16,
}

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

/// Two vectors in bf16, which is the high half of an f32. Each lane has the first's in its low half.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Bf16s(pub [u32; 16]);

impl Bf16s {
    pub(super) const HIGH_HALF: u32 = 0xffff_0000;

    /// The nearest to two vectors.
    #[inline(always)]
    pub fn round(first: &F32s, second: &F32s) -> Self {
        let round = |value: f32| value.to_bits().wrapping_add(0x8000) & Self::HIGH_HALF;
        let mut both = Self::default();
        for lane in 0..F32s::LANES {
            both.0[lane] = round(first.0[lane]) >> 16 | round(second.0[lane]);
        }
        both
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
