//! Tells the start of a game without tags from other text.

use crate::chess::notation::looks_like_move;
use crate::chess::tokens::{Token, run, token};

/// How much text is looked at.
const FIRST_MOVES_BYTES: usize = 512;

pub(super) fn has_square(word: &[u8]) -> bool {
    looks_like_move(word) && (word.starts_with(b"O-O") || word.iter().any(u8::is_ascii_digit))
}

/// Whether a game starts `text`: a numbered move, or on a fresh line two bare ones.
pub(super) fn starts_moves(text: &[u8], fresh: bool) -> bool {
    if !fresh && text[0] != b'1' {
        return false;
    }
    let is_near_end = text.len() <= FIRST_MOVES_BYTES;
    let text = &text[..text.len().min(FIRST_MOVES_BYTES)];
    let is_move = |at: usize| matches!(token(&text[at..]).0, Token::Word(word) if has_square(word));
    match token(text) {
        (Token::Number(number, _), length) => {
            (fresh || number == 1)
                && after_remarks(text, length, false).is_some_and(|at| at < text.len() && is_move(at))
        }
        (Token::Word(word), length) if fresh && has_square(word) => match after_remarks(text, length, true) {
            Some(at) if at == text.len() => is_near_end,
            Some(at) => text[at] == b'*' || is_move(at),
            // A move with a comment or a variation too long to see past is no prose.
            None => !is_near_end,
        },
        _ => false,
    }
}

/// Where the next token starts after any comments and, `after_move`, any marks, variations and
/// Black's move number. `None` if the text ends within one of them.
fn after_remarks(text: &[u8], mut at: usize, after_move: bool) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        at = run(text, at, |b| b <= b' ');
        at += match text.get(at) {
            None => return (depth == 0).then_some(at),
            Some(b'{') => memchr::memchr(b'}', &text[at..])? + 1,
            Some(_) if !after_move => return Some(at),
            Some(b';') => memchr::memchr(b'\n', &text[at..])?,
            Some(b'(') => {
                depth += 1;
                1
            }
            Some(&byte) if depth > 0 => {
                depth -= usize::from(byte == b')');
                1
            }
            // Commas and full stops are left out: they are what prose has after a square.
            Some(&byte) => match token(&text[at..]) {
                (Token::Annotation, length) if !b".,:\"'".contains(&byte) => length,
                (Token::Number(1, false), length) => length,
                _ => return Some(at),
            },
        };
    }
}
