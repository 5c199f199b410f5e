//! 64-byte vectors, with a path for each kind of processor that is chosen at run time.
//!
//! A [`Kernel`] is written once against [`Simd`] and compiled for every path. Each operation but
//! [`Simd::mul_add`] gives the same bits on all of them.

mod isa;
mod kernel;
#[cfg(target_arch = "aarch64")]
mod neon;
mod operations;
mod vectors;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use crate::by_columns;
pub use isa::Isa;
pub use kernel::Kernel;
pub(super) use operations::Portable;
pub use operations::Simd;
pub use vectors::{Bf16s, Change, F32s, I16s, I32s, U64s};

#[cfg(test)]
mod tests;
