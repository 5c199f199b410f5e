//! How deep a search may go, and a thread with the stack for that.

/// No line is followed further than this from the root.
pub(super) const MAX_PLY: usize = 128;
/// The deepest iteration, in plies.
pub(super) const MAX_DEPTH: u32 = 100;

/// A thread whose stack holds the deepest line many times over.
pub fn search_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(32 << 20)
}
