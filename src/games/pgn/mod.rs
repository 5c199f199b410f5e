//! From PGN text to games. A game is read whole or skipped with a reason.
//!
//! `chunks` cuts a stream between games, `scanner` sorts each game's text into tags and the words of
//! its main line, and `main_line` plays the words.

mod bounds;
mod chunks;
mod entry;
mod main_line;
mod scanner;
mod tags;

use anyhow::{Result, bail};
use shakmaty::{Chess, KnownOutcome, Position};

use super::facts::{Facts, MAX_PLIES};
use super::summary::{Example, Reason};
use crate::chess::text::{self, excerpt};
use crate::chess::{Game, is_chess960};
pub(super) use chunks::{Chunk, Chunks, Ending};
use entry::Entry;
use main_line::MainLine;
use scanner::Scanner;
use tags::Header;

/// A game with its tags, in the order written.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TaggedGame {
    pub(crate) game: Game,
    pub(crate) tags: Vec<(String, String)>,
}

/// A game that was read whole. It borrows the reader's buffers.
pub(super) struct Parsed<'a> {
    start: Chess,
    pub(super) facts: Facts,
    entry: &'a Entry<'a>,
    main_line: &'a MainLine,
}

impl Parsed<'_> {
    pub(super) fn plies(&self) -> usize {
        self.main_line.moves.len()
    }

    pub(super) fn to_game(&self) -> Game {
        Game { start: self.start.clone(), moves: self.main_line.moves.clone() }
    }

    /// Appends the game as a record of the store.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        self.main_line.line.write(&self.start, &self.facts, out);
    }
}

/// A game that could not be read.
pub(super) struct Skip {
    pub(super) reason: Reason,
    offset: usize,
    detail: String,
}

impl Skip {
    /// Places it in the file called `name`, of which `chunk` is a part.
    pub(super) fn locate(self, chunk: &Chunk, name: &str) -> Example {
        let line = chunk.first_line + memchr::memchr_iter(b'\n', &chunk.text[..self.offset]).count() as u64;
        Example { reason: self.reason, file: name.to_owned(), line, detail: self.detail }
    }
}

/// The games of one chunk.
pub(super) struct GameReader<'a> {
    chunk: &'a Chunk,
    scanner: Scanner<'a>,
    entry: Entry<'a>,
    main_line: MainLine,
}

impl<'a> GameReader<'a> {
    pub(super) fn new(chunk: &'a Chunk) -> Self {
        let scanner = Scanner::new(&chunk.text, chunk.ending == Ending::Whole);
        Self { chunk, scanner, entry: Entry::default(), main_line: MainLine::default() }
    }

    /// The next game. One without moves is skipped unless `moveless` allows it.
    pub(super) fn next(&mut self, moveless: bool) -> Option<Result<Parsed<'_>, Skip>> {
        self.scanner.next(&mut self.entry).then(|| self.parse(moveless))
    }

    pub(super) fn is_at_end_of_input(&self) -> bool {
        self.chunk.ending == Ending::EndOfInput && self.scanner.is_at_end()
    }

    fn parse(&mut self, moveless: bool) -> Result<Parsed<'_>, Skip> {
        let entry = &self.entry;
        let skip = |reason, detail| Skip { reason, offset: entry.offset, detail };
        if let Some((reason, offset)) = entry.fault {
            return Err(self.structural(reason, offset));
        }
        let Header { start, mut facts, ended_on_time } =
            Header::read(&entry.tags).map_err(|(reason, detail)| skip(reason, detail))?;
        if is_chess960(&start) && !moveless {
            return Err(skip(Reason::Variant, "the game is Chess960".to_owned()));
        }
        if entry.word_offsets.is_empty() && !moveless {
            return Err(skip(Reason::NoMoves, "the game has no moves".to_owned()));
        }
        if let Err((reason, ply)) = self.main_line.play(&start, entry) {
            let count = ply + usize::from(start.turn().is_black());
            let number = u64::from(start.fullmoves().get()) + count as u64 / 2;
            let word = excerpt(entry.words().nth(ply).unwrap_or_default());
            let detail = format!("{number}{} {word}", [".", "..."][count % 2]);
            return Err(Skip { reason, offset: entry.word_offsets[ply], detail });
        }
        facts.outcome = match (facts.outcome, entry.marker.flatten()) {
            (Some(tag), Some(marker)) if tag != marker => None,
            (tag, marker) => tag.or(marker),
        };
        // A fallen flag says nothing about the position.
        let is_decisive = matches!(facts.outcome, Some(KnownOutcome::Decisive { .. }));
        if is_decisive && (ended_on_time || tags::tells_of_time_loss(entry.closing_comment)) {
            facts.outcome = None;
        }
        Ok(Parsed { start, facts, entry, main_line: &self.main_line })
    }

    fn structural(&self, reason: Reason, offset: usize) -> Skip {
        let detail = match reason {
            Reason::CutOff if self.chunk.ending == Ending::TooLong => {
                let detail = format!("the game takes over {} MB of text", chunks::MAX_GAME_BYTES >> 20);
                return Skip { reason: Reason::TooLong, offset: self.entry.offset, detail };
            }
            Reason::TooLong => format!("the game has over {MAX_PLIES} plies or {} tags", scanner::MAX_TAGS),
            Reason::CutOff if offset == self.entry.offset => "the game's beginning is missing".to_owned(),
            Reason::CutOff => "the game breaks off with no result (1-0, 0-1, 1/2-1/2 or *)".to_owned(),
            Reason::UnreadableMove => "a move number has no move after it".to_owned(),
            Reason::UnclosedVariation => "no ) closes this variation".to_owned(),
            _ => "no } closes this comment".to_owned(),
        };
        Skip { reason, offset, detail }
    }
}

/// Reads the first game of a pasted text, which needs no tags, no result and no moves.
pub(crate) fn parse_pgn(pgn: &str) -> Result<TaggedGame> {
    let chunk = Chunk { text: text::clean(pgn.as_bytes()), first_line: 1, ending: Ending::Whole };
    match GameReader::new(&chunk).next(true) {
        None => bail!("no games were found in the text"),
        Some(Err(skip)) => {
            let Example { reason, line, detail, .. } = skip.locate(&chunk, "");
            bail!("{reason} on line {line}: {detail}")
        }
        Some(Ok(parsed)) => {
            let string = |bytes| String::from_utf8_lossy(bytes).replace("\\\"", "\"").replace("\\\\", "\\");
            let tags = parsed.entry.tags.iter().map(|tag| (string(tag.name), string(tag.value))).collect();
            Ok(TaggedGame { game: parsed.to_game(), tags })
        }
    }
}

/// Whether the start of a file holds a line with a tag on it.
pub(super) fn has_tags(head: &[u8]) -> bool {
    text::clean(head).split(|&b| b == b'\n').any(|line| tags::Tag::starts(line.trim_ascii()))
}
