//! Tables of labelled positions. A sample settles once how the whole file is read.
//!
//! `syntax` and `columns` cut the text into rows, `cells` reads a score or a result as it is written,
//! and `layout` settles what those mean by holding them against the material on the board.

mod cells;
mod columns;
mod layout;
mod syntax;

use anyhow::{Context, Result, ensure};

use super::filters::Filters;
use super::labelled::{Block, LabelledGame, LabelledReader, OnGame};
use super::pgn;
use super::positions::{self, has_board};
use super::summary::Reason;
use crate::chess::text;
use layout::Layout;
use syntax::{Row, Syntax};

pub(super) use cells::EPD_MATE;
pub(crate) use cells::{ResultCoding, ScoreUnit};

/// What starts a line at which a file with this `head` can be cut, if it is a table.
pub(super) fn row_start(head: &[u8]) -> Option<&'static str> {
    let cleaned = text::clean_head(head);
    let lines: Vec<_> = positions::lines(&cleaned).take(16).map(|(_, line)| line).collect();
    let boards = lines.iter().filter(|line| has_board(line)).count();
    if syntax::is_plain(&cleaned) {
        Some("fen ")
    } else {
        (positions::starts_list(head) || boards > 0 && 2 * boards >= lines.len() && !pgn::has_tags(head))
            .then_some("")
    }
}

/// Whether a file in a folder or an archive is a table with scores or results. A suite is none.
pub(super) fn starts_labelled(head: &[u8]) -> bool {
    let block = Block { bytes: text::clean_head(head), first: 1 };
    let has_label = |row: &Row| row.score.is_some() || row.result.is_some();
    row_start(head).is_some()
        && match Syntax::detect(&block, "") {
            // A line may be longer than the head.
            Ok(Syntax::Lichess) => memchr::memmem::find(head, b"\"evals\"").is_some(),
            Ok(syntax) => syntax.rows(&block).iter().any(|(_, row)| row.as_ref().is_ok_and(has_label)),
            // It is opened for the message that it gives.
            Err(_) => true,
        }
}

pub(super) struct Table<'a> {
    filters: &'a Filters,
    syntax: Syntax,
    layout: Layout,
}

impl<'a> Table<'a> {
    /// Settles the file called `name` from its first block, or says which flags would.
    pub(super) fn settle(name: &str, sample: &Block, filters: &'a Filters) -> Result<Self> {
        let in_doubt = || format!("{name} is in doubt");
        let syntax = Syntax::detect(sample, &filters.columns).with_context(in_doubt)?;
        let rows = syntax.rows(sample);
        let layout = Layout::settle(&readable(&rows), syntax.convention(), filters).with_context(in_doubt)?;
        Ok(Self { filters, syntax, layout })
    }
}

fn readable<E>(rows: &[(u64, Result<Row, E>)]) -> Vec<&Row> {
    rows.iter().filter_map(|(_, row)| row.as_ref().ok()).collect()
}

impl LabelledReader for Table<'_> {
    fn read(&self, block: &Block, visit: OnGame) -> Result<()> {
        let rows = self.syntax.rows(block);
        ensure!(
            !self.layout.is_contradicted(&readable(&rows), self.filters),
            "its unit or view changes after line {}: prepare its parts as files of their own",
            block.first
        );
        let mut game = LabelledGame::default();
        for (line, row) in rows {
            let filled = row.and_then(|row| {
                let (score, result) = self.layout.labels(&row)?;
                if score.is_none() && result.is_none() && row.best.is_none() {
                    let detail =
                        "the position has neither a score nor a result nor a move (--columns names them)";
                    return Err((Reason::NoLabel, detail.to_owned()));
                }
                game.restart(row.position, result);
                game.push(score, row.best);
                Ok(())
            });
            visit(line, filled.map(|()| &game));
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
