//! From PGN text to games. A game is read whole or skipped with a reason.
//!
//! `chunks` cuts a stream between games, `scanner` sorts each game's text into tags, comments and the
//! words of its main line, `main_line` plays the words, and `reader` puts these together.

mod bounds;
mod chunks;
mod clock;
mod entry;
mod forfeit;
mod header;
mod main_line;
mod parsed;
mod reader;
mod scanner;
mod tagless;
mod tags;

pub(super) use chunks::{Chunk, ChunkEnd, Chunks};
pub(super) use header::{BOT_TAG, EXPORT_EVENT, LONE_POSITION_TAG, outcome};
pub(crate) use parsed::TaggedGame;
pub(super) use parsed::{GIVEN_MOVE, Parsed};
pub(crate) use reader::parse_pgn;
pub(super) use reader::{Accept, GameReader};
pub(super) use tags::has_tags;
