//! Reads a file line by line or game by game, however it is packed, for commands that need no store.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::input::{FileFilter, Input};
use super::pgn::{Accept, Chunk, ChunkEnd, Chunks, GameReader, TaggedGame};
use super::summary::SALVAGED;
use crate::chess::text;
use crate::support::progress::{Monitor, Progress};

/// Hands each text of an input to `read`, and fails if there is none. Damage is an error too: a
/// suite or a book that silently lost its end would give other results.
pub(super) fn read_streams(
    input: &Input,
    filter: FileFilter,
    progress: &Progress,
    mut read: impl FnMut(&str, &mut dyn Read) -> Result<()>,
) -> Result<()> {
    let mut has_text = false;
    let warnings = input.unpack(
        filter,
        &std::env::temp_dir(),
        progress,
        &mut |name, stream| {
            has_text = true;
            read(name, stream).map(|()| true)
        },
        None,
    )?;
    if let Some(damage) = warnings.first_damage() {
        bail!("{}", damage.trim_end_matches(SALVAGED));
    }
    ensure!(has_text, warnings.lines().join("; "));
    Ok(())
}

/// Visits every line of a file or of `-`, blank ones too, in bounded memory: the name of its file,
/// its number from 1, and its cleaned and trimmed text. Of an archive, the lists of positions are read.
pub(crate) fn read_lines(path: &Path, mut visit: impl FnMut(&str, u64, &str) -> Result<()>) -> Result<()> {
    read_streams(&Input::file(path, 0)?, FileFilter::Positions, &Progress::default(), |name, stream| {
        for chunk in Chunks::of_lines(stream) {
            let chunk = chunk.with_context(|| format!("cannot read {name}"))?;
            let text = String::from_utf8_lossy(&chunk.text);
            for (number, line) in (chunk.first_line..).zip(text.trim_end_matches('\x1a').lines()) {
                visit(name, number, line.trim())?;
            }
        }
        Ok(())
    })
}

/// A stretch of a PGN file. All of them together are its bytes, but for `\n` line ends and UTF-8 in place of UTF-16.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Segment {
    /// A game as it was written, with any other text before it.
    pub(crate) text: Vec<u8>,
    /// `None` if there is only other text. An error says why the game cannot be read, and where.
    pub(crate) game: Option<Result<TaggedGame, String>>,
    /// The place in `text` just after each move of the main line, and after its `+`, `!?` or `$1`.
    pub(crate) move_ends: Vec<usize>,
}

/// Visits a PGN file or `-` game by game, in bounded memory, and shows how much of it has been read.
pub(crate) fn read_segments(
    path: &Path,
    monitor: &Monitor,
    mut visit: impl FnMut(Segment) -> Result<()>,
) -> Result<()> {
    let input = Input::file(path, 0)?;
    let progress = monitor.begin("games", 0, input.bytes);
    read_streams(&input, FileFilter::Pgn, &progress, |name, stream| {
        let mut is_line_open = false;
        for chunk in Chunks::verbatim(stream) {
            let chunk = chunk.with_context(|| format!("cannot read {name}"))?;
            ensure!(chunk.end != ChunkEnd::TooLong, "{name}, line {}: a game is too long", chunk.first_line);
            is_line_open = chunk.text.last().map_or(is_line_open, |&last| last != b'\n');
            visit_segments(&chunk, name, &mut visit)?;
        }
        // The next file of an archive must not start within this one's last line.
        if is_line_open { visit(other_text(b"\n")) } else { Ok(()) }
    })
}

fn other_text(text: &[u8]) -> Segment {
    Segment { text: text.to_owned(), game: None, move_ends: Vec::new() }
}

/// Games are read from the cleaned text, and each place in that is traced back to the written one.
pub(super) fn visit_segments(
    chunk: &Chunk,
    name: &str,
    visit: &mut impl FnMut(Segment) -> Result<()>,
) -> Result<()> {
    let written = &chunk.text;
    let cleaned = Chunk { text: text::clean(written), ..*chunk };
    let mut to_written = text::offset_mapper(written);
    let mut start = 0;
    let mut reader = GameReader::new(&cleaned, Accept::ANY);
    while let Some(game) = reader.next() {
        let (game, move_ends) = match game {
            Ok(game) => (
                Ok(game.to_tagged()),
                game.move_ends(&cleaned.text).map(|at| to_written(at) - start).collect(),
            ),
            Err(skip) => (Err(skip.locate(&cleaned, name).in_full()), Vec::new()),
        };
        let end = to_written(reader.offset());
        visit(Segment { text: written[start..end].to_owned(), game: Some(game), move_ends })?;
        start = end;
    }
    if start < written.len() { visit(other_text(&written[start..])) } else { Ok(()) }
}
