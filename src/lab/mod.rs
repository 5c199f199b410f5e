//! Players, games between them, and what those games measure, produce and tune.

pub(crate) mod arena;
pub(crate) mod label;
pub(crate) mod measure;
pub(crate) mod player;
pub(crate) mod selfplay;
pub(crate) mod spsa;
pub(crate) mod stats;
pub(crate) mod store_output;
