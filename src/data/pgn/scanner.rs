//! Splits cleaned text into games, each with its tags and the bare words of its main line.
//!
//! This is the fast path, which builds nothing for variations and marks. It is tested against `movetext`.

use super::bounds::{CommentEnd, comment_end, has_square, starts_game, starts_line, starts_moves};
use super::raw_game::RawGame;
use super::tags::{self, Tag};
use crate::chess::notation::looks_like_move;
use crate::chess::tokens::{Token, blanks, run, token};
use crate::data::summary::Reason;

pub(super) const MAX_TAGS: usize = 1000;

/// Walks through a text that holds whole games.
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    pub(super) at: usize,
    /// Whether a game without an end marker is whole when the text ends with it.
    trusts_end: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a [u8], trusts_end: bool) -> Self {
        Self { text, at: 0, trusts_end }
    }

    /// Fills `raw` with the next game, if there is one.
    pub(super) fn next(&mut self, raw: &mut RawGame<'a>) -> bool {
        while self.find_game() {
            raw.restart(self.at);
            let mid_line = !starts_line(self.text, self.at) && self.at > 0;
            let has_movetext = self.read_tags(raw);
            raw.movetext = self.at..self.at;
            if has_movetext {
                self.read_movetext(raw);
            }
            let is_quotation = raw.tags.is_empty() && mid_line && !(self.trusts_end && self.is_at_end());
            if raw.marker.is_some() || !(is_quotation || raw.is_prose()) {
                return true;
            }
            self.at = self.at.max(raw.offset + 1);
        }
        false
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// The end of the line on which the last game ended, or the start of a game before that.
    pub(super) fn end_of_line(&self) -> usize {
        let mut ahead = Self { ..*self };
        ahead.find_game();
        run(&self.text[..ahead.at], self.at, |b| b != b'\n')
    }

    /// Where the next game starts, if there is one.
    pub(super) fn next_start(&self) -> Option<usize> {
        let mut ahead = Self { ..*self };
        let mut raw = RawGame::default();
        ahead.next(&mut raw).then_some(raw.offset)
    }

    fn skip_line(&mut self) {
        self.at = memchr::memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |end| self.at + end);
    }

    /// Whether a `;` comment or a `%` line starts here.
    fn at_line_comment(&self) -> bool {
        self.text[self.at] == b';' || self.text[self.at] == b'%' && starts_line(self.text, self.at)
    }

    /// Passes over the text between games.
    fn find_game(&mut self) -> bool {
        let mut fresh = true;
        while let Some(&byte) = self.text.get(self.at) {
            let rest = &self.text[self.at..];
            match byte {
                b'[' if Tag::starts(rest) || fresh && self.is_cut_tag() => return true,
                b'{' => match comment_end(self.text, self.at) {
                    CommentEnd::Closed(end) | CommentEnd::Doubtful(end) => self.at = end + 1,
                    CommentEnd::Unclosed(end) => self.at = end,
                },
                b';' | b'%' if fresh => self.skip_line(),
                _ if byte.is_ascii_alphanumeric() => {
                    if starts_moves(rest, fresh) {
                        return true;
                    }
                    self.at = run(self.text, self.at, |b| b.is_ascii_alphanumeric());
                    fresh = false;
                }
                _ => {
                    fresh |= byte == b'\n';
                    self.at += 1;
                }
            }
        }
        false
    }

    /// Whether the text ends within a tag's name.
    fn is_cut_tag(&self) -> bool {
        !self.trusts_end
            && run(self.text, self.at + 1, |b| b.is_ascii_alphabetic() || b == b' ') == self.text.len()
    }

    /// Reads the tags, and returns whether movetext may follow: not if they are the next game's.
    fn read_tags(&mut self, raw: &mut RawGame<'a>) -> bool {
        // The start of the latest run of tags with no blank line in it, and the unique tags before it.
        let mut block = (self.at, 0);
        let mut earlier = 0;
        let mut seen = 0;
        loop {
            let next = run(self.text, self.at, |b| b <= b' ' || b">],".contains(&b));
            let is_blank_line = self.text[self.at..next].iter().filter(|&&b| b == b'\n').count() > 1;
            self.at = next;
            if self.at < self.text.len() && self.at_line_comment() {
                self.skip_line();
                continue;
            }
            if !is_blank_line && let Some(end) = self.comment_between_tags() {
                self.at = end;
                continue;
            }
            let Some((tag, length)) = Tag::parse(&self.text[self.at..]) else { return true };
            if is_blank_line {
                (block, earlier) = ((self.at, raw.tags.len()), seen);
            }
            let bit = tag.unique_bit();
            // An Event tag starts a header, so a FEN in the lines before it is another game's.
            if bit & earlier != 0 || bit == tags::EVENT_BIT && earlier & tags::FEN_BIT != 0 {
                self.at = block.0;
                raw.tags.truncate(block.1);
                return false;
            } else if bit & seen != 0 && raw.tags.len() > 1 && raw.tags[0].unique_bit() == bit {
                return false;
            }
            seen |= bit;
            if raw.tags.len() < MAX_TAGS {
                raw.tags.push(tag);
            } else {
                raw.fail(Reason::TooLong, self.at);
            }
            self.at += length;
        }
    }

    /// The end of a comment that starts here, if a tag follows it.
    fn comment_between_tags(&self) -> Option<usize> {
        self.text.get(self.at).filter(|&&b| b == b'{')?;
        let CommentEnd::Closed(end) = comment_end(self.text, self.at) else { return None };
        Tag::starts(self.text[end + 1..].trim_ascii_start()).then_some(end + 1)
    }

    fn read_movetext(&mut self, raw: &mut RawGame<'a>) {
        // How many variations are open, and where the outermost opened.
        let mut depth = 0_usize;
        let mut opened = 0;
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                ..=b' ' | 0x7f => self.at += 1,
                b'{' => {
                    if !self.read_comment(raw, depth == 0) {
                        return;
                    }
                }
                b';' | b'%' if self.at_line_comment() => self.skip_line(),
                b'[' if Tag::starts(&self.text[self.at..]) => break,
                b'1' if depth > 0 && starts_game(self.text, self.at) => break,
                b'(' | b'[' => {
                    opened = if depth == 0 { self.at } else { opened };
                    depth += 1;
                    self.at += 1;
                }
                b')' | b']' if depth > 0 => {
                    depth -= 1;
                    self.at += 1;
                }
                _ if depth > 0 => self.at += 1,
                _ => {
                    if !self.read_token(raw) {
                        break;
                    }
                }
            }
        }
        if raw.marker.is_none() {
            raw.movetext.end = self.at;
        }
        raw.take_double_forfeit();
        let is_whole = if self.is_at_end() { self.trusts_end } else { starts_line(self.text, self.at) };
        if depth > 0 && (is_whole || !self.is_at_end()) {
            raw.fail(Reason::UnclosedVariation, opened);
        } else if raw.marker.is_none() && !is_whole {
            raw.fail(Reason::CutOff, self.text[..self.at].trim_ascii_end().len());
        } else if let Some(open) = raw.doubtful_comment {
            raw.fail(Reason::UnclosedComment, open);
        }
    }

    /// Returns whether the comment was closed.
    fn read_comment(&mut self, raw: &mut RawGame<'a>, in_main_line: bool) -> bool {
        let open = self.at;
        let end = match comment_end(self.text, open) {
            CommentEnd::Closed(end) => end,
            CommentEnd::Doubtful(end) => {
                let mut words =
                    self.text[open + 1..end].split(|&b| b <= b' ').filter(|word| !word.is_empty());
                let holds_moves =
                    words.any(|word| matches!(token(word).0, Token::Word(word) if looks_like_move(word)));
                if holds_moves {
                    raw.doubtful_comment.get_or_insert(open);
                }
                end
            }
            CommentEnd::Unclosed(end) => {
                let is_cut = end == self.text.len() && !self.trusts_end;
                raw.fail(if is_cut { Reason::CutOff } else { Reason::UnclosedComment }, open);
                self.at = end;
                return false;
            }
        };
        if in_main_line {
            raw.push_comment(&self.text[open + 1..end]);
        }
        self.at = end + 1;
        true
    }

    /// Takes one token of the main line, and returns whether the game goes on.
    fn read_token(&mut self, raw: &mut RawGame<'a>) -> bool {
        let (found, length) = token(&self.text[self.at..]);
        let words = raw.word_offsets.len();
        match found {
            Token::Word(word) => raw.push_word(word, self.at),
            Token::Number(1, true)
                if words >= 2 - usize::from(raw.tags.is_empty()) && starts_line(self.text, self.at) =>
            {
                return false;
            }
            Token::Number(number, _) => {
                if let Some(open) = raw.doubtful_comment.take().filter(|_| !raw.expects(number)) {
                    raw.fail(Reason::UnclosedComment, open);
                }
                if raw.tags.is_empty() && words == 0 && number > 1 {
                    raw.fail(Reason::CutOff, self.at);
                }
                // A move number with nothing but marks after it, as in `12. ?? ?? 13. Nf3`.
                if number > 1 && raw.number == Some((number - 1, words)) {
                    raw.fail(Reason::UnreadableMove, self.at);
                }
                raw.number = Some((number, words));
            }
            Token::Marker(outcome) if !self.resumes(raw, self.at + length) => {
                raw.marker = Some(outcome);
                raw.movetext.end = self.at;
                self.at += length;
                let next = blanks(self.text, self.at);
                if self.text.get(next) == Some(&b'{')
                    && let CommentEnd::Closed(end) = comment_end(self.text, next)
                {
                    (raw.closing_comment, self.at) = (&self.text[next + 1..end], end + 1);
                }
                return false;
            }
            Token::Marker(_) | Token::Annotation => {}
        }
        self.at += length;
        true
    }

    /// Whether the game goes on after what looked like its end marker, which ends at `end`.
    fn resumes(&self, raw: &RawGame, end: usize) -> bool {
        let next = run(self.text, end, |b| b <= b' ');
        let line_ends = self.text[end..next].iter().filter(|&&b| b == b'\n').count();
        if next == self.text.len() || line_ends > 1 || self.text[next] == b'[' {
            return false;
        }
        match token(&self.text[next..]).0 {
            Token::Number(number, _) => {
                number > 1 && raw.expects(number) && starts_moves(&self.text[next..], true)
            }
            Token::Word(word) => line_ends == 0 && raw.number.is_some() && has_square(word),
            _ => false,
        }
    }
}
