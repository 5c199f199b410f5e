//! Code that is written once, and compiled for every path.

use super::operations::Simd;

/// Work that can run on any path. `run` and all that it calls must be `#[inline(always)]`, or they
/// are compiled without the path's instructions.
pub trait Kernel {
    type Output;

    fn run<S: Simd>(self, simd: S) -> Self::Output;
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
