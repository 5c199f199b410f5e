//! Which rows of a table belong to one game, so that validation can hold them out together.
//!
//! A row is a lone position, or a position with one move. Captures and pawn moves cannot be taken
//! back, so a board's [`reserve`] only falls during a game, and a row at which it rises starts
//! another. In a shuffled or sorted table it rises about as often as it falls.

use std::cmp::Ordering;
use std::ops::Range;

use shakmaty::{Board, Color, Rank};

/// Rows are in the order of their games if the reserve falls this many times for each time that it
/// rises. A run with fewer falls is too short to tell from chance.
const FALLS_PER_GAME: u64 = 4;

/// The pieces on the board, and the steps that its pawns have left. Turning the board keeps it.
fn reserve(board: &Board) -> u32 {
    let mut reserve = board.occupied().count() as u32;
    for side in Color::ALL {
        for pawn in board.by_piece(side.pawn()) {
            reserve += side.relative_rank(Rank::Eighth).distance(pawn.rank());
        }
    }
    reserve
}

/// Neighbouring rows of one game.
pub(super) struct Run {
    /// Their numbers in the collection.
    pub(super) rows: Range<usize>,
    /// The last row's hash, since games share their first positions.
    pub(super) hash: u64,
}

/// Takes the rows of one source in order.
#[derive(Default)]
pub(super) struct RunFinder {
    runs: Vec<Run>,
    current: Option<Run>,
    reserve: u32,
    current_falls: u64,
    falls: u64,
    rises: u64,
    pub(super) rows: u64,
}

impl RunFinder {
    pub(super) fn add(&mut self, number: usize, board: &Board, hash: u64) {
        let reserve = reserve(board);
        match reserve.cmp(&self.reserve) {
            Ordering::Less => self.current_falls += 1,
            Ordering::Equal => {}
            Ordering::Greater => {
                self.rises += 1;
                self.end_run();
            }
        }
        let first = self.current.as_ref().map_or(number, |run| run.rows.start);
        self.current = Some(Run { rows: first..number + 1, hash });
        self.reserve = reserve;
        self.rows += 1;
    }

    fn end_run(&mut self) {
        let run = self.current.take();
        if self.current_falls >= FALLS_PER_GAME {
            self.runs.extend(run);
        }
        self.falls += self.current_falls;
        self.current_falls = 0;
    }

    /// The games that the rows came from, or none if their order does not show them.
    pub(super) fn finish(mut self) -> Vec<Run> {
        self.end_run();
        if self.falls >= FALLS_PER_GAME * self.rises { self.runs } else { Vec::new() }
    }
}
