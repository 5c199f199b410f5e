//! What any long-running program needs: files, a journal, workers, progress, and numbers in words.

pub(crate) mod destination;
pub(crate) mod files;
pub(crate) mod humanize;
pub(crate) mod journal;
pub(crate) mod jsonl;
pub(crate) mod pool;
pub(crate) mod progress;
pub(crate) mod shard;
