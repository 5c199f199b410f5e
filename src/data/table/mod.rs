//! Tables of labelled positions.
//!
//! `syntax` tells the kinds apart. `separator` and `columns`, or `plain`, cut the text into each `row`,
//! and `cells` reads a score or a result as it is written. What those mean is the table's `layout`,
//! which `settle` finds once, for the whole file.

mod cells;
mod columns;
mod layout;
mod plain;
mod row;
mod separator;
mod settle;
mod syntax;

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::filters::Filters;
use super::labelled::{Block, LabelledGame, LabelledReader, OnGame};
use super::pgn::{self, Chunks};
use super::positions::{self, has_board};
use super::scores::{BlockCheck, Evidence};
use super::store::MAX_PLIES;
use super::summary::Reason;
use crate::chess::text;
use layout::{Layout, ReadRow, Unreadable};
use row::{Row, misfit};
use syntax::Syntax;

pub(super) use cells::EPD_MATE;
pub(crate) use cells::{ResultCoding, ScoreUnit};

/// Whether a file with this `head` is a table of positions.
pub(super) fn starts(head: &[u8], filters: &Filters) -> bool {
    let cleaned = text::clean_head(head);
    let has_named_columns = !filters.columns.is_empty() && has_board(&String::from_utf8_lossy(&cleaned));
    plain::starts(&cleaned)
        || positions::starts_list(head)
        || (is_mostly_boards(&cleaned) || has_named_columns) && !pgn::has_tags(head)
}

fn is_mostly_boards(text: &[u8]) -> bool {
    let lines: Vec<_> = positions::lines(text).take(16).map(|(_, line)| line).collect();
    let boards = lines.iter().filter(|line| has_board(line)).count();
    boards > 0 && 2 * boards >= lines.len()
}

/// Whether a file in a folder or an archive is a table with scores or results. A suite is none.
pub(super) fn starts_labelled(head: &[u8]) -> bool {
    let block = Block { bytes: text::clean_head(head), first: 1 };
    let has_label = |row: &Row| row.score.is_some() || row.result.is_some();
    starts(head, &Filters::default())
        && match Syntax::detect(&block, "") {
            // A line may be longer than the head.
            Ok(Syntax::Lichess) => true,
            Ok(syntax) => syntax.rows(&block).iter().any(|(_, row)| row.as_ref().is_ok_and(has_label)),
            // A table in doubt is opened for the message that it gives.
            Err(_) => is_mostly_boards(&block.bytes),
        }
}

/// What a file is that looks like a table of positions or like PGN, and must not be read as either.
pub(super) fn other_kind(head: &[u8]) -> Option<&'static str> {
    let cleaned = text::clean_head(head);
    let lines: Vec<_> = positions::lines(&cleaned).map(|(_, line)| line.to_ascii_lowercase()).collect();
    let header: Vec<_> = lines.first()?.split([',', ';', '\t', '|']).map(cells::bare).collect();
    if header.starts_with(&["p", "q", "r"]) {
        return Some("a table of triplets that `tercet sample` wrote: train on the games that it came from");
    }
    let has_column = |names: &[&str]| header.len() > 1 && header.iter().any(|name| names.contains(name));
    let names_games = has_column(&["moves", "movetext", "pgn", "an"]) && !has_column(&["fen"]);
    let has_cell_of_moves = |line: &String| {
        let mut cells = line.split([',', '\t', '|']).skip(1);
        !line.contains(['{', '[']) && cells.any(|cell| cells::bare(cell).starts_with("1."))
    };
    // The last line may be cut short.
    let lists_games = lines.len() > 2
        && lines[..lines.len() - 1].iter().all(|line| has_cell_of_moves(line) && !has_board(line));
    (names_games || lists_games).then_some(
        "a table of games: save its column of moves as PGN, with each game's result after its moves",
    )
}

/// The blocks of a table that starts with this `head`.
pub(super) fn blocks<R: Read>(head: &[u8], text: R) -> impl Iterator<Item = io::Result<Block>> + use<R> {
    let chunks = if plain::starts(&text::clean_head(head)) {
        Chunks::cut_by(text, plain::last_game_start)
    } else {
        Chunks::of_lines(text)
    };
    chunks.map(|chunk| chunk.map(|chunk| Block { bytes: chunk.text, first: chunk.first_line }))
}

pub(super) struct Table {
    syntax: Syntax,
    layout: Layout,
    /// That of the blocks so far.
    evidence: Mutex<Evidence>,
}

impl Table {
    /// Settles how a file is read from its first block, or says which flags would.
    pub(super) fn settle(sample: &Block, filters: &Filters) -> Result<Self> {
        let syntax = Syntax::detect(sample, &filters.columns)?;
        let rows = syntax.rows(sample);
        let readable: Vec<&Row> = rows.iter().filter_map(|(_, row)| row.as_ref().ok()).collect();
        let layout = settle::settle(&readable, syntax.convention(), filters)?;
        Ok(Self { syntax, layout, evidence: Mutex::default() })
    }

    /// Checks the labels of all the blocks together.
    pub(super) fn check_whole(self) -> Result<()> {
        self.layout.claims().check_file(&self.evidence.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn check_block(&self, rows: &[ReadRow]) -> Result<()> {
        let mut check = BlockCheck::new(self.layout.claims());
        for (line, game) in layout::examine_games(rows)? {
            check.add(line, game)?;
        }
        *self.evidence.lock().unwrap_or_else(PoisonError::into_inner) += check.finish()?;
        Ok(())
    }

    fn read_row<'a>(&self, line: u64, row: &'a Row) -> Result<ReadRow<'a>, Unreadable> {
        Ok(ReadRow { line, row, score: self.layout.score(row)?, result: self.layout.result(row)? })
    }
}

impl LabelledReader for Table {
    fn read(&self, block: &Block, visit: OnGame) -> Result<()> {
        let rows = self.syntax.rows(block);
        let mut labelled = Vec::new();
        for (line, row) in &rows {
            match row.as_ref().map(|row| self.read_row(*line, row)) {
                Ok(Ok(read)) if read.score.is_some() || read.result.is_some() || read.row.best.is_some() => {
                    labelled.push(read);
                }
                Ok(Ok(_)) => {
                    let detail =
                        "the position has neither a score nor a result nor a move (--columns names them)";
                    visit(*line, Err((Reason::NoLabel, detail.to_owned())));
                }
                Ok(Err(Unreadable::OtherLayout(flag))) => bail!(
                    "line {line} is written otherwise than the rows before it: give {flag}, or if the layout \
                     changes, prepare each part as a file of its own"
                ),
                Ok(Err(Unreadable::Misfit(detail))) => visit(*line, Err(misfit(detail))),
                Err(fault) => visit(*line, Err(fault.clone())),
            }
        }
        self.check_block(&labelled)?;

        let is_plain = matches!(self.syntax, Syntax::Plain);
        let is_one_game = |one: &ReadRow, next: &ReadRow| {
            is_plain && one.result == next.result && plain::continues(one.row, next.row)
        };
        let mut game = LabelledGame::default();
        for rows in labelled.chunk_by(is_one_game).flat_map(|rows| rows.chunks(MAX_PLIES)) {
            game.restart(rows[0].row.position.clone(), rows[0].result);
            for ReadRow { row, score, .. } in rows {
                let score = score.map(|score| score.stored);
                if is_plain && row.score.is_some() {
                    game.push_stockfish_entry(score, row.best);
                } else {
                    game.push(score, row.best);
                }
            }
            visit(rows[0].line, Ok(&game));
        }
        Ok(())
    }

    fn describe(&self) -> String {
        format!("{}{}", self.syntax, self.layout)
    }

    fn unit(&self) -> &'static str {
        "line"
    }
}
