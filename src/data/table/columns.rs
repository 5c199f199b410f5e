//! Which column of a table holds what: as the user says, by the header, or by what the cells look like.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail, ensure};

use super::cells::{ResultCell, ResultCoding, ScoreCell, ScoreUnit, bare};
use super::layout::Convention;
use super::syntax::{Row, first_move, misfit, position};
use crate::chess::split_fen;
use crate::chess::text::excerpt;
use crate::data::labelled::{Block, Fault};
use crate::data::positions::{self, has_board};
use crate::data::summary::Reason;

const ADVICE: &str =
    "name the columns in order, as in --columns -,fen,score,result,move (in a config, data.columns)";
/// A title and a header may take this many rows.
const MOST_HEADING_ROWS: usize = 10;
/// How many rows show what the columns hold.
const SAMPLE_ROWS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Fen,
    Score,
    /// Moves to mate, in the rows that have no score.
    Mate,
    Result,
    Move,
    Other,
}

impl Column {
    /// With the words of a header that mean it. The first is its name in `--columns`.
    const WORDS: [(Self, &str); 5] = [
        (Self::Fen, "fen fens epd position board"),
        (Self::Score, "score scores eval evals evaluation cp centipawn centipawns ce"),
        (Self::Mate, "mate"),
        (Self::Result, "result results outcome wdl winner"),
        (Self::Move, "move bestmove bm pv line"),
    ];
    /// These leave the meaning of a name as it is. Any other word, as in `eval_after`, may change it.
    const QUALIFIERS: &str = "best engine game in pawns played san search sf stm stockfish string uci white";

    fn name(self) -> &'static str {
        Self::WORDS.get(self as usize).and_then(|(_, words)| words.split(' ').next()).unwrap_or("-")
    }

    fn of_header(name: &str) -> Self {
        let is_in = |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        let words = name.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_in(Self::QUALIFIERS, word)).collect();
        let fits = |list| !words.is_empty() && words.iter().all(|word| is_in(list, word));
        Self::WORDS.iter().find(|(_, list)| fits(list)).map_or(Self::Other, |&(column, _)| column)
    }
}

/// The cells of a row, and the number of its line.
type Cells = (u64, Vec<String>);

/// Without a separator, the cells are a FEN and the words after it.
fn split(block: &Block, separator: Option<u8>) -> Box<dyn Iterator<Item = Cells> + '_> {
    let Some(separator) = separator else {
        return Box::new(positions::lines(&block.bytes).map(|(before, line)| {
            let line = line.trim_matches('"');
            let rest = split_fen(line, None).map_or("", |(_, rest)| rest);
            let words = rest.split([' ', '\t', ';']).filter(|word| !word.is_empty());
            let cells = [&line[..line.trim_end().len() - rest.len()]].into_iter().chain(words);
            (block.first + before as u64, cells.map(|cell| bare(cell).to_owned()).collect())
        }));
    };
    let mut reader = csv::ReaderBuilder::new();
    // A spreadsheet takes a line with bars for one cell, and quotes it whole.
    reader.delimiter(separator).quoting(separator != b'|').has_headers(false).flexible(true);
    let records = reader.from_reader(&block.bytes[..]).into_byte_records().flatten();
    let rows = records.map(|record| {
        // A record's position is that of any blank lines before it.
        let (line, at) = record.position().map_or((1, 0), |start| (start.line(), start.byte() as usize));
        let blank = block.bytes[at..].iter().take_while(|&&byte| byte == b'\n').count() as u64;
        let cells = record.iter().map(|cell| bare(&String::from_utf8_lossy(cell)).to_owned());
        (block.first + line - 1 + blank, cells.collect::<Vec<_>>())
    });
    Box::new(rows.filter(|(_, cells)| {
        let is_marked = cells[0].len() > 1 && ["#", "%", "//"].iter().any(|mark| cells[0].starts_with(mark));
        let is_comment = is_marked && !cells[1..].iter().any(|cell| has_board(cell));
        !is_comment && cells.iter().any(|cell| !cell.is_empty())
    }))
}

fn is_fen(cell: &str) -> bool {
    position(cell).is_ok() && !cell.contains(';')
}

pub(super) struct Columns {
    separator: Option<u8>,
    columns: Vec<Column>,
    header: Vec<String>,
    /// The line of the first row after any title and header.
    first_line: u64,
    /// Whether the header or the user has said what the columns are.
    is_named: bool,
}

impl Columns {
    pub(super) fn settle(sample: &Block, asked: &str) -> Result<Self> {
        let parts_fen = |(_, cells): &Cells| cells.len() > 1 && cells.iter().any(|cell| is_fen(cell));
        let fitting = |separator| split(sample, separator).take(50).filter(parts_fen).count();
        let separators = [None, Some(b','), Some(b';'), Some(b'\t'), Some(b'|')];
        let separator =
            separators.into_iter().max_by_key(|&separator| (fitting(separator), separator.is_some()));
        let separator = separator.flatten();
        let all: Vec<Cells> = split(sample, separator).take(SAMPLE_ROWS).collect();
        let heading =
            all.iter().take(MOST_HEADING_ROWS).position(|(_, cells)| cells.iter().any(|it| has_board(it)));
        let (heading, rows) = all.split_at(heading.unwrap_or(0));
        let is_header = |(_, cells): &&Cells| {
            cells.len() > 1 && cells.iter().any(|name| Column::of_header(name) != Column::Other)
        };
        let header = heading.iter().rfind(is_header).map(|(_, cells)| cells.clone()).unwrap_or_default();
        let first_line = rows.first().map_or(1, |&(line, _)| line);
        let is_named = !asked.is_empty() || !header.is_empty();
        let mut table = Self { separator, columns: Vec::new(), header, first_line, is_named };
        table.columns = if asked.is_empty() { table.find(rows) } else { parse_names(asked)? };
        for (column, _) in Column::WORDS {
            let count = table.columns.iter().filter(|&&other| other == column).count();
            ensure!(count <= 1, "{count} columns could hold the {}: {ADVICE}", column.name());
            ensure!(count == 1 || column != Column::Fen, "no column holds positions: {ADVICE}");
        }
        Ok(table)
    }

    fn find(&self, rows: &[Cells]) -> Vec<Column> {
        let mut widths = BTreeMap::new();
        rows.iter().for_each(|(_, cells)| *widths.entry(cells.len()).or_insert(0) += 1);
        let usual = widths.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width);
        let width = self.header.iter().rposition(|name| !name.is_empty()).map_or(usual, |last| last + 1);
        // Whether most of a column's cells that are not empty pass a test.
        let holds = |at: usize, share: f64, test: &dyn Fn(&str, &[String]) -> bool| {
            let filled = rows.iter().filter(|(_, cells)| cells.get(at).is_some_and(|cell| !cell.is_empty()));
            let (passed, count) = filled.fold((0, 0), |(passed, count), (_, cells)| {
                (passed + u32::from(test(&cells[at], cells)), count + 1)
            });
            count > 0 && f64::from(passed) >= share * f64::from(count)
        };
        let is_move = |cell: &str, cells: &[String]| {
            let before = cells.iter().find_map(|cell| position(cell).ok());
            before.is_some_and(|before| matches!(first_move(&before, cell), Ok(Some(_))))
        };
        let names_fen = self.header.iter().any(|name| Column::of_header(name) == Column::Fen);
        let column = |at: usize| match self.header.get(at).map(|name| Column::of_header(name)) {
            Some(Column::Other) if names_fen => Column::Other,
            _ if holds(at, 0.5, &|cell, _| has_board(cell)) => Column::Fen,
            // It may be a move's number, or the move that led to the position.
            Some(Column::Move) | None if holds(at, 0.5, &is_move) => Column::Move,
            Some(Column::Fen | Column::Move) => Column::Other,
            Some(named) => named,
            None if holds(at, 0.9, &|cell, _| ResultCell::parse(cell).is_some()) => Column::Result,
            None if holds(at, 0.5, &|cell, _| ScoreCell::parse(cell).is_some()) => Column::Score,
            None => Column::Other,
        };
        let mut columns: Vec<_> = (0..width).map(column).collect();
        if self.separator == Some(b'|')
            && !self.is_named
            && columns == [Column::Fen, Column::Result, Column::Result]
        {
            columns[1] = Column::Score;
        }
        columns
    }

    /// `FEN | score | result` is what bullet and Tercet write, but others use it with the mover's labels.
    pub(super) fn convention(&self) -> Convention {
        let is_bullets =
            self.separator == Some(b'|') && self.columns.starts_with(&[Column::Fen, Column::Score]);
        let says_unit = |name: &String| ["cp", "centipawns"].contains(&&*name.to_ascii_lowercase());
        Convention {
            unit: (is_bullets || self.header.iter().any(says_unit)).then_some(ScoreUnit::Centipawns),
            coding: is_bullets.then_some(ResultCoding::Points),
            is_named: self.is_named || is_bullets,
            ..Convention::default()
        }
    }

    pub(super) fn rows(&self, block: &Block) -> Vec<(u64, Result<Row, Fault>)> {
        let (mut rows, mut last_fen) = (Vec::new(), String::new());
        for (line, cells) in split(block, self.separator) {
            let swallowed =
                cells.iter().flat_map(|cell| cell.lines().skip(1)).filter(|it| has_board(it)).count();
            if swallowed > 0 {
                rows.extend((0..=swallowed).map(|_| (line, Err(misfit("a quote is not closed")))));
            } else if line >= self.first_line && cells != self.header {
                let row = self.row(&cells);
                // An analysis of several lines lists the best first, and the others are no labels.
                let is_analysis = row.as_ref().is_ok_and(|row| row.best.is_some() && row.result.is_none());
                let fen = self.cell(&cells, Column::Fen);
                let is_later = std::mem::replace(&mut last_fen, fen.to_owned()) == fen && is_analysis;
                let later = || (Reason::LaterLine, "the row before has the same position".to_owned());
                rows.push((line, if is_later { Err(later()) } else { row }));
            }
        }
        rows
    }

    fn cell<'a>(&self, cells: &'a [String], column: Column) -> &'a str {
        self.columns.iter().zip(cells).find(|&(&other, _)| other == column).map_or("", |(_, cell)| cell)
    }

    fn row(&self, cells: &[String]) -> Result<Row, Fault> {
        let width = self.columns.len();
        if cells.get(width..).is_none_or(|more| more.iter().any(|cell| !cell.is_empty())) {
            return Err(misfit(format!("the row has {} columns, not {width}", cells.len())));
        }
        let cell = |column| self.cell(cells, column);
        let score = match (cell(Column::Score), cell(Column::Mate)) {
            ("", mate) if !mate.is_empty() => &format!("#{mate}"),
            (score, "" | "0" | "0.0" | "False" | "false") => score,
            _ => return Err(misfit("the row has both a score and a mate")),
        };
        Row::new(position(cell(Column::Fen))?, score, cell(Column::Result), cell(Column::Move))
    }
}

fn parse_names(asked: &str) -> Result<Vec<Column>> {
    let column = |name: &str| match Column::WORDS.iter().find(|(column, _)| column.name() == name) {
        Some(&(column, _)) => Ok(column),
        None if matches!(name, "-" | "") => Ok(Column::Other),
        None => bail!("--columns takes fen, score, mate, result, move and -, not \"{}\"", excerpt(name)),
    };
    asked.split(',').map(str::trim).map(column).collect()
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "columns {}", self.columns.iter().map(|column| column.name()).collect::<Vec<_>>().join(","))
    }
}
