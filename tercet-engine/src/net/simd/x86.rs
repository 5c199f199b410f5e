//! The AVX2 and AVX-512 paths.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::kernel::Kernel;
use super::operations::{Simd, by_register};
use super::vectors::{Bf16s, Change, F32s, I16s, I32s, U64s};

/// Defines a path's token, which only a successful check of the processor can make.
macro_rules! token {
    ($name:ident: $($feature:tt),*) => {
        #[derive(Debug, Clone, Copy)]
        pub struct $name(());

        impl $name {
            pub(super) fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }

            #[inline]
            pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
                $(#[target_feature(enable = $feature)])*
                fn enabled<K: Kernel>(simd: $name, kernel: K) -> K::Output {
                    kernel.run(simd)
                }
                // SAFETY: `detect` found these features before it made `self`.
                unsafe { enabled(self, kernel) }
            }
        }
    };
}

token!(Avx2: "avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt");
token!(Avx512: "avx512f", "avx512bw", "bmi1", "bmi2", "lzcnt", "popcnt");

impl Simd for Avx2 {
    by_register! { F32s as [__m256; 2]:
        add(a, b) = _mm256_add_ps;
        sub(a, b) = _mm256_sub_ps;
        mul(a, b) = _mm256_mul_ps;
        div(a, b) = _mm256_div_ps;
        min(a, b) = _mm256_min_ps;
        max(a, b) = _mm256_max_ps;
        sqrt(a) = _mm256_sqrt_ps;
        mul_add(a, b, c) = _mm256_fmadd_ps;
    }

    by_register! { I16s as [__m256i; 2]:
        add_i16(a, b) = _mm256_add_epi16;
        sub_i16(a, b) = _mm256_sub_epi16;
        mul_i16(a, b) = _mm256_mullo_epi16;
        min_i16(a, b) = _mm256_min_epi16;
        max_i16(a, b) = _mm256_max_epi16;
        mul_q15(a, b) = _mm256_mulhrs_epi16;
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32s {
        // SAFETY: as in `by_register`.
        unsafe { transmute([_mm256_set1_ps(value); 2]) }
    }

    #[inline(always)]
    fn widen(self, both: Bf16s) -> [F32s; 2] {
        // SAFETY: as in `by_register`.
        unsafe {
            let [a, b]: [__m256i; 2] = transmute(both);
            let high_half = _mm256_set1_epi32(Bf16s::HIGH_HALF as i32);
            let first = [_mm256_slli_epi32::<16>(a), _mm256_slli_epi32::<16>(b)];
            let second = [_mm256_and_si256(a, high_half), _mm256_and_si256(b, high_half)];
            transmute([first, second])
        }
    }

    #[inline(always)]
    fn differences(self, a: U64s, b: U64s) -> ([u64; 8], u8) {
        // SAFETY: as in `by_register`.
        unsafe {
            let [a, b]: [[__m256i; 2]; 2] = transmute([a, b]);
            let low = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a[0], b[0])));
            let high = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a[1], b[1])));
            let bits = [_mm256_xor_si256(a[0], b[0]), _mm256_xor_si256(a[1], b[1])];
            (transmute::<[__m256i; 2], [u64; 8]>(bits), !(low | high << 4) as u8)
        }
    }

    #[inline(always)]
    fn totals(self, vectors: [I32s; 4]) -> [i32; 4] {
        // SAFETY: as in `by_register`.
        unsafe {
            let [a, b, c, d]: [[__m256i; 2]; 4] = transmute(vectors);
            let first = _mm256_hadd_epi32(_mm256_add_epi32(a[0], a[1]), _mm256_add_epi32(b[0], b[1]));
            let second = _mm256_hadd_epi32(_mm256_add_epi32(c[0], c[1]), _mm256_add_epi32(d[0], d[1]));
            let [low, high]: [__m128i; 2] = transmute(_mm256_hadd_epi32(first, second));
            transmute(_mm_add_epi32(low, high))
        }
    }

    #[inline(always)]
    fn add_pair_products(self, sums: I32s, a: I16s, b: I16s) -> I32s {
        // SAFETY: as in `by_register`.
        unsafe {
            let mut sums: [__m256i; 2] = transmute(sums);
            let [a, b]: [[__m256i; 2]; 2] = transmute([a, b]);
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(a[part], b[part]));
            }
            transmute(sums)
        }
    }
}

impl Simd for Avx512 {
    const WIDE_REGISTERS: bool = true;

    by_register! { F32s as [__m512; 1]:
        add(a, b) = _mm512_add_ps;
        sub(a, b) = _mm512_sub_ps;
        mul(a, b) = _mm512_mul_ps;
        div(a, b) = _mm512_div_ps;
        min(a, b) = _mm512_min_ps;
        max(a, b) = _mm512_max_ps;
        sqrt(a) = _mm512_sqrt_ps;
        mul_add(a, b, c) = _mm512_fmadd_ps;
    }

    by_register! { I16s as [__m512i; 1]:
        add_i16(a, b) = _mm512_add_epi16;
        sub_i16(a, b) = _mm512_sub_epi16;
        mul_i16(a, b) = _mm512_mullo_epi16;
        min_i16(a, b) = _mm512_min_epi16;
        max_i16(a, b) = _mm512_max_epi16;
        mul_q15(a, b) = _mm512_mulhrs_epi16;
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32s {
        // SAFETY: as in `by_register`.
        unsafe { transmute(_mm512_set1_ps(value)) }
    }

    #[inline(always)]
    fn widen(self, both: Bf16s) -> [F32s; 2] {
        // SAFETY: as in `by_register`.
        unsafe {
            let both: __m512i = transmute(both);
            let high_half = _mm512_set1_epi32(Bf16s::HIGH_HALF as i32);
            transmute([_mm512_slli_epi32::<16>(both), _mm512_and_si512(both, high_half)])
        }
    }

    #[inline(always)]
    fn differences(self, a: U64s, b: U64s) -> ([u64; 8], u8) {
        // SAFETY: as in `by_register`.
        unsafe {
            let [a, b]: [__m512i; 2] = transmute([a, b]);
            (transmute::<__m512i, [u64; 8]>(_mm512_xor_si512(a, b)), _mm512_cmpneq_epi64_mask(a, b))
        }
    }

    #[inline(always)]
    fn list_changes(self, from: &[u64], to: &[u64], places: &[u8], list: &mut [Change]) -> Option<usize> {
        // SAFETY: `self` proves all of the function's features but the one that is checked here.
        is_x86_feature_detected!("avx512vbmi2").then(|| unsafe { compress_changes(from, to, places, list) })
    }

    #[inline(always)]
    fn totals(self, vectors: [I32s; 4]) -> [i32; 4] {
        // SAFETY: as in `by_register`.
        unsafe {
            let [a, b, c, d]: [__m512i; 4] = transmute(vectors);
            let first = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let second = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            let low = _mm512_unpacklo_epi64(first, second);
            let high = _mm512_unpackhi_epi64(first, second);
            let [a, b, c, d]: [__m128i; 4] = transmute(_mm512_add_epi32(low, high));
            transmute(_mm_add_epi32(_mm_add_epi32(a, b), _mm_add_epi32(c, d)))
        }
    }

    #[inline(always)]
    fn add_pair_products(self, sums: I32s, a: I16s, b: I16s) -> I32s {
        // SAFETY: as in `by_register`.
        unsafe {
            let mut sums: [__m512i; 1] = transmute(sums);
            let [a, b]: [[__m512i; 1]; 2] = transmute([a, b]);
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = _mm512_add_epi32(*sum, _mm512_madd_epi16(a[part], b[part]));
            }
            transmute(sums)
        }
    }
}

/// [`Simd::list_changes`], with no branch on a word's bits unless more than 8 of them differ.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi2,popcnt")]
fn compress_changes(from: &[u64], to: &[u64], places: &[u8], list: &mut [Change]) -> usize {
    const AT_ONCE: usize = 8;
    // SAFETY: both types are 64 bytes of plain numbers.
    let numbers: __m512i = unsafe { transmute(std::array::from_fn::<u8, 64, _>(|bit| bit as u8)) };
    let numbers_going_off = _mm512_or_si512(numbers, _mm512_set1_epi8(i8::MIN));
    let number_and_sign = _mm256_set1_epi32(-1 << 16 | 63);
    let mut count = 0;
    for &place in places {
        let place = usize::from(place);
        // A byte for each bit holds its number, and is negative if the bit goes off.
        let bytes = _mm512_mask_blend_epi8(to[place], numbers_going_off, numbers);
        // Widened, a byte's high half is -1 or 0. Setting that half's lowest bit makes it the sign.
        let word_start = _mm256_set1_epi32(1 << 16 | (64 * place) as i32);
        let mut differing = from[place] ^ to[place];
        loop {
            let compressed = _mm512_castsi512_si128(_mm512_maskz_compress_epi8(differing, bytes));
            let widened = _mm256_and_si256(_mm256_cvtepi8_epi32(compressed), number_and_sign);
            // SAFETY: both types are 32 bytes of plain numbers.
            let changes: [Change; AT_ONCE] = unsafe { transmute(_mm256_or_si256(widened, word_start)) };
            list[count..count + AT_ONCE].copy_from_slice(&changes);

            let found = differing.count_ones() as usize;
            if found <= AT_ONCE {
                count += found;
                break;
            }
            count += AT_ONCE;
            differing = _pdep_u64(u64::MAX << AT_ONCE, differing);
        }
    }
    count
}
