//! Plays through the words of a main line: with `pgn-reader` when all are standard algebraic
//! notation, and otherwise word by word in each dialect that the game could be in.

use std::ops::ControlFlow;

use pgn_reader::{Reader, SanPlus, Visitor};
use shakmaty::{Chess, Move, Position};

use super::entry::Entry;
use crate::games::notation::{self, Dialect};
use crate::games::store::Line;
use crate::games::summary::Reason;

/// The moves of a main line, both as moves and in the store's code.
#[derive(Default)]
pub(super) struct MainLine {
    position: Chess,
    pub(super) moves: Vec<Move>,
    pub(super) line: Line,
}

impl MainLine {
    /// Makes a move of every word, or says which word is none and why.
    pub(super) fn play(&mut self, start: &Chess, entry: &Entry) -> Result<(), (Reason, usize)> {
        self.restart(start);
        // `pgn-reader` passes over what it does not know, so only a full count is proof.
        let finished = Reader::new(&entry.main_line[..]).read_game(self).is_ok();
        if finished && self.moves.len() == entry.word_offsets.len() {
            return Ok(());
        }
        let Err(failure) = self.play_in(Dialect::ENGLISH, start, entry) else { return Ok(()) };
        let caseless = (!entry.words().any(notation::mixes_cases)).then_some(Dialect::Caseless);
        // A foreign game must show a letter that English lacks: R alone could be a mistyped rook.
        let is_foreign = entry
            .words()
            .any(|word| matches!(word.first(), Some(b'A' | b'C' | b'D' | b'F' | b'L' | b'S' | b'T')));
        let dialects = caseless.into_iter().chain(Dialect::FOREIGN.into_iter().filter(|_| is_foreign));
        let mut furthest = failure;
        for dialect in dialects {
            match self.play_in(dialect, start, entry) {
                Ok(()) => return Ok(()),
                Err(failure) if failure.1 > furthest.1 => furthest = failure,
                Err(_) => {}
            }
        }
        Err(furthest)
    }

    fn play_in(&mut self, dialect: Dialect, start: &Chess, entry: &Entry) -> Result<(), (Reason, usize)> {
        self.restart(start);
        for (ply, word) in entry.words().enumerate() {
            self.push(notation::resolve(&self.position, word, dialect).map_err(|reason| (reason, ply))?);
        }
        Ok(())
    }

    fn restart(&mut self, start: &Chess) {
        self.position = start.clone();
        self.moves.clear();
        self.line.clear();
    }

    fn push(&mut self, played: Move) {
        self.line.push(&self.position, played);
        self.moves.push(played);
        self.position.play_unchecked(played);
    }
}

impl Visitor for MainLine {
    type Tags = ();
    type Movetext = ();
    type Output = ();

    fn begin_tags(&mut self) -> ControlFlow<(), ()> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<(), ()> {
        ControlFlow::Continue(())
    }

    fn san(&mut self, (): &mut (), san: SanPlus) -> ControlFlow<()> {
        let Ok(played) = san.san.to_move(&self.position) else { return ControlFlow::Break(()) };
        self.push(played);
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, (): ()) {}
}
