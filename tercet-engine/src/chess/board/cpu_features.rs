//! Bitboard code on the instructions made for it, in a program that also runs without them.

use shakmaty::Bitboard;

/// Whether the processor has POPCNT, LZCNT and BMI, which x86-64 does not promise.
#[derive(Debug, Clone, Copy)]
pub struct BitInstructions {
    #[cfg(target_arch = "x86_64")]
    present: bool,
}

impl BitInstructions {
    pub fn detect() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            present: is_x86_feature_detected!("popcnt")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("avx2"),
        }
    }

    /// As on a processor that lacks them.
    #[cfg(test)]
    pub(crate) const ABSENT: Self = Self {
        #[cfg(target_arch = "x86_64")]
        present: false,
    };

    /// Does `work`, which is compiled both with the instructions and without. That covers only
    /// what is inlined into it, so it must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2,avx2")]
            fn with<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            #[inline(never)]
            fn without<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: `detect` found these features.
            if self.present { unsafe { with(work) } } else { without(work) }
        }
        #[cfg(not(target_arch = "x86_64"))]
        work()
    }

    /// The bits of `value` at the places of `mask`'s, moved together at the low end.
    #[inline(always)]
    pub fn extract(self, value: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.present {
            // SAFETY: `detect` found BMI2.
            return unsafe { std::arch::x86_64::_pext_u64(value, mask) };
        }
        let places = Bitboard(mask).into_iter().enumerate();
        places.map(|(index, place)| (value >> place as u32 & 1) << index).sum()
    }

    /// The low bits of `value`, spread over the places of `mask`'s.
    #[inline(always)]
    pub fn deposit(self, value: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.present {
            // SAFETY: `detect` found BMI2.
            return unsafe { std::arch::x86_64::_pdep_u64(value, mask) };
        }
        let places = Bitboard(mask).into_iter().enumerate();
        places.map(|(index, place)| (value >> index & 1) << place as u32).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_moved_alike_with_the_instructions_and_without() {
        for bits in [BitInstructions::detect(), BitInstructions::ABSENT] {
            assert_eq!(bits.extract(0b1010_0110, 0b1111_0010), 0b10101);
            assert_eq!(bits.deposit(0b10101, 0b1111_0010), 0b1010_0010);
            assert_eq!(bits.deposit(bits.extract(u64::MAX, 1 << 63 | 1), 1 << 63 | 1), 1 << 63 | 1);
        }
    }
}
