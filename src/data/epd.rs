//! EPD files, and plain lists of FENs: a position a line, with any operations after it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::input::{Input, Sought};
use super::positions;
use super::texts::read_streams;
use crate::chess::text::{self, excerpt};
use crate::chess::{EpdRecord, parse_epd_line};
use crate::support::progress::Progress;

/// The largest published opening books take under a third of this.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Reads every position of a file, which may be packed. One bad line refuses the file.
pub(crate) fn read_epd(path: &Path) -> Result<Vec<EpdRecord>> {
    let mut records = Vec::new();
    read_whole(&Input::file(path, 0)?, Sought::Positions, |name, text| {
        parse_lines(name, &text, |record| records.push(record))
    })?;
    ensure!(!records.is_empty(), "{} holds no positions", path.display());
    Ok(records)
}

/// Hands each whole, cleaned text of an input to `visit`.
pub(super) fn read_whole(
    input: &Input,
    sought: Sought,
    mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>,
) -> Result<()> {
    read_streams(input, sought, &Progress::default(), |name, stream| {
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
