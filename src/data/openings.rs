//! Opening lines for matches: from PGN or from EPD.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::input::{Input, Sought};
use super::pgn::{Accept, Chunk, GameReader};
use super::{epd, positions};
use crate::chess::Game;

/// Reads a PGN or EPD file, which may be packed. A line that cannot be read refuses the file,
/// since leaving it out would change the match without a word.
pub(crate) fn read_openings(path: &Path) -> Result<Vec<Game>> {
    read(&Input::file(path, 0)?)
}

/// In a text with no tags, move numbers or markers, each line is an opening of its own.
fn end_bare_lines(text: Vec<u8>) -> Vec<u8> {
    if memchr::memchr3(b'[', b'.', b'*', &text).is_some() {
        return text;
    }
    text.split(|&b| b == b'\n').collect::<Vec<_>>().join(&b" *\n"[..])
}

pub(super) fn read(input: &Input) -> Result<Vec<Game>> {
    let mut openings = Vec::new();
    epd::read_whole(input, Sought::Openings, |name, text| {
        if positions::starts_list(&text) {
            return epd::parse_lines(name, &text, |record| {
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
