//! Opening books and test suites: PGN, or EPD with a position a line.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::input::{FileFilter, Input};
use super::pgn::{Accept, Chunk, GameReader};
use super::positions;
use super::text_files::read_streams;
use crate::chess::text::{self, excerpt};
use crate::chess::{EpdRecord, Game, parse_epd_line};
use crate::support::progress::Progress;

/// The largest published opening books take under a third of this.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Reads every position of a file, which may be packed. One bad line refuses the file.
pub(crate) fn read_epd(path: &Path) -> Result<Vec<EpdRecord>> {
    let mut records = Vec::new();
    read_whole(&Input::file(path, 0)?, FileFilter::Positions, |name, text| {
        parse_lines(name, &text, |record| records.push(record))
    })?;
    ensure!(!records.is_empty(), "{} holds no positions", path.display());
    Ok(records)
}

/// Hands each whole, cleaned text of an input to `visit`.
fn read_whole(
    input: &Input,
    filter: FileFilter,
    mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>,
) -> Result<()> {
    read_streams(input, filter, &Progress::default(), |name, stream| {
        let mut bytes = Vec::new();
        let read = stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        let length = read.with_context(|| format!("cannot read {name}"))? as u64;
        ensure!(length <= MAX_FILE_BYTES, "{name} is over the limit of {} MB", MAX_FILE_BYTES >> 20);
        let cleaned = text::clean(&bytes);
        drop(bytes);
        visit(name, cleaned)
    })
}

pub(super) fn parse_lines(name: &str, text: &[u8], mut visit: impl FnMut(EpdRecord)) -> Result<()> {
    for (before, content) in positions::lines(text) {
        let place = || format!("{name}, line {}: bad position \"{}\"", before + 1, excerpt(&*content));
        visit(parse_epd_line(&content, before + 1).with_context(place)?);
    }
    Ok(())
}

/// Reads a PGN or EPD file, which may be packed. A line that cannot be read refuses the file,
/// since leaving it out would change the match without a word.
pub(crate) fn read_openings(path: &Path) -> Result<Vec<Game>> {
    parse_openings(&Input::file(path, 0)?)
}

/// In a text with no tags, move numbers or markers, each line is an opening of its own.
fn end_bare_lines(text: Vec<u8>) -> Vec<u8> {
    if memchr::memchr3(b'[', b'.', b'*', &text).is_some() {
        return text;
    }
    text.split(|&b| b == b'\n').collect::<Vec<_>>().join(&b" *\n"[..])
}

pub(super) fn parse_openings(input: &Input) -> Result<Vec<Game>> {
    let mut openings = Vec::new();
    read_whole(input, FileFilter::Openings, |name, text| {
        if positions::starts_list(&text) {
            return parse_lines(name, &text, |record| {
                openings.push(Game { start: record.position, moves: Vec::new() });
            });
        }
        let chunk = Chunk::whole(end_bare_lines(text));
        let mut reader = GameReader::new(&chunk, Accept::ANY);
        while let Some(game) = reader.next() {
            let game = game.map_err(|skip| anyhow!(skip.locate(&chunk, name).in_full()))?;
            // Tags alone, as at the head of an ECO file, are no opening.
            openings.extend(Some(game.to_game()).filter(|game| *game != Game::default()));
        }
        Ok(())
    })?;
    ensure!(
        !openings.is_empty(),
        "{} holds no openings: it must be PGN, or a FEN or EPD on each line",
        input.name
    );
    Ok(openings)
}
