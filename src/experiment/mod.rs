//! Training runs, sweeps of many runs, and their pages.

pub(crate) mod page;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod sweep;
