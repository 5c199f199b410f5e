//! A game that was read whole.

use shakmaty::{ByColor, Chess, Position};

use super::entry::Scanned;
use super::header::EXPORT_EVENT;
use super::main_line::MainLine;
use crate::chess::Game;
use crate::chess::tokens::{Token, blanks, token};
use crate::data::facts::Facts;
use crate::data::scores::Stated;
use crate::data::store::MoveCodes;

/// Our own command, after a move of an exported store that is no choice to learn from.
pub(in crate::data) const GIVEN_MOVE: &str = "[%given]";

/// A game with its tags, in the order written.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TaggedGame {
    pub(crate) game: Game,
    pub(crate) tags: Vec<(String, String)>,
}

/// It borrows the reader's buffers.
pub(in crate::data) struct Parsed<'a> {
    pub(in crate::data) start: Chess,
    pub(in crate::data) facts: Facts,
    pub(in crate::data) names: ByColor<&'a [u8]>,
    pub(super) entry: &'a Scanned<'a>,
    pub(super) main_line: &'a MainLine,
}

impl Parsed<'_> {
    pub(in crate::data) fn plies(&self) -> usize {
        self.main_line.moves.len()
    }

    pub(in crate::data) fn codes(&self) -> &MoveCodes {
        &self.main_line.codes
    }

    pub(in crate::data) fn to_game(&self) -> Game {
        Game { start: self.start.clone(), moves: self.main_line.moves.clone() }
    }

    pub(in crate::data) fn to_tagged(&self) -> TaggedGame {
        let string = |bytes| String::from_utf8_lossy(bytes).replace("\\\"", "\"").replace("\\\\", "\\");
        let tags = self.entry.tags.iter().map(|tag| (string(tag.name), string(tag.value))).collect();
        TaggedGame { game: self.to_game(), tags }
    }

    pub(in crate::data) fn scores(&self) -> Option<Stated> {
        let scores = Stated::of_comments(&self.entry.notes, self.start.turn())?;
        // An export must give its store again, and every zero in that is a score.
        let is_export = self.entry.tags.first().is_some_and(|tag| tag.value == EXPORT_EVENT.as_bytes());
        if is_export { Some(scores) } else { scores.without_placeholders(&self.start, self.facts.outcome) }
    }

    /// For each ply up to the last such, whether it is marked with [`GIVEN_MOVE`].
    pub(in crate::data) fn given_moves(&self) -> Vec<bool> {
        let mut given = Vec::new();
        for &(plies, note) in &self.entry.notes {
            if plies > 0 && note.trim_ascii_end().ends_with(GIVEN_MOVE.as_bytes()) {
                given.resize(plies, false);
                given[plies - 1] = true;
            }
        }
        given
    }

    /// Where each move ends in the `text` that was read, with the marks that belong to it.
    pub(in crate::data) fn move_ends(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        self.entry.word_offsets.iter().map(|&start| {
            let mut end = start + token(&text[start..]).1;
            loop {
                let next = blanks(text, end);
                let may_mark = text.get(next).is_some_and(|b| *b > b' ' && !b"{}()[];<".contains(b));
                match may_mark.then(|| token(&text[next..])) {
                    Some((Token::Annotation, length)) => end = next + length,
                    _ => return end,
                }
            }
        })
    }
}
