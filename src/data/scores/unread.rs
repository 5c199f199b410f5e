//! The numbers in a file's comments that look like scores and gave none.

use super::comment::{self, Form, Reading};
use super::game_scores::GameScores;
use crate::chess::text::excerpt;

/// Fewer than this are no reason for a warning.
const MANY: u64 = 4;

#[derive(Default)]
pub(in crate::data) struct UnreadScores {
    read: u64,
    unread: u64,
    /// The one that sorts first, so that it does not depend on the threads.
    example: Option<String>,
}

impl UnreadScores {
    /// Adds a game's comments, which gave these `scores`.
    pub(in crate::data) fn count(&mut self, comments: &[(usize, &[u8])], scores: Option<&GameScores>) {
        let read = scores.map_or(0, GameScores::len);
        self.read += read as u64;
        if read >= comments.len() {
            return;
        }
        let is_passed_over = |reading: Reading| reading.form == Form::Bare && scores.is_none();
        for &(_, text) in comments {
            let unread = score_like_numbers(text);
            if unread > 0 && comment::read(text).is_none_or(is_passed_over) {
                self.add(Self { read: 0, unread, example: Some(excerpt(text.trim_ascii())) });
            }
        }
    }

    pub(in crate::data) fn add(&mut self, other: Self) {
        self.read += other.read;
        self.unread += other.unread;
        self.example = self.example.take().into_iter().chain(other.example).min();
    }

    /// Their number and an example, if they are worth a warning.
    pub(in crate::data) fn many(self) -> Option<(u64, String)> {
        (self.unread >= MANY.max(self.read / 20)).then_some(self.unread).zip(self.example)
    }
}

/// How many numbers in a comment look like scores: one with a sign or with decimals, or a list of ChessBase's.
fn score_like_numbers(comment: &[u8]) -> u64 {
    if let Some(list) = comment::after(comment, b"[%evp") {
        let commas = list.iter().take_while(|&&byte| byte != b']').filter(|&&byte| byte == b',').count();
        // The first two numbers say which plies the list covers.
        return commas.saturating_sub(1) as u64;
    }
    // Other commands hold times and arrows, and a book move's numbers are no search's.
    let is_command =
        comment.trim_ascii_start().starts_with(b"[%") && comment.trim_ascii_end().ends_with(b"]");
    if is_command || comment::is_book(comment) {
        return 0;
    }
    let is_score_like = |word: &[u8]| match word {
        [b'+' | b'-', digit, ..] => digit.is_ascii_digit(),
        _ => matches!(comment::value(word, b".,"), Some((comment::RawScore::Pawns(_), []))),
    };
    let mut words = comment.split(|byte| !byte.is_ascii_alphanumeric() && !b"+-.,".contains(byte));
    words.any(is_score_like).into()
}
