//! What the scanner makes of one game's text.

use std::ops::Range;

use shakmaty::KnownOutcome;

use super::metadata::clock_seconds;
use super::tags::Tag;
use crate::chess::notation::looks_like_move;
use crate::data::store::MAX_PLIES;
use crate::data::summary::Reason;

const MAX_WORD_BYTES: usize = 32;
const MAX_COMMENTS: usize = 8 * MAX_PLIES;
/// Text without tags is prose if a word this early in it is no move.
const PROSE_WORDS: usize = 8;

/// One game's text, sorted out but not yet played through.
#[derive(Default)]
pub(super) struct RawGame<'a> {
    /// Where it starts in the text.
    pub(super) offset: usize,
    pub(super) tags: Vec<Tag<'a>>,
    /// Where its moves are: after the tags, and before the end marker.
    pub(super) movetext: Range<usize>,
    /// The words that must each be a move, with a space after each.
    pub(super) main_line: Vec<u8>,
    pub(super) word_offsets: Vec<usize>,
    /// The end marker, if there is one, with the outcome that it states.
    pub(super) marker: Option<Option<KnownOutcome>>,
    /// The main line's comments that may hold a score or a mark, each after so many words.
    pub(super) comments: Vec<(usize, &'a [u8])>,
    /// After how many words a clock was first shown, and its seconds.
    pub(super) first_clock: Option<(usize, u32)>,
    /// The last comment after the last move.
    pub(super) closing_comment: &'a [u8],
    /// What is wrong with the text's structure, and where.
    pub(super) fault: Option<(Reason, usize)>,
    /// The last move number, and how many words came before it.
    pub(super) number: Option<(u32, usize)>,
    /// Where a comment opened that may have swallowed moves.
    pub(super) doubtful_comment: Option<usize>,
}

impl<'a> RawGame<'a> {
    pub(super) fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.main_line.split(|&b| b == b' ').take(self.word_offsets.len())
    }

    pub(super) fn restart(&mut self, offset: usize) {
        self.tags.clear();
        self.main_line.clear();
        self.word_offsets.clear();
        self.comments.clear();
        self.first_clock = None;
        (self.offset, self.marker, self.closing_comment) = (offset, None, &[]);
        (self.fault, self.number, self.doubtful_comment) = (None, None, None);
    }

    pub(super) fn fail(&mut self, reason: Reason, offset: usize) {
        self.fault.get_or_insert((reason, offset));
    }

    pub(super) fn push_word(&mut self, word: &[u8], offset: usize) {
        if self.word_offsets.len() == MAX_PLIES {
            return self.fail(Reason::TooLong, offset);
        }

        for &byte in word.iter().take(MAX_WORD_BYTES).filter(|&&b| b > b' ') {
            self.main_line.push(byte);
        }
        self.main_line.push(b' ');
        self.word_offsets.push(offset);
        self.closing_comment = &[];
    }

    pub(super) fn push_comment(&mut self, comment: &'a [u8]) {
        let words = self.word_offsets.len();
        // Every score and mark has one of these, and a clock has none.
        let may_matter =
            memchr::memchr3(b'v', b'/', b'.', comment).or_else(|| memchr::memchr3(b'+', b'-', b'#', comment));
        if may_matter.is_some() && self.comments.len() < MAX_COMMENTS {
            self.comments.push((words, comment));
        }
        if self.first_clock.is_none() {
            self.first_clock = clock_seconds(comment).map(|seconds| (words, seconds));
        }
        self.closing_comment = comment;
    }

    /// Whether `number` is one that the words so far lead to.
    pub(super) fn expects(&self, number: u32) -> bool {
        self.number.is_some_and(|(last, words)| {
            let played = (self.word_offsets.len() - words) as u32;
            (played / 2..=played.div_ceil(2)).contains(&number.wrapping_sub(last))
        })
    }

    /// Where both players lose, a last `0-0` is the end marker and not castling.
    pub(super) fn take_double_forfeit(&mut self) {
        let is_stated = |tag: &Tag| tag.is("result") && tag.value == b"0-0";
        if self.marker.is_none() && self.main_line.ends_with(b"O-O ") && self.tags.iter().any(is_stated) {
            self.movetext.end = self.word_offsets.pop().unwrap_or(self.movetext.end);
            self.comments.retain(|&(words, _)| words <= self.word_offsets.len());
            self.main_line.truncate(self.main_line.len() - b"O-O ".len());
            self.marker = Some(None);
        }
    }

    pub(super) fn is_prose(&self) -> bool {
        self.tags.is_empty() && !self.words().take(PROSE_WORDS).all(looks_like_move)
    }
}
