//! Plays through the words of a main line: with `pgn-reader` when all are standard algebraic
//! notation, and otherwise word by word in each dialect that the game could be in.

use std::io::Read;
use std::ops::ControlFlow;

use pgn_reader::{Reader, SanPlus, Visitor};
use shakmaty::san::San;
use shakmaty::{Bitboard, Chess, Move, Position, Rank, Role, attacks};

use super::raw_game::RawGame;
use crate::chess::board::is_safe;
use crate::chess::notation::{self, Dialect};
use crate::data::store::MoveCodes;
use crate::data::summary::Reason;

/// Blank lines end the game. With fewer bytes ahead, `pgn-reader` moves its buffer at every token.
const PADDING: [u8; 260] = [b'\n'; 260];

/// The moves of a main line, both as moves and in the store's code.
#[derive(Default)]
pub(super) struct MainLine {
    position: Chess,
    pub(super) moves: Vec<Move>,
    pub(super) codes: MoveCodes,
}

impl MainLine {
    /// Makes a move of every word, or says which word is none and why.
    pub(super) fn play(&mut self, start: &Chess, raw: &RawGame) -> Result<(), (Reason, usize)> {
        self.restart(start);
        // `pgn-reader` passes over what it does not know, so only a full count is proof.
        let finished = Reader::new(raw.main_line.chain(&PADDING[..])).read_game(self).is_ok();
        if finished && self.moves.len() == raw.word_offsets.len() {
            return Ok(());
        }
        let Err(failure) = self.play_in(Dialect::ENGLISH, start, raw) else { return Ok(()) };
        let caseless = (!raw.words().any(notation::mixes_cases)).then_some(Dialect::Caseless);
        // A foreign game must show a letter that English lacks: R alone could be a mistyped rook.
        let is_foreign = raw
            .words()
            .any(|word| matches!(word.first(), Some(b'A' | b'C' | b'D' | b'F' | b'L' | b'S' | b'T')));
        let dialects = caseless.into_iter().chain(Dialect::FOREIGN.into_iter().filter(|_| is_foreign));
        let mut furthest = failure;
        for dialect in dialects {
            match self.play_in(dialect, start, raw) {
                Ok(()) => return Ok(()),
                Err(failure) if failure.1 > furthest.1 => furthest = failure,
                Err(_) => {}
            }
        }
        Err(furthest)
    }

    fn play_in(&mut self, dialect: Dialect, start: &Chess, raw: &RawGame) -> Result<(), (Reason, usize)> {
        self.restart(start);
        for (ply, word) in raw.words().enumerate() {
            self.push(notation::resolve(&self.position, word, dialect).map_err(|cause| (cause.into(), ply))?);
        }
        Ok(())
    }

    fn restart(&mut self, start: &Chess) {
        self.position = start.clone();
        self.moves.clear();
        self.codes.clear();
    }

    fn push(&mut self, played: Move) {
        self.codes.push(&self.position, played);
        self.moves.push(played);
        self.position.play_unchecked(played);
    }
}

/// [`San::to_move`] without listing moves, for the usual case: only one piece reaches the square.
#[inline]
fn find_quickly(position: &Chess, san: San) -> Option<Move> {
    let San::Normal { role, file, rank, capture: captures, to, promotion: None } = san else { return None };
    let board = position.board();
    let turn = position.turn();
    let reach = match role {
        Role::Pawn if Bitboard::BACKRANKS.contains(to) => return None,
        Role::Pawn if !captures => {
            let back = turn.fold_wb(-8, 8);
            let behind = to.offset(back)?;
            let is_double =
                to.rank() == turn.relative_rank(Rank::Fourth) && !board.occupied().contains(behind);
            Bitboard::from(if is_double { behind.offset(back)? } else { behind })
        }
        _ => attacks::attacks(to, role.of(!turn), board.occupied()),
    };
    let named =
        file.map_or(Bitboard::FULL, Bitboard::from_file) & rank.map_or(Bitboard::FULL, Bitboard::from_rank);
    let from = (reach & named & position.our(role)).single_square()?;
    let allowed = if captures { position.them() } else { !board.occupied() };
    let capture = if captures { board.role_at(to) } else { None };
    let played = Move::Normal { role, from, capture, to, promotion: None };
    (allowed.contains(to) && is_safe(position, from, played)).then_some(played)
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
        let Some(played) =
            find_quickly(&self.position, san.san).or_else(|| san.san.to_move(&self.position).ok())
        else {
            return ControlFlow::Break(());
        };
        self.push(played);
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, (): ()) {}
}

#[cfg(test)]
mod tests {
    use shakmaty::{File, Square};

    use super::*;

    #[test]
    fn the_quick_search_agrees_with_move_generation() {
        let mut position = Chess::default();
        let mut found = 0;
        for ply in 0..400 {
            for (role, to) in Role::ALL.into_iter().flat_map(|role| Square::ALL.map(|to| (role, to))) {
                for (capture, file) in
                    [(false, None), (true, None), (false, Some(File::C)), (true, Some(File::E))]
                {
                    let san = San::Normal { role, file, rank: None, capture, to, promotion: None };
                    if let Some(quick) = find_quickly(&position, san) {
                        assert_eq!(san.to_move(&position), Ok(quick));
                        found += 1;
                    }
                }
            }
            let moves = position.legal_moves();
            match moves.get(ply * 31 % moves.len().max(1)).filter(|_| ply % 100 != 99) {
                Some(&played) => position.play_unchecked(played),
                None => position = Chess::default(),
            }
        }
        assert!(found > 5000);
    }
}
