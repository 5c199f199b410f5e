//! Bitboard code on the instructions made for it, in a program that also runs without them.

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
}
