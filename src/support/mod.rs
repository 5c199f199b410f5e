//! What any long-running program needs: files, progress, and numbers in words.

pub(crate) mod files;
pub(crate) mod humanize;
pub(crate) mod progress;
