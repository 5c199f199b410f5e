//! Cuts a stream into pieces of whole games, which can then be read on any thread.

use std::io::{self, Read};

use super::bounds::{forced_cut, safe_cut};
use crate::chess::text::Cleaner;

const BLOCK_BYTES: usize = 1 << 19;
/// The most text that one game may take, comments and all.
pub(super) const MAX_GAME_BYTES: usize = 32 << 20;

/// How a chunk's last game ends.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::games) enum Ending {
    /// It is whole, with or without an end marker.
    Whole,
    /// The input ends, so without an end marker it was cut off.
    EndOfInput,
    /// It goes on past the size limit.
    TooLong,
}

/// Cleaned text that starts between two games.
pub(in crate::games) struct Chunk {
    pub(in crate::games) text: Vec<u8>,
    pub(in crate::games) first_line: u64,
    pub(in crate::games) ending: Ending,
}

/// The chunks of a stream. They depend on its bytes alone.
pub(in crate::games) struct Chunks<R> {
    reader: R,
    block_bytes: usize,
    cleaner: Option<Cleaner>,
    text: Vec<u8>,
    line: u64,
    /// Whether `text` starts within a game that was too long.
    in_long_game: bool,
    done: bool,
}

impl<R: Read> Chunks<R> {
    pub(in crate::games) fn new(reader: R) -> Self {
        Self::with_block(reader, BLOCK_BYTES)
    }

    pub(in crate::games) fn with_block(reader: R, block_bytes: usize) -> Self {
        Self {
            reader,
            block_bytes,
            cleaner: None,
            text: Vec::new(),
            line: 1,
            in_long_game: false,
            done: false,
        }
    }

    fn read_chunk(&mut self) -> io::Result<Chunk> {
        loop {
            // Growing with the text keeps the repeated search for a cut linear.
            let wanted = self.block_bytes.max(self.text.len() / 2);
            let mut block = Vec::with_capacity(wanted);
            self.reader.by_ref().take(wanted as u64).read_to_end(&mut block)?;
            self.done = block.len() < wanted;
            self.cleaner.get_or_insert_with(|| Cleaner::new(&block)).push(&block, self.done, &mut self.text);
            if self.in_long_game {
                self.drop_rest_of_long_game();
            }
            if self.done {
                return Ok(self.split(self.text.len(), Ending::EndOfInput));
            } else if let Some(cut) = safe_cut(&self.text) {
                return Ok(self.split(cut, Ending::Whole));
            } else if self.text.len() > MAX_GAME_BYTES {
                let cut = forced_cut(&self.text);
                self.in_long_game = cut.is_none();
                let ending = if cut.is_some() { Ending::Whole } else { Ending::TooLong };
                return Ok(self.split(cut.unwrap_or(self.text.len()), ending));
            }
        }
    }

    fn drop_rest_of_long_game(&mut self) {
        let mut starts = (0..self.text.len()).filter(|&at| matches!(self.text[at], b'[' | b'1'));
        let start = starts.find(|&at| super::bounds::starts_game(&self.text, at));
        self.in_long_game = start.is_none();
        // The end of the text may hold the first bytes of the next game.
        let kept = if self.done { 0 } else { 64 };
        self.split(start.unwrap_or(self.text.len().saturating_sub(kept)), Ending::Whole);
    }

    fn split(&mut self, cut: usize, ending: Ending) -> Chunk {
        let rest = self.text.split_off(cut);
        let chunk = Chunk { text: std::mem::replace(&mut self.text, rest), first_line: self.line, ending };
        self.line += memchr::memchr_iter(b'\n', &chunk.text).count() as u64;
        chunk
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.done {
            return None;
        }
        let chunk = self.read_chunk();
        self.done |= chunk.is_err();
        Some(chunk)
    }
}
