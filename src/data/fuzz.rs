//! Each reader of ours, from bytes to the end of what is done with them. None may panic.

use std::io::Write;

use shakmaty::Position;
use xxhash_rust::xxh3::xxh3_64;

use super::binary::{BinaryFile, BinaryFormat};
use super::books;
use super::filters::Filters;
use super::ingest::Ingest;
use super::labelled::Block;
use super::pgn::agreement::assert_scanner_agrees;
use super::pgn::{Chunks, segments};
use super::scores::Perspective;
use super::store::{MAGIC, Store};
use super::table::{self, ResultCoding, ScoreUnit, Table};
use crate::chess::text;
use crate::support::files;

/// Small, so that short inputs are cut into several chunks.
const BLOCK_BYTES: usize = 256;

/// PGN as `prepare` and `annotate` read it.
pub(crate) fn pgn(bytes: &[u8]) {
    let player = if bytes.len().is_multiple_of(2) { "A" } else { "" };
    let filters = Filters { chess960: true, player: player.to_owned(), ..Filters::default() };
    for chunk in Chunks::with_block(files::transcode_utf16(bytes), BLOCK_BYTES).flatten() {
        let _ = Ingest::new("", &filters).read_games(&chunk);
        assert_scanner_agrees(&chunk);
    }
    for chunk in Chunks::verbatim(files::transcode_utf16(bytes)).flatten() {
        let mut joined = Vec::new();
        for segment in segments(&chunk, "") {
            if let Some(Ok(written)) = &segment.game {
                assert_eq!(written.movetext.move_ends().count(), written.game.moves.len());
                assert!(written.movetext.move_ends().all(|end| end <= segment.text.len()));
            }
            joined.extend(segment.text);
        }
        assert_eq!(joined, chunk.text);
    }
}

/// A suite or a book of EPD, and a file of scored positions, as text or in binary.
pub(crate) fn positions(bytes: &[u8]) {
    super::positions::lines(&text::clean(bytes))
        .for_each(|(number, line)| drop(books::parse_line("", number, &line)));
    let filters = Filters { chess960: true, ..Filters::default() };
    let settled = Filters {
        score_view: Some(Perspective::Mover),
        score_unit: Some(ScoreUnit::Centipawns),
        result_view: Some(Perspective::Mover),
        result_coding: Some(ResultCoding::Points),
        ..filters.clone()
    };
    binary(bytes);
    for chunk in Chunks::of_lines(files::transcode_utf16(bytes)).flatten() {
        let block = Block { bytes: chunk.text, first: chunk.first_line };
        std::hint::black_box(table::starts_labelled(&block.bytes));
        for filters in [&filters, &settled] {
            if let Ok(table) = Table::settle(&block, filters) {
                let _ = Ingest::new("", filters).read_labelled(&table, &block);
            }
        }
    }
}

/// A file in each of the binary formats.
pub(crate) fn binary(bytes: &[u8]) {
    let filters = Filters { chess960: true, ..Filters::default() };
    std::hint::black_box(BinaryFormat::of_head(bytes));
    for format in [BinaryFormat::Bullet, BinaryFormat::Viri, BinaryFormat::Binpack] {
        let file = BinaryFile::new(format, None).expect("no unit is asked for");
        for block in format.blocks(bytes).flatten() {
            let _ = Ingest::new("", &filters).read_labelled(&file, &block);
        }
    }
}

/// A store file. Its magic and its checksum are put right first, so that the rest is reached.
pub(crate) fn store(bytes: &[u8]) {
    let content = [MAGIC, bytes.get(MAGIC.len()..bytes.len().saturating_sub(8)).unwrap_or_default()].concat();
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(&[&content[..], &xxh3_64(&content).to_le_bytes()].concat()).expect("room for it");
    let Ok(store) = Store::from_file(&file, String::new()) else { return };
    for game in (0..store.len()).filter_map(|index| store.game(index).ok()) {
        let _ = game.replay(|before, played| assert!(before.legal_moves().contains(&played)));
        std::hint::black_box((game.hash(), game.score(game.plies()), game.is_choice(game.plies())));
    }
}
