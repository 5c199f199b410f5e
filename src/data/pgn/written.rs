//! Games as they were written, for those who must keep people's words: the board and `annotate`.
//!
//! A game is read from the cleaned text, just as for training. Each place in that text is then traced
//! back to the written one.

use std::ops::Range;

use anyhow::{Result, bail};
use shakmaty::KnownOutcome;

use super::bounds::{CommentEnd, comment_end};
use super::chunks::Chunk;
use super::movetext::Movetext;
use super::reader::{Accept, GameReader, ParsedGame};
use crate::chess::tokens::run;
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
    /// The beginning of each text around the first game that is no part of it.
    pub(crate) left_out: Vec<String>,
}

/// Reads a text with `\n` line ends, whose first game needs no tags, no result and no moves.
/// The comments after that game's result are its own, on whichever line they stand.
pub(crate) fn parse_pgn(pgn: &str) -> Result<Pasted> {
    let cleaned = Chunk::whole(text::clean(pgn.as_bytes()));
    let mut reader = GameReader::new(&cleaned, Accept::ANY);
    let parsed = match reader.next() {
        None => bail!("no games were found in the text"),
        Some(Ok(parsed)) => parsed,
        Some(Err(skip)) => {
            let Example { reason, line, detail, .. } = skip.locate(&cleaned, "");
            bail!("{reason} on line {line}: {detail}")
        }
    };
    let next_start = parsed.scanner.next_start();
    let end = next_start.unwrap_or(cleaned.text.len());
    let first = WrittenGame::new(&parsed, &cleaned.text, 0..end, &mut text::offset_mapper(pgn.as_bytes()));

    // A comment that stands before the tags is not the game's.
    let head = &cleaned.text[..parsed.raw.offset];
    let before = if first.tags.is_empty() { after_comments(head) } else { head };
    let after = after_comments(&cleaned.text[parsed.scanner.at..end]);
    let mut left_out = Vec::new();
    for part in [before, after] {
        if String::from_utf8_lossy(part).contains(char::is_alphanumeric) {
            left_out.push(text::excerpt(part.trim_ascii()));
        }
    }
    Ok(Pasted { first, goes_on: next_start.is_some(), left_out })
}

/// `text` from the first thing in it that is no comment.
fn after_comments(text: &[u8]) -> &[u8] {
    let mut at = 0;
    loop {
        at = run(text, at, |b| b <= b' ');
        at = match text.get(at) {
            Some(b';') => run(text, at, |b| b != b'\n'),
            Some(b'{') => match comment_end(text, at) {
                CommentEnd::Closed(brace) | CommentEnd::Doubtful(brace) => brace + 1,
                CommentEnd::Unclosed(_) => return &text[at..],
            },
            _ => return &text[at..],
        };
    }
}
