//! Cuts the lines of a table into cells.

use super::cells::bare;
use super::row::position;
use crate::chess::split_fen;
use crate::data::labelled::Block;
use crate::data::positions::{self, board_start, has_board};

/// The cells of a row, and the number of its line.
pub(super) type Cells = (u64, Vec<String>);

#[derive(Clone, PartialEq)]
pub(super) enum Separator {
    /// A comma, a semicolon or a tab, with quotes as in CSV.
    Csv(u8),
    /// Any other mark, such as `|`.
    Mark(String),
    /// Spaces, which also part the fields of the FEN. With the number of those, if the user's columns give it.
    Spaces { fen_fields: Option<usize> },
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ';']).filter(|word| !word.is_empty())
}

impl Separator {
    /// The one that parts the most of the first rows into a FEN and more. `columns` is how many the user named.
    pub(super) fn find(sample: &Block, columns: Option<usize>) -> Self {
        let first_row = positions::lines(&sample.bytes).map(|(_, line)| line).find(|line| has_board(line));
        let first_row = first_row.unwrap_or_default();
        // Without move counters, a score after the FEN would pass for one. So they are counted.
        let fen_fields = columns.map(|columns| (words(&first_row).count() + 1).saturating_sub(columns));
        let mut candidates =
            vec![Self::Spaces { fen_fields: fen_fields.filter(|count| [2, 4, 6].contains(count)) }];
        candidates.extend(marks_beside_fen(&first_row).map(Self::Mark));
        candidates.extend([Self::Csv(b','), Self::Csv(b';'), Self::Csv(b'\t'), Self::Mark("|".to_owned())]);

        let is_fen = |cell: &String| position(cell).is_ok() && !cell.contains(';');
        let fits = |(_, cells): &Cells| cells.len() > 1 && cells.iter().any(is_fen);
        // Of equals, the last is taken.
        let best =
            candidates.iter().max_by_key(|separator| separator.split(sample).take(50).filter(fits).count());
        best.unwrap_or(&candidates[0]).clone()
    }

    pub(super) fn split<'a>(&'a self, block: &'a Block) -> Box<dyn Iterator<Item = Cells> + 'a> {
        match self {
            Self::Csv(delimiter) => Box::new(split_csv(block, *delimiter)),
            Self::Mark(mark) => Box::new(split_lines(block, |line| line.split(mark.as_str()).collect())),
            Self::Spaces { fen_fields } => {
                Box::new(split_lines(block, |line| split_at_spaces(line, *fen_fields)))
            }
        }
    }
}

fn split_lines(block: &Block, cells_of: impl Fn(&str) -> Vec<&str>) -> impl Iterator<Item = Cells> {
    let rows = positions::lines(&block.bytes).map(move |(before, line)| {
        // A spreadsheet takes such a line for one cell, and quotes it whole.
        let cells = cells_of(line.trim_matches('"')).into_iter().map(|cell| bare(cell).to_owned());
        (block.first + before as u64, cells.collect::<Vec<_>>())
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

/// The punctuation next to a row's FEN, on either side.
fn marks_beside_fen(row: &str) -> impl Iterator<Item = String> {
    let (before, from_fen) = row.split_at(board_start(row).unwrap_or(0));
    let is_in_cell = |c: char| c.is_alphanumeric() || c.is_whitespace() || "/-+._\"'[]".contains(c);
    let after = from_fen.trim_start_matches(is_in_cell);
    let before = before.trim_end_matches([' ', '"']);
    let marks = [
        &before[before.trim_end_matches(|c| !is_in_cell(c)).len()..],
        after.split(is_in_cell).next().unwrap_or(""),
    ];
    marks.into_iter().filter(|mark| !mark.is_empty()).map(str::to_owned)
}

fn split_at_spaces(line: &str, fen_fields: Option<usize>) -> Vec<&str> {
    let Some(start) = board_start(line) else { return words(line).collect() };
    let (before, from_fen) = line.trim_end().split_at(start);
    let after = match fen_fields {
        Some(fields) => (0..fields)
            .fold(from_fen, |rest, _| rest.trim_start().trim_start_matches(|c| !" \t;".contains(c))),
        None => split_fen(from_fen, None).map_or("", |(_, rest)| rest),
    };
    let fen = &from_fen[..from_fen.len() - after.len()];
    words(before.trim_end_matches('"')).chain([fen]).chain(words(after.trim_start_matches('"'))).collect()
}

fn split_csv(block: &Block, delimiter: u8) -> impl Iterator<Item = Cells> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    let records = reader.from_reader(&block.bytes[..]).into_byte_records().flatten();
    let rows = records.map(|record| {
        // A record's position is that of any blank lines before it.
        let (line, at) = record.position().map_or((1, 0), |start| (start.line(), start.byte() as usize));
        let blank = block.bytes[at..].iter().take_while(|&&byte| byte == b'\n').count() as u64;
        let cells = record.iter().map(|cell| bare(&String::from_utf8_lossy(cell)).to_owned());
        (block.first + line - 1 + blank, cells.collect::<Vec<_>>())
    });
    rows.filter(|(_, cells)| {
        let is_marked = cells[0].len() > 1 && ["#", "%", "//"].iter().any(|mark| cells[0].starts_with(mark));
        let is_comment = is_marked && !cells[1..].iter().any(|cell| has_board(cell));
        !is_comment && cells.iter().any(|cell| !cell.is_empty())
    })
}
