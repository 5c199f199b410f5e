//! Which column of a table holds what: as the user says, by the header, or by what the cells look like.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail, ensure};
use shakmaty::Position;

use super::cells::{EVAL_COMMAND, ResultCell, ScoreCell, ScoreUnit};
use super::row::{Convention, Row, Rows, first_move, misfit, position};
use super::separator::{Cells, Separator};
use crate::chess::text::excerpt;
use crate::data::labelled::{Block, Fault};
use crate::data::positions::has_board;
use crate::data::scores::Perspective;
use crate::data::summary::Reason;

const ADVICE: &str =
    "name the columns in order, as in --columns -,fen,score,result,move (in a config, data.columns)";
/// A title and a header may take this many rows.
const MOST_HEADING_ROWS: usize = 10;
/// How many rows show what the columns hold.
const SAMPLE_ROWS: usize = 1000;
/// Kaggle's "Chess Evaluations", and Lichess's evaluations as a table. Their scores are White's centipawns.
const KNOWN_HEADERS: [&str; 3] = ["FEN,Evaluation", "FEN,Evaluation,Move", "fen,line,depth,knodes,cp,mate"];
/// The columns of Lichess's puzzles.
const PUZZLE_FEN: usize = 1;
const PUZZLE_MOVES: usize = 2;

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

pub(super) struct Columns {
    separator: Separator,
    columns: Vec<Column>,
    header: Vec<String>,
    /// The line of the first row after any title and header.
    first_line: u64,
    /// Whether the scores are written as `[%eval 0.12]`.
    has_eval_commands: bool,
    /// Lichess's puzzles start a move early, with the opponent's mistake.
    is_puzzles: bool,
}

impl Columns {
    pub(super) fn settle(sample: &Block, asked: &str) -> Result<Self> {
        let asked = (!asked.is_empty()).then(|| parse_names(asked)).transpose()?;
        let separator = Separator::find(sample, asked.as_ref().map(Vec::len));
        let all: Vec<Cells> = separator.split(sample).take(SAMPLE_ROWS).collect();
        let heading =
            all.iter().take(MOST_HEADING_ROWS).position(|(_, cells)| cells.iter().any(|it| has_board(it)));
        let (heading, rows) = all.split_at(heading.unwrap_or(0));
        let is_header = |(_, cells): &&Cells| {
            cells.len() > 1 && cells.iter().any(|name| Column::of_header(name) != Column::Other)
        };
        let header = heading.iter().rfind(is_header).map(|(_, cells)| cells.clone()).unwrap_or_default();
        let (first_line, first_row) = rows.first().cloned().unwrap_or((1, Vec::new()));
        let mut table = Self {
            separator,
            columns: Vec::new(),
            has_eval_commands: first_row.iter().any(|cell| cell.starts_with(EVAL_COMMAND)),
            is_puzzles: is_lichess_puzzles(&header, &first_row),
            header,
            first_line,
        };
        table.columns = asked.unwrap_or_else(|| table.find(rows));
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
        let is_empty = |at: usize| !holds(at, 0.0, &|_, _| true);
        let names_fen = self.header.iter().any(|name| Column::of_header(name) == Column::Fen);
        let column = |at: usize| match self.header.get(at).map(|name| Column::of_header(name)) {
            _ if self.is_puzzles
                && self.header.get(at).map_or(at == PUZZLE_MOVES, |name| name == "Moves") =>
            {
                Column::Move
            }
            None if self.is_puzzles && at != PUZZLE_FEN => Column::Other,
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
        let columns: Vec<_> = (0..width).map(column).collect();
        // In a part of such a file the scores may all be 0, which could be a result, or all unknown.
        if self.has_bars()
            && self.header.is_empty()
            && let [Column::Fen, second, third] = columns[..]
            && (matches!(second, Column::Score | Column::Result) || is_empty(1))
            && (third == Column::Result || is_empty(2))
        {
            return vec![Column::Fen, Column::Score, Column::Result];
        }
        columns
    }

    fn has_bars(&self) -> bool {
        matches!(&self.separator, Separator::Mark(mark) if mark == "|")
    }

    /// What a well-known layout defines, and over that what the words of the header say.
    pub(super) fn convention(&self) -> Convention {
        let header = self.header.join(",");
        let is_bullets = self.has_bars() && self.columns.starts_with(&[Column::Fen, Column::Score]);
        let for_white_in = |unit| Convention {
            unit: Some(unit),
            score_view: Some(Perspective::White),
            ..Convention::default()
        };
        let known = if self.has_eval_commands {
            for_white_in(ScoreUnit::Pawns)
        } else if is_bullets {
            Convention::FOR_WHITE
        } else if KNOWN_HEADERS.contains(&header.as_str()) {
            for_white_in(ScoreUnit::Centipawns)
        } else {
            Convention::default()
        };
        let units = [
            ("cp", ScoreUnit::Centipawns),
            ("centipawns", ScoreUnit::Centipawns),
            ("pawns", ScoreUnit::Pawns),
        ];
        let views = [("white", Perspective::White), ("stm", Perspective::Mover)];
        Convention {
            unit: self.said_of(Column::Score, &units).or(known.unit),
            score_view: self.said_of(Column::Score, &views).or(known.score_view),
            result_view: self.said_of(Column::Result, &views).or(known.result_view),
            ..known
        }
    }

    /// The meaning of the first of these words that the column's name has.
    fn said_of<T: Copy>(&self, column: Column, meanings: &[(&str, T)]) -> Option<T> {
        let name = self.cell(&self.header, column);
        let has =
            |word: &str| name.split(|c: char| !c.is_alphanumeric()).any(|it| it.eq_ignore_ascii_case(word));
        meanings.iter().find(|(word, _)| has(word)).map(|&(_, meaning)| meaning)
    }

    pub(super) fn rows(&self, block: &Block) -> Rows {
        let mut rows = Vec::new();
        let mut last_fen = String::new();
        for (line, cells) in self.separator.split(block) {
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
        let mut position = position(cell(Column::Fen))?;
        let mut line = cell(Column::Move);
        if self.is_puzzles
            && let Some(mistake) = first_move(&position, line)?
        {
            position.play_unchecked(mistake);
            line = line.split_once(' ').map_or("", |(_, solution)| solution);
        }
        Row::new(position, score, cell(Column::Result), line)
    }
}

/// Older downloads have no header, but each row has a link to its game.
fn is_lichess_puzzles(header: &[String], row: &[String]) -> bool {
    let has_line = row.get(PUZZLE_MOVES).is_some_and(|moves| moves.contains(' '));
    header.iter().any(|name| name.eq_ignore_ascii_case("PuzzleId"))
        || header.is_empty() && has_line && row.iter().any(|cell| cell.contains("lichess.org/"))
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
