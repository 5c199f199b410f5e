//! From PGN text to games. A game is read whole or skipped with a reason.
//!
//! `chunks` cuts a stream between games, `scanner` sorts each game's text into tags, comments and the
//! words of its main line, `main_line` plays the words, and `reader` puts these together.
//!
//! That is all that training needs. For the board and `annotate`, `movetext` parses the rest of a game
//! into a tree, and `written` gives that tree with its places in the file.

#[cfg(any(test, fuzzing))]
pub(super) mod agreement;
mod bounds;
mod chunks;
mod main_line;
mod metadata;
mod movetext;
mod raw_game;
mod reader;
mod scanner;
mod tags;
mod written;

pub(super) use chunks::{Chunk, ChunkEnd, Chunks};
pub(super) use metadata::{BOT_TAG, EXPORT_EVENT, LONE_POSITION_TAG};
pub(crate) use movetext::{Item, Line};
pub(super) use reader::{Accept, GIVEN_MOVE, GameReader, ParsedGame};
pub(super) use tags::has_tags;
pub(super) use written::segments;
pub(crate) use written::{Pasted, Segment, WrittenGame, WrittenTag, parse_pgn};
