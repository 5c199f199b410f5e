//! A game's movetext as a tree: moves, marks, comments and variations, each with its place in the text.
//!
//! This is the plain parser, for whoever needs more of a game than its main line. It knows no rules of
//! chess, so a move is only a word here. It cannot fail, because `scanner` has accepted the game first.

use std::ops::Range;

use super::bounds::{CommentEnd, comment_end, starts_line};
use crate::chess::tokens::{Token, blanks, run, token};

/// The lines are kept in a list and not inside each other, so that no depth can overflow the stack.
pub(crate) struct Movetext {
    /// The main line, and then the variations in the order in which they open.
    pub(crate) lines: Vec<Line>,
}

/// The main line or a variation.
#[derive(Default)]
pub(crate) struct Line {
    /// In the order written. Move numbers and results are left out.
    pub(crate) items: Vec<Item>,
    /// For a variation, what stands between its brackets.
    pub(crate) place: Range<usize>,
}

/// Notation is given in its cleaned form. People's words are given as places in the written text.
pub(crate) enum Item {
    /// A move or, in a variation, any other word. `end` lies after the marks beside it, as in `e4!? $14`.
    Move { word: Vec<u8>, end: usize },
    /// Such as `+`, `!?`, `$14` or `±`. It is glued if it touches a letter or a digit before it.
    Mark { signs: String, is_glued: bool, end: usize },
    /// `words` is what stands between the braces, or after the semicolon.
    Comment { words: Range<usize>, end: usize },
    /// The index of a line that is an alternative to the last move before it.
    Variation(usize),
}

impl Movetext {
    /// Parses `moves`, a part of the cleaned `text`. Of the rest of `whole`, it keeps only the comments.
    /// `to_written` turns rising offsets in `text` into the places that the tree gives.
    pub(super) fn parse(
        text: &[u8],
        whole: Range<usize>,
        moves: Range<usize>,
        to_written: &mut dyn FnMut(usize) -> usize,
    ) -> Self {
        let lines = vec![Line::default()];
        let mut parser = Parser { text, to_written, lines, open: Vec::new(), last_move: None };
        parser.read_comments(whole.start..moves.start);
        parser.read_moves(moves.clone());
        parser.read_comments(moves.end..whole.end);
        Self { lines: parser.lines }
    }

    pub(crate) fn main_line(&self) -> &[Item] {
        &self.lines[0].items
    }

    /// The place after each move of the main line and its marks.
    pub(crate) fn move_ends(&self) -> impl Iterator<Item = usize> {
        self.main_line().iter().filter_map(|item| match item {
            Item::Move { end, .. } => Some(*end),
            _ => None,
        })
    }
}

enum Piece<'a> {
    /// With the length of what closes it: a brace or nothing.
    Comment(usize),
    Open,
    Close,
    Token(Token<'a>),
    Ignored,
}

struct Parser<'a> {
    text: &'a [u8],
    to_written: &'a mut dyn FnMut(usize) -> usize,
    lines: Vec<Line>,
    /// The variations that are open, the innermost last.
    open: Vec<usize>,
    /// The last move's index in its line, and where it ends in `text` with the marks that it has so far.
    last_move: Option<(usize, usize)>,
}

impl<'a> Parser<'a> {
    fn read_comments(&mut self, part: Range<usize>) {
        let mut start = part.start;
        while start < part.end {
            let (piece, end) = self.piece_at(start);
            if let Piece::Comment(closer) = piece
                && end <= part.end
            {
                self.add_comment(start..end, closer);
            }
            start = end;
        }
    }

    fn read_moves(&mut self, part: Range<usize>) {
        let mut start = part.start;
        while start < part.end {
            let (piece, end) = self.piece_at(start);
            match piece {
                Piece::Comment(closer) => self.add_comment(start..end, closer),
                Piece::Token(Token::Word(word)) => self.add_move(word, end),
                Piece::Token(Token::Annotation) => self.add_mark(start..end),
                Piece::Open => {
                    let index = self.lines.len();
                    let inside = (self.to_written)(end);
                    self.items().push(Item::Variation(index));
                    self.lines.push(Line { items: Vec::new(), place: inside..inside });
                    self.open.push(index);
                }
                Piece::Close => {
                    let index = self.open.pop().expect("only an open variation is closed");
                    self.lines[index].place.end = (self.to_written)(end) - 1;
                }
                Piece::Token(Token::Number(..) | Token::Marker(_)) | Piece::Ignored => {}
            }
            start = end;
        }
    }

    /// What starts at `start`, and where it ends.
    fn piece_at(&self, start: usize) -> (Piece<'a>, usize) {
        let text = self.text;
        let line_end = || run(text, start, |b| b != b'\n');
        let in_variation = !self.open.is_empty();
        match text[start] {
            ..=b' ' | 0x7f => (Piece::Ignored, start + 1),
            b'%' if starts_line(text, start) => (Piece::Ignored, line_end()),
            b';' => (Piece::Comment(0), line_end()),
            b'{' => match comment_end(text, start) {
                CommentEnd::Closed(brace) | CommentEnd::Doubtful(brace) => (Piece::Comment(1), brace + 1),
                CommentEnd::Unclosed(end) => (Piece::Ignored, end),
            },
            b'(' | b'[' => (Piece::Open, start + 1),
            b')' | b']' if in_variation => (Piece::Close, start + 1),
            _ => {
                let (token, mut length) = token(&text[start..]);
                // In a variation the bracket of `1)` is no part of the number: it closes the variation.
                if in_variation && !matches!(token, Token::Word(_)) {
                    length = run(&text[start..start + length], 1, |b| !b"{()[];".contains(&b));
                }
                (Piece::Token(token), start + length)
            }
        }
    }

    /// Those of the line that is being read.
    fn items(&mut self) -> &mut Vec<Item> {
        &mut self.lines[self.open.last().copied().unwrap_or(0)].items
    }

    fn add_move(&mut self, word: &[u8], end: usize) {
        self.last_move = Some((self.items().len(), end));
        let word = word.iter().copied().filter(|&b| b > b' ').collect();
        let end = (self.to_written)(end);
        self.items().push(Item::Move { word, end });
    }

    fn add_mark(&mut self, place: Range<usize>) {
        let signs = String::from_utf8_lossy(&self.text[place.clone()]).into_owned();
        let is_glued = self.text[..place.start].last().is_some_and(u8::is_ascii_alphanumeric);
        let end = (self.to_written)(place.end);
        // `<b>` and the like are markup, and do not belong to the move.
        if let Some((index, move_end)) = self.last_move
            && blanks(self.text, move_end) == place.start
            && !signs.starts_with('<')
            && let Item::Move { end: marked_end, .. } = &mut self.items()[index]
        {
            *marked_end = end;
            self.last_move = Some((index, place.end));
        }
        self.items().push(Item::Mark { signs, is_glued, end });
    }

    fn add_comment(&mut self, place: Range<usize>, closer: usize) {
        let start = (self.to_written)(place.start + 1);
        // Cleaning drops the selector that ends an emoji, so the words' end is found from their brace.
        let end = (self.to_written)(place.end);
        self.items().push(Item::Comment { words: start..end - closer, end });
    }
}
