//! Cuts a stream into pieces of whole games or lines, which can then be read on any thread.

use std::io::{self, Read};

use super::bounds::{forced_cut, safe_cut, starts_game};
use crate::chess::text::Cleaner;

const BLOCK_BYTES: usize = 1 << 19;
/// The most text that one game may take, comments and all.
pub(super) const MAX_GAME_BYTES: usize = 32 << 20;

/// How a chunk's last game ends.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum ChunkEnd {
    /// It is whole, with or without an end marker.
    Whole,
    /// The input ends, so without an end marker it was cut off.
    EndOfInput,
    /// It goes on past the size limit.
    TooLong,
}

/// Cleaned text that starts between two games.
pub(in crate::data) struct Chunk {
    pub(in crate::data) text: Vec<u8>,
    pub(in crate::data) first_line: u64,
    pub(in crate::data) end: ChunkEnd,
}

impl Chunk {
    /// A text that is known to end with a whole game.
    pub(in crate::data) fn whole(text: Vec<u8>) -> Self {
        Self { text, first_line: 1, end: ChunkEnd::Whole }
    }
}

/// The last place at which a text can be cut, if there is one.
type LastCut = fn(&[u8]) -> Option<usize>;

/// The chunks of a stream. They depend on its bytes alone.
pub(in crate::data) struct Chunks<R> {
    reader: R,
    block_bytes: usize,
    cleaner: Cleaner,
    /// For a text that is not PGN.
    last_cut: Option<LastCut>,
    text: Vec<u8>,
    line: u64,
    /// Whether `text` starts within a game that was too long.
    in_long_game: bool,
    done: bool,
}

impl<R: Read> Chunks<R> {
    pub(in crate::data) fn new(reader: R) -> Self {
        Self::with_block(reader, BLOCK_BYTES)
    }

    /// For a text with no games in it, cut between any two lines.
    pub(in crate::data) fn of_lines(reader: R) -> Self {
        Self::cut_by(reader, |text| memchr::memrchr(b'\n', text).map(|line_end| line_end + 1))
    }

    /// For a text that is cut by a rule of its own.
    pub(in crate::data) fn cut_by(reader: R, last_cut: LastCut) -> Self {
        Self { last_cut: Some(last_cut), ..Self::new(reader) }
    }

    /// With every byte but the line ends left as it was written.
    pub(in crate::data) fn verbatim(reader: R) -> Self {
        Self { cleaner: Cleaner::verbatim(), ..Self::new(reader) }
    }

    pub(in crate::data) fn with_block(reader: R, block_bytes: usize) -> Self {
        Self {
            reader,
            block_bytes,
            cleaner: Cleaner::default(),
            last_cut: None,
            text: Vec::new(),
            line: 1,
            in_long_game: false,
            done: false,
        }
    }

    pub(in crate::data) fn met_latin1(&self) -> bool {
        self.cleaner.met_latin1
    }

    fn read_chunk(&mut self) -> io::Result<Chunk> {
        let mut dropped = 0;
        loop {
            // Growing with the text keeps the repeated search for a cut linear.
            let wanted = self.block_bytes.max(self.text.len() / 2);
            let mut block = Vec::with_capacity(wanted);
            self.reader.by_ref().take(wanted as u64).read_to_end(&mut block)?;
            self.done = block.len() < wanted;
            self.cleaner.push(&block, self.done, &mut self.text);
            if self.in_long_game {
                self.drop_rest_of_long_game();
                dropped += block.len();
                if self.in_long_game && dropped > MAX_GAME_BYTES {
                    let line = self.line;
                    let limit = (2 * MAX_GAME_BYTES) >> 20;
                    return Err(io::Error::other(format!(
                        "line {line}: no game starts within the limit of {limit} MB"
                    )));
                }
            }
            if self.done {
                return Ok(self.split(self.text.len(), ChunkEnd::EndOfInput));
            } else if let Some(last_cut) = self.last_cut {
                if let Some(cut) = last_cut(&self.text) {
                    return Ok(self.split(cut, ChunkEnd::Whole));
                } else if self.text.len() > MAX_GAME_BYTES {
                    let limit = MAX_GAME_BYTES >> 20;
                    return Err(io::Error::other(format!(
                        "line {} is over the limit of {limit} MB",
                        self.line
                    )));
                }
            } else if let Some(cut) = safe_cut(&self.text) {
                return Ok(self.split(cut, ChunkEnd::Whole));
            } else if self.text.len() > MAX_GAME_BYTES {
                let cut = forced_cut(&self.text);
                self.in_long_game = cut.is_none();
                let end = if cut.is_some() { ChunkEnd::Whole } else { ChunkEnd::TooLong };
                return Ok(self.split(cut.unwrap_or(self.text.len()), end));
            }
        }
    }

    fn drop_rest_of_long_game(&mut self) {
        let mut starts = (0..self.text.len()).filter(|&at| matches!(self.text[at], b'[' | b'1'));
        let start = starts.find(|&at| starts_game(&self.text, at));
        self.in_long_game = start.is_none();
        // The end of the text may hold the first bytes of the next game.
        let kept = if self.done { 0 } else { 64 };
        self.split(start.unwrap_or(self.text.len().saturating_sub(kept)), ChunkEnd::Whole);
    }

    fn split(&mut self, cut: usize, end: ChunkEnd) -> Chunk {
        let rest = self.text.split_off(cut);
        let chunk = Chunk { text: std::mem::replace(&mut self.text, rest), first_line: self.line, end };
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
