//! Opening books and test suites: PGN, or EPD with a position a line.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::input::{FileFilter, Input};
use super::pgn::{Accept, Chunk, ChunkEnd, Chunks, GameReader};
use super::positions;
use super::text_files::read_streams;
use crate::chess::text::{self, excerpt};
use crate::chess::{EpdRecord, Game, parse_epd_line};
use crate::support::files;
use crate::support::progress::Progress;

/// The largest published opening books take under a third of this.
const MAX_FILE_BYTES: u64 = 512 << 20;
/// How much of a book shows what kind it is.
const HEAD_BYTES: usize = 1 << 19;

/// Reads every position of a file, which may be packed. One bad line refuses the file.
pub(crate) fn read_epd(path: &Path) -> Result<Vec<EpdRecord>> {
    let mut records = Vec::new();
    read_streams(&Input::file(path, 0)?, FileFilter::Positions, &Progress::default(), |name, stream| {
        visit_chunks(name, Chunks::of_lines(stream), |chunk| {
            for (before, line) in positions::lines(&chunk.text) {
                records.push(parse_line(name, chunk.first_line as usize + before, &line)?);
            }
            Ok(())
        })
    })?;
    ensure!(!records.is_empty(), "{} holds no positions", path.display());
    Ok(records)
}

fn visit_chunks(
    name: &str,
    chunks: Chunks<impl Read>,
    mut visit: impl FnMut(Chunk) -> Result<()>,
) -> Result<()> {
    let mut length = 0;
    for chunk in chunks {
        let chunk = chunk.with_context(|| format!("cannot read {name}"))?;
        length += chunk.text.len() as u64;
        ensure!(length <= MAX_FILE_BYTES, "{name} is over the limit of {} MB", MAX_FILE_BYTES >> 20);
        ensure!(chunk.end != ChunkEnd::TooLong, "{name}, line {}: a game is too long", chunk.first_line);
        visit(chunk)?;
    }
    Ok(())
}

pub(super) fn parse_line(name: &str, number: usize, line: &str) -> Result<EpdRecord> {
    parse_epd_line(line, number)
        .with_context(|| format!("{name}, line {number}: bad position \"{}\"", excerpt(line)))
}

/// Reads a PGN or EPD file, which may be packed. A line that cannot be read refuses the file,
/// since leaving it out would change the match without a word.
pub(crate) fn read_openings(path: &Path) -> Result<Vec<Game>> {
    parse_openings(&Input::file(path, 0)?)
}

pub(super) fn parse_openings(input: &Input) -> Result<Vec<Game>> {
    let mut openings = Vec::new();
    read_streams(input, FileFilter::Openings, &Progress::default(), |name, stream| {
        let (head, stream) =
            files::peek(stream, HEAD_BYTES).with_context(|| format!("cannot read {name}"))?;
        let head = text::clean(&head);
        if positions::starts_list(&head) {
            return visit_chunks(name, Chunks::of_lines(stream), |chunk| {
                for (before, line) in positions::lines(&chunk.text) {
                    let record = parse_line(name, chunk.first_line as usize + before, &line)?;
                    openings.push(Game { start: record.position, moves: Vec::new() });
                }
                Ok(())
            });
        }
        // In a text with no tags, move numbers or markers, each line is an opening of its own.
        let is_bare = memchr::memchr3(b'[', b'.', b'*', &head).is_none();
        visit_chunks(
            name,
            if is_bare { Chunks::of_lines(stream) } else { Chunks::new(stream) },
            |mut chunk| {
                if is_bare {
                    chunk.text = chunk.text.split(|&b| b == b'\n').collect::<Vec<_>>().join(&b" *\n"[..]);
                }
                // A book's last line needs no marker.
                chunk.end = ChunkEnd::Whole;
                let mut reader = GameReader::new(&chunk, Accept::ANY);
                while let Some(game) = reader.next() {
                    let game = game.map_err(|skip| anyhow!(skip.locate(&chunk, name).in_full()))?.to_game();
                    // Tags alone, as at the head of an ECO file, are no opening.
                    if game != Game::default() {
                        openings.push(game);
                    }
                }
                Ok(())
            },
        )
    })?;
    ensure!(
        !openings.is_empty(),
        "{} holds no openings: it must be PGN, or a FEN or EPD on each line",
        input.name
    );
    Ok(openings)
}
