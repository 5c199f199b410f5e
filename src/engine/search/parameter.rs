//! How the table in `tuning` becomes constants or, in a `tune` build, options.

#[cfg(not(feature = "tune"))]
macro_rules! table {
    ($($name:ident = $value:expr, $range:expr, $step:expr, $unit:literal;)*) => {
        $(#[doc = $unit] #[inline(always)] pub(super) const fn $name() -> i32 { $value })*

        /// A build without `tune` has none to offer.
        pub(super) const PARAMETERS: &[super::Parameter] = &[];
    };
}

#[cfg(feature = "tune")]
macro_rules! table {
    ($($name:ident = $value:expr, $range:expr, $step:expr, $unit:literal;)*) => {
        #[allow(non_camel_case_types)]
        enum Place { $($name),* }

        pub(super) const PARAMETERS: &[super::Parameter] =
            &[$(super::Parameter { name: stringify!($name), value: $value, range: $range, step: $step }),*];

        thread_local! {
            pub(super) static VALUES: [std::cell::Cell<i32>; PARAMETERS.len()] =
                const { [$(std::cell::Cell::new($value)),*] };
        }

        $(#[doc = $unit] #[inline(always)] pub(super) fn $name() -> i32 {
            VALUES.with(|values| values[Place::$name as usize].get())
        })*
    };
}

pub(super) use table;

/// A number that can be tuned.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) value: i32,
    pub(crate) range: std::ops::RangeInclusive<i32>,
    /// How far SPSA moves it either way to compare.
    pub(crate) step: i32,
}

/// A line of OpenBench's SPSA input, with its usual learning rate.
impl std::fmt::Display for Parameter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, value, range, step } = self;
        write!(f, "{name}, int, {value}, {}, {}, {step}, 0.002", range.start(), range.end())
    }
}
