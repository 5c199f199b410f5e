//! The games of one chunk of text.

use shakmaty::{ByColor, Chess, KnownOutcome, Position};

use super::chunks::{Chunk, ChunkEnd, MAX_GAME_BYTES};
use super::main_line::MainLine;
use super::metadata::{EXPORT_EVENT, Headers, base_seconds, is_unearned};
use super::raw_game::RawGame;
use super::scanner::{MAX_TAGS, Scanner};
use crate::chess::text::excerpt;
use crate::chess::{Game, is_chess960};
use crate::data::scores::GameScores;
use crate::data::store::{MAX_PLIES, Metadata, MoveCodes};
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
        Example { reason: self.reason, file: name.to_owned(), unit: "line", line, detail: self.detail }
    }
}

pub(in crate::data) struct GameReader<'a> {
    chunk: &'a Chunk,
    accept: Accept,
    scanner: Scanner<'a>,
    raw: RawGame<'a>,
    main_line: MainLine,
}

impl<'a> GameReader<'a> {
    pub(in crate::data) fn new(chunk: &'a Chunk, accept: Accept) -> Self {
        let scanner = Scanner::new(&chunk.text, chunk.end == ChunkEnd::Whole);
        Self { chunk, accept, scanner, raw: RawGame::default(), main_line: MainLine::default() }
    }

    pub(in crate::data) fn next(&mut self) -> Option<Result<ParsedGame<'_>, Skip>> {
        self.scanner.next(&mut self.raw).then(|| self.parse())
    }

    /// Where the last game ended.
    pub(in crate::data) fn offset(&self) -> usize {
        self.scanner.at
    }

    pub(in crate::data) fn is_at_end_of_input(&self) -> bool {
        self.chunk.end == ChunkEnd::EndOfInput && self.scanner.is_at_end()
    }

    fn parse(&mut self) -> Result<ParsedGame<'_>, Skip> {
        let raw = &self.raw;
        let skip = |(reason, detail)| Skip { reason, offset: raw.offset, detail };
        if let Some((reason, offset)) = raw.fault {
            return Err(self.structural(reason, offset));
        }
        let Headers { start, mut metadata, names, periods, termination, is_lone_position } =
            Headers::read(&raw.tags).map_err(skip)?;
        if is_chess960(&start) && !self.accept.chess960 {
            return Err(skip(Reason::chess960()));
        } else if raw.word_offsets.is_empty() && !self.accept.moveless && !is_lone_position {
            return Err(skip((Reason::NoMoves, "the game has no moves".to_owned())));
        }
        if let Err((reason, ply)) = self.main_line.play(&start, raw) {
            let count = ply + usize::from(start.turn().is_black());
            let number = u64::from(start.fullmoves().get()) + count as u64 / 2;
            let word = excerpt(raw.words().nth(ply).unwrap_or_default());
            let detail = format!("{number}{} {word}", [".", "..."][count % 2]);
            return Err(Skip { reason, offset: raw.word_offsets[ply], detail });
        }
        metadata.outcome = match (metadata.outcome, raw.marker.flatten()) {
            (Some(tag), Some(marker)) if tag != marker => None,
            (tag, marker) => tag.or(marker),
        };
        let is_decisive = matches!(metadata.outcome, Some(KnownOutcome::Decisive { .. }));
        if [termination, raw.closing_comment].iter().any(|text| is_unearned(text, is_decisive)) {
            metadata.outcome = None;
        }
        metadata.base_seconds = base_seconds(&periods, raw.first_clock);
        Ok(ParsedGame { start, metadata, names, raw, scanner: &self.scanner, main_line: &self.main_line })
    }

    fn structural(&self, reason: Reason, offset: usize) -> Skip {
        let detail = match reason {
            Reason::CutOff if self.chunk.end == ChunkEnd::TooLong => {
                let detail = format!("the game takes over {} MB of text", MAX_GAME_BYTES >> 20);
                return Skip { reason: Reason::TooLong, offset: self.raw.offset, detail };
            }
            Reason::TooLong => format!("the game has over {MAX_PLIES} plies or {MAX_TAGS} tags"),
            Reason::CutOff if offset == self.raw.offset => "the game's beginning is missing".to_owned(),
            Reason::CutOff => "the game breaks off with no result (1-0, 0-1, 1/2-1/2 or *)".to_owned(),
            Reason::UnreadableMove => "a move number has no move after it".to_owned(),
            Reason::UnclosedVariation => "no ) closes this variation".to_owned(),
            _ => "no } closes this comment".to_owned(),
        };
        Skip { reason, offset, detail }
    }
}

/// Our own command, after a move of an exported store that is no choice to learn from.
pub(in crate::data) const GIVEN_MOVE: &str = "[%given]";

/// A game that was read whole. It borrows the reader's buffers.
pub(in crate::data) struct ParsedGame<'a> {
    pub(in crate::data) start: Chess,
    pub(in crate::data) metadata: Metadata,
    pub(in crate::data) names: ByColor<&'a [u8]>,
    pub(super) raw: &'a RawGame<'a>,
    pub(super) scanner: &'a Scanner<'a>,
    main_line: &'a MainLine,
}

impl ParsedGame<'_> {
    pub(in crate::data) fn plies(&self) -> usize {
        self.main_line.moves.len()
    }

    /// Where it starts in its chunk.
    pub(in crate::data) fn offset(&self) -> usize {
        self.raw.offset
    }

    pub(in crate::data) fn codes(&self) -> &MoveCodes {
        &self.main_line.codes
    }

    pub(in crate::data) fn to_game(&self) -> Game {
        Game { start: self.start.clone(), moves: self.main_line.moves.clone() }
    }

    pub(in crate::data) fn scores(&self) -> Option<GameScores> {
        let scores = GameScores::of_comments(&self.raw.comments, &self.start)?;
        // An export must give its store again, and every zero in that is a score.
        let is_export = self.raw.tags.first().is_some_and(|tag| tag.value == EXPORT_EVENT.as_bytes());
        if is_export { Some(scores) } else { scores.without_placeholders(&self.start, self.metadata.outcome) }
    }

    /// The comments that may hold a score, each after so many plies.
    pub(in crate::data) fn comments(&self) -> &[(usize, &[u8])] {
        &self.raw.comments
    }

    /// For each ply up to the last such, whether it is marked with [`GIVEN_MOVE`].
    pub(in crate::data) fn given_moves(&self) -> Vec<bool> {
        let mut given = Vec::new();
        for &(plies, comment) in &self.raw.comments {
            if plies > 0 && comment.trim_ascii_end().ends_with(GIVEN_MOVE.as_bytes()) {
                given.resize(plies, false);
                given[plies - 1] = true;
            }
        }
        given
    }
}
