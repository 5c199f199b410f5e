//! From PGN text to games. A game is read whole or skipped with a reason.
//!
//! `chunks` cuts a stream between games, `scanner` sorts each game's text into tags, comments and the
//! words of its main line, `main_line` plays the words, and `reader` puts these together.

mod bounds;
mod chunks;
mod main_line;
mod metadata;
mod raw_game;
mod reader;
mod scanner;
mod tags;

pub(super) use chunks::{Chunk, ChunkEnd, Chunks};
pub(super) use metadata::{BOT_TAG, EXPORT_EVENT, LONE_POSITION_TAG};
pub(super) use reader::{Accept, GIVEN_MOVE, GameReader, ParsedGame};
pub(crate) use reader::{TaggedGame, parse_pgn};
pub(super) use tags::has_tags;
