//! The sizes and marks of a store's header, index and trailer.

/// The first byte is not text, so no PGN starts like this.
pub(in crate::data) const MAGIC: &[u8; 8] = b"\x89TERCETG";
pub(super) const VERSION: u32 = 2;
pub(super) const HEADER_BYTES: usize = 12;
pub(super) const OFFSET_BYTES: usize = 5;
/// The number of games, the flags and the checksum.
pub(super) const TRAILER_BYTES: usize = 17;
/// The trailer's flag that no game is in the store twice.
pub(super) const DISTINCT: u8 = 1;
/// The trailer's flag that some game has scores.
pub(super) const SCORED: u8 = 2;
