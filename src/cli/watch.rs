//! A game shown move by move in the terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use shakmaty::san::SanPlus;
use shakmaty::{Chess, File, Move, Position, Rank, Square};

use super::terminal::fit;
use crate::engine::eval::Score;
use crate::lab::arena::Spectator;

/// On a terminal each board stays at least this long.
const FRAME_TIME: Duration = Duration::from_millis(350);

/// Draws games: in place and in colour on a terminal, and as plain text elsewhere.
#[derive(Debug)]
pub(crate) struct Watcher {
    on_stderr: bool,
    is_terminal: bool,
    /// When the board on the screen was drawn, and on how many lines.
    drawn: Mutex<Option<(Instant, usize)>>,
}

impl Watcher {
    pub(crate) fn new(on_stderr: bool) -> Self {
        let is_terminal = if on_stderr { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { on_stderr, is_terminal: is_terminal && !is_dumb, drawn: Mutex::default() }
    }

    fn drawn(&self) -> MutexGuard<'_, Option<(Instant, usize)>> {
        self.drawn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A match goes on when nobody is watching any more.
    fn write(&self, text: &str) {
        let _ = match self.on_stderr {
            true => io::stderr().write_all(text.as_bytes()),
            false => io::stdout().write_all(text.as_bytes()),
        };
    }
}

impl Spectator for Watcher {
    fn begin(&self, title: &str) {
        *self.drawn() = None;
        self.write(&format!("\n{}\n", fit(title)));
    }

    fn show(&self, before: &Chess, played: Move, score: Option<Score>) {
        let mut position = before.clone();
        let san = SanPlus::from_move_and_play_unchecked(&mut position, played);
        let dots = before.turn().fold_wb(".", "...");
        let score = score.map_or("no score".into(), |score| format!("score {score} for White"));
        let in_colour = self.is_terminal && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
        let board = board(&position, in_colour.then_some(played));
        let frame = format!("{board}move {}{dots} {san}   {score}\n", before.fullmoves());
        let lead_in = match *self.drawn() {
            Some((when, lines)) if self.is_terminal => {
                thread::sleep(FRAME_TIME.saturating_sub(when.elapsed()));
                format!("\x1b[{lines}F\x1b[J")
            }
            _ => "\n".into(),
        };
        self.write(&(lead_in + &frame));
        *self.drawn() = Some((Instant::now(), frame.lines().count()));
    }

    fn end(&self, verdict: &str) {
        self.write(&format!("{}\n\n", fit(verdict)));
    }
}

/// Letters and dots or, given a move to light up, coloured squares and figurines.
fn board(position: &Chess, lit: Option<Move>) -> String {
    let draw = |square: Square| {
        let piece = position.board().piece_at(square);
        let Some(lit) = lit else { return format!(" {}", piece.map_or('.', |piece| piece.char())) };
        let is_lit = lit.from() == Some(square) || lit.to() == square;
        let background = [[137, 180], [100, 143]][usize::from(is_lit)][usize::from(square.is_light())];
        let foreground = piece.map_or(16, |piece| piece.color.fold_wb(231, 16));
        let figurine =
            piece.map_or(" ", |piece| ["♟\u{fe0e}", "♞", "♝", "♜", "♛", "♚"][piece.role as usize - 1]);
        format!("\x1b[48;5;{background};38;5;{foreground}m{figurine} \x1b[0m")
    };
    let gap = if lit.is_some() { " " } else { "" };
    let row = |rank: Rank| {
        format!("{rank}{gap}{}\n", File::ALL.map(|file| draw(Square::from_coords(file, rank))).concat())
    };
    Rank::ALL.into_iter().rev().map(row).collect::<String>() + "  a b c d e f g h\n"
}
