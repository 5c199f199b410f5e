//! The games of one chunk of text.

use anyhow::{Result, bail};
use shakmaty::{KnownOutcome, Position};

use super::chunks::{Chunk, ChunkEnd, MAX_GAME_BYTES};
use super::entry::Scanned;
use super::header::TagFacts;
use super::main_line::MainLine;
use super::parsed::{Parsed, TaggedGame};
use super::scanner::{MAX_TAGS, Scanner};
use super::{clock, forfeit};
use crate::chess::is_chess960;
use crate::chess::text::{self, excerpt};
use crate::data::facts::MAX_PLIES;
use crate::data::summary::{Example, Reason};

/// Which games are read beside those of standard chess with moves.
#[derive(Clone, Copy, Default)]
pub(in crate::data) struct Accept {
    pub(in crate::data) moveless: bool,
    pub(in crate::data) chess960: bool,
}

impl Accept {
    pub(in crate::data) const ANY: Self = Self { moveless: true, chess960: true };
}

/// A game that could not be read.
pub(in crate::data) struct Skip {
    pub(in crate::data) reason: Reason,
    offset: usize,
    detail: String,
}

impl Skip {
    /// Places it in the file called `name`, of which `chunk` is a part.
    pub(in crate::data) fn locate(self, chunk: &Chunk, name: &str) -> Example {
        let line = chunk.first_line + memchr::memchr_iter(b'\n', &chunk.text[..self.offset]).count() as u64;
        Example { reason: self.reason, file: name.to_owned(), line, detail: self.detail }
    }
}

pub(in crate::data) struct GameReader<'a> {
    chunk: &'a Chunk,
    accept: Accept,
    scanner: Scanner<'a>,
    entry: Scanned<'a>,
    main_line: MainLine,
}

impl<'a> GameReader<'a> {
    pub(in crate::data) fn new(chunk: &'a Chunk, accept: Accept) -> Self {
        let scanner = Scanner::new(&chunk.text, chunk.end == ChunkEnd::Whole);
        Self { chunk, accept, scanner, entry: Scanned::default(), main_line: MainLine::default() }
    }

    pub(in crate::data) fn next(&mut self) -> Option<Result<Parsed<'_>, Skip>> {
        self.scanner.next(&mut self.entry).then(|| self.parse())
    }

    /// Where the last game ended.
    pub(in crate::data) fn offset(&self) -> usize {
        self.scanner.at
    }

    pub(in crate::data) fn is_at_end_of_input(&self) -> bool {
        self.chunk.end == ChunkEnd::EndOfInput && self.scanner.is_at_end()
    }

    fn parse(&mut self) -> Result<Parsed<'_>, Skip> {
        let entry = &self.entry;
        let skip = |(reason, detail)| Skip { reason, offset: entry.offset, detail };
        if let Some((reason, offset)) = entry.fault {
            return Err(self.structural(reason, offset));
        }
        let TagFacts { start, mut facts, names, periods, termination, is_lone_position } =
            TagFacts::read(&entry.tags).map_err(skip)?;
        if is_chess960(&start) && !self.accept.chess960 {
            return Err(skip(Reason::chess960()));
        } else if entry.word_offsets.is_empty() && !self.accept.moveless && !is_lone_position {
            return Err(skip((Reason::NoMoves, "the game has no moves".to_owned())));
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
        let is_decisive = matches!(facts.outcome, Some(KnownOutcome::Decisive { .. }));
        if [termination, entry.closing_comment].iter().any(|text| forfeit::is_unearned(text, is_decisive)) {
            facts.outcome = None;
        }
        facts.base_seconds = clock::base_seconds(&periods, entry.first_clock);
        Ok(Parsed { start, facts, names, entry, main_line: &self.main_line })
    }

    fn structural(&self, reason: Reason, offset: usize) -> Skip {
        let detail = match reason {
            Reason::CutOff if self.chunk.end == ChunkEnd::TooLong => {
                let detail = format!("the game takes over {} MB of text", MAX_GAME_BYTES >> 20);
                return Skip { reason: Reason::TooLong, offset: self.entry.offset, detail };
            }
            Reason::TooLong => format!("the game has over {MAX_PLIES} plies or {MAX_TAGS} tags"),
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
    let chunk = Chunk::whole(text::clean(pgn.as_bytes()));
    match GameReader::new(&chunk, Accept::ANY).next() {
        None => bail!("no games were found in the text"),
        Some(Err(skip)) => {
            let Example { reason, line, detail, .. } = skip.locate(&chunk, "");
            bail!("{reason} on line {line}: {detail}")
        }
        Some(Ok(parsed)) => Ok(parsed.to_tagged()),
    }
}
