//! Games as they were written, for those who must keep people's words: the board and `annotate`.
//!
//! A game is read from the cleaned text, just as for training. Each place in that text is then traced
//! back to the written one.

use std::ops::Range;

use anyhow::{Result, bail};
use shakmaty::KnownOutcome;

use super::chunks::Chunk;
use super::movetext::Movetext;
use super::reader::{Accept, GameReader, ParsedGame};
use crate::chess::{Game, text};
use crate::data::summary::Example;

/// A stretch of a PGN file. All of them together are its bytes, but for `\n` line ends and UTF-8 in place of UTF-16.
pub(crate) struct Segment {
    /// A game as it was written, with any other text before it.
    pub(crate) text: Vec<u8>,
    /// `None` if there is only other text. An error says why the game cannot be read, and where.
    pub(crate) game: Option<Result<WrittenGame, Example>>,
}

/// A game with all that is written in it. Its places count from the start of its segment.
pub(crate) struct WrittenGame {
    pub(crate) game: Game,
    pub(crate) tags: Vec<WrittenTag>,
    /// Its main line has one word for each move of `game`.
    pub(crate) movetext: Movetext,
    /// The result that follows the moves.
    pub(crate) marker: Option<KnownOutcome>,
}

pub(crate) struct WrittenTag {
    pub(crate) name: String,
    /// Cleaned, and still with its escapes.
    pub(crate) value: String,
    /// Where the value is.
    pub(crate) place: Range<usize>,
}

impl WrittenGame {
    /// `segment` is the part of the cleaned `text` that `parsed` was read from.
    fn new(
        parsed: &ParsedGame,
        text: &[u8],
        mut segment: Range<usize>,
        to_written: &mut dyn FnMut(usize) -> usize,
    ) -> Self {
        let mut tags = Vec::new();
        for tag in &parsed.raw.tags {
            let value = tag.value.trim_ascii();
            // The value is a slice of `text`.
            let start = value.as_ptr().addr() - text.as_ptr().addr();
            let end = start + value.len();
            tags.push(WrittenTag {
                name: String::from_utf8_lossy(tag.name).into_owned(),
                value: String::from_utf8_lossy(value).into_owned(),
                place: to_written(start)..to_written(end),
            });
            segment.start = end;
        }
        let movetext = Movetext::parse(text, segment, parsed.raw.movetext.clone(), to_written);
        Self { game: parsed.to_game(), tags, movetext, marker: parsed.raw.marker.flatten() }
    }
}

/// Cuts a chunk of the file called `name`, as it was written, after each game.
pub(in crate::data) fn segments(chunk: &Chunk, name: &str) -> Vec<Segment> {
    let written = &chunk.text;
    let cleaned = Chunk { text: text::clean(written), ..*chunk };
    let mut to_written = text::offset_mapper(written);
    let mut reader = GameReader::new(&cleaned, Accept::ANY);
    let mut segments = Vec::new();
    let mut start = 0;
    let mut written_start = 0;
    while let Some(game) = reader.next() {
        let (game, end) = match game {
            Ok(parsed) => {
                // Comments may follow the result on its line.
                let end = parsed.scanner.end_of_line();
                let mut to_segment = |at| to_written(at) - written_start;
                (Ok(WrittenGame::new(&parsed, &cleaned.text, start..end, &mut to_segment)), end)
            }
            Err(skip) => (Err(skip.locate(&cleaned, name)), reader.offset()),
        };
        let written_end = to_written(end);
        segments.push(Segment { text: written[written_start..written_end].to_owned(), game: Some(game) });
        start = end;
        written_start = written_end;
    }
    if written_start < written.len() {
        segments.push(Segment { text: written[written_start..].to_owned(), game: None });
    }
    segments
}

/// What a pasted text holds.
pub(crate) struct Pasted {
    pub(crate) first: WrittenGame,
    /// Whether another game follows.
    pub(crate) goes_on: bool,
}

/// Reads a text with `\n` line ends, whose first game needs no tags, no result and no moves.
pub(crate) fn parse_pgn(pgn: &str) -> Result<Pasted> {
    let mut games = segments(&Chunk::whole(pgn.into()), "").into_iter().filter_map(|segment| segment.game);
    match games.next() {
        None => bail!("no games were found in the text"),
        Some(Err(Example { reason, line, detail, .. })) => bail!("{reason} on line {line}: {detail}"),
        Some(Ok(first)) => Ok(Pasted { first, goes_on: games.next().is_some() }),
    }
}
