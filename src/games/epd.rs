//! EPD files, and plain lists of FENs: a position a line, with any operations after it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::input::Input;
use crate::chess::text::{self, excerpt};
use crate::chess::{EpdRecord, parse_epd_line};

/// The largest published opening books take under a third of this.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Reads every position of a file, which may be compressed. One bad line refuses the file.
pub(crate) fn read_epd(path: &Path) -> Result<Vec<EpdRecord>> {
    let mut records = Vec::new();
    read_texts(&Input::file(path, 0)?, |name, text| parse_lines(name, &text, |record| records.push(record)))?;
    ensure!(!records.is_empty(), "{} holds no positions", path.display());
    Ok(records)
}

/// Hands each whole, cleaned text of an input to `visit`. Damage is an error: a suite or a book that
/// silently lost its end would give other results.
pub(super) fn read_texts(input: &Input, mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>) -> Result<()> {
    let warnings =
        input.unpack(&std::env::temp_dir(), &indicatif::ProgressBar::hidden(), &mut |name, stream| {
            let mut bytes = Vec::new();
            stream
                .take(MAX_FILE_BYTES + 1)
                .read_to_end(&mut bytes)
                .with_context(|| format!("cannot read {name}"))?;
            ensure!(
                bytes.len() as u64 <= MAX_FILE_BYTES,
                "{name} is over the limit of {} MB",
                MAX_FILE_BYTES >> 20
            );
            visit(name, text::clean(&std::mem::take(&mut bytes))).map(|()| true)
        })?;
    ensure!(warnings.is_empty(), warnings.join("; "));
    Ok(())
}

/// The lines that should each hold a position, with their numbers.
fn position_lines(text: &[u8]) -> impl Iterator<Item = (usize, std::borrow::Cow<'_, str>)> {
    let lines =
        text.split(|&b| b == b'\n').map(|line| line.strip_suffix(b"\x1a").unwrap_or(line).trim_ascii());
    (1..)
        .zip(lines)
        .filter(|(_, line)| !matches!(line, [] | [b'#' | b';' | b'%', ..] | [b'/', b'/', ..]))
        .map(|(number, line)| (number, String::from_utf8_lossy(line)))
}

/// Whether a line near the start of the text begins with a board.
pub(super) fn is_epd(text: &[u8]) -> bool {
    let is_board = |word: &str| word.matches('/').count() >= 7;
    !super::pgn::has_tags(&text[..text.len().min(4096)])
        && position_lines(text).take(5).any(|(_, line)| line.split_whitespace().next().is_some_and(is_board))
}

pub(super) fn parse_lines(name: &str, text: &[u8], mut visit: impl FnMut(EpdRecord)) -> Result<()> {
    for (line, content) in position_lines(text) {
        let record = parse_epd_line(&content, line);
        visit(
            record
                .with_context(|| format!("{name}, line {line}: bad position \"{}\"", excerpt(&*content)))?,
        );
    }
    Ok(())
}
