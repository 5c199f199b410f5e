//! What the paths that are written with intrinsics share.

/// Defines operations that apply one intrinsic to each of a vector's `$count` registers.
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

pub(super) use by_register;
