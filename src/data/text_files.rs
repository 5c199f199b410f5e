//! Reads a file line by line or game by game, however it is packed, for commands that need no store.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::input::{FileFilter, Input};
use super::pgn::{ChunkEnd, Chunks, Segment, segments};
use super::summary::SALVAGED;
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
            segments(&chunk, name).into_iter().try_for_each(&mut visit)?;
        }
        // The next file of an archive must not start within this one's last line.
        if is_line_open { visit(Segment { text: b"\n".to_vec(), game: None }) } else { Ok(()) }
    })
}
