//! Where a comment ends and where a game starts, when a brace or the tags are missing.

use super::tags::{Tag, glued_game};
use crate::chess::notation::looks_like_move;
use crate::chess::tokens::{Token, blanks, run, token};

/// How far to look for the outer brace of `{a {b} c}`: in bytes, and in braces and line ends.
const NESTING_LOOKAHEAD_BYTES: usize = 4096;
const NESTING_LOOKAHEAD_MARKS: usize = 64;
const MARKERS: [&[u8]; 4] = [b"1-0", b"0-1", b"1/2-1/2", b"*"];

fn ends_with_marker(text: &[u8]) -> bool {
    MARKERS.iter().any(|marker| text.ends_with(marker))
}

/// Whether only indentation stands before `at` on its line.
pub(super) fn starts_line(text: &[u8], at: usize) -> bool {
    text[..at].iter().rfind(|b| !b" \t>".contains(b)).is_none_or(|&b| b == b'\n')
}

/// Whether a game seems to start at `at`: a tag, or move 1 after an end marker.
pub(super) fn starts_game(text: &[u8], at: usize) -> bool {
    match &text[at..] {
        rest @ [b'[', ..] => Tag::starts(rest),
        [b'1', b'.', ..] => ends_with_marker(text[..at].trim_ascii_end()),
        _ => false,
    }
}

/// How a comment ends.
pub(super) enum CommentEnd {
    /// At this closing brace.
    Closed(usize),
    /// At this closing brace, which may belong to the other opening brace before it.
    Doubtful(usize),
    /// Never; the next game, or the end of the text, is here.
    Unclosed(usize),
}

/// Finds the end of the comment that opens at `open`. A comment may quote tags or a whole game; it
/// counts as unclosed only if a game starts in it and no brace of its own follows.
pub(super) fn comment_end(text: &[u8], open: usize) -> CommentEnd {
    let mut next_game = None;
    let mut reopened = false;
    let mut at = open + 1;
    while let Some(found) = memchr::memchr3(b'}', b'{', b'\n', &text[at..]) {
        at += found + 1;
        match text[at - 1] {
            b'}' if reopened => {
                return outer_brace(text, open).map_or(CommentEnd::Doubtful(at - 1), CommentEnd::Closed);
            }
            b'}' => return CommentEnd::Closed(at - 1),
            b'{' if !reopened => {
                reopened = true;
                next_game = next_game.or_else(|| glued_game(&text[open..at]).map(|found| open + found));
            }
            b'{' => {}
            _ => {
                let start = blanks(text, at);
                if starts_game(text, start) {
                    next_game.get_or_insert(start);
                    // A brace in a tag's value closes nothing.
                    if let Some((_, length)) = Tag::parse(&text[start..])
                        && text[start + length - 1] == b']'
                    {
                        at = start + length;
                    }
                }
            }
        }
        if reopened && next_game.is_some() {
            break;
        }
    }
    let glued = || glued_game(&text[open..]).map(|found| open + found);
    CommentEnd::Unclosed(next_game.or_else(glued).unwrap_or(text.len()))
}

/// The brace that balances the one at `open`, if it is near and in the same game.
fn outer_brace(text: &[u8], open: usize) -> Option<usize> {
    let near = &text[open..text.len().min(open + NESTING_LOOKAHEAD_BYTES)];
    let mut depth = 0;
    for at in memchr::memchr3_iter(b'{', b'}', b'\n', near).take(NESTING_LOOKAHEAD_MARKS) {
        match near[at] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(open + at),
            b'}' => depth -= 1,
            _ if starts_game(text, blanks(text, open + at + 1)) => return None,
            _ => {}
        }
    }
    None
}

/// The last place where `text` can be cut with no change to how it is read: a game's start on the
/// line after an end marker, and outside any comment.
pub(super) fn safe_cut(text: &[u8]) -> Option<usize> {
    let mut end = text.len();
    while let Some(line_end) = memchr::memrchr(b'\n', &text[..end]) {
        end = line_end;
        let start = blanks(text, line_end + 1);
        if !starts_game(text, start) {
            continue;
        }
        let before = text[..start].trim_ascii_end();
        let line = &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
        if !ends_with_marker(line) || line.trim_ascii().starts_with(b"%") || line.contains(&b';') {
            continue;
        }
        match memchr::memrchr2(b'{', b'}', before) {
            Some(open) if before[open] == b'{' => end = open,
            _ => return Some(line_end + 1),
        }
    }
    None
}

/// For text with no safe cut: the start of its last game, by any sign of one.
pub(super) fn forced_cut(text: &[u8]) -> Option<usize> {
    let starts_header = |&at: &usize| {
        let after_tag = text[..at].trim_ascii_end().last().is_none_or(|b| b"]\"".contains(b));
        !after_tag && Tag::starts(&text[at..])
    };
    let has_tags = text.trim_ascii_start().starts_with(b"[");
    let first_move = |&at: &usize| !has_tags && at > 0 && text[at - 1] <= b' ';
    memchr::memrchr_iter(b'[', text)
        .find(starts_header)
        .or_else(|| memchr::memmem::rfind_iter(text, b"1.").find(first_move))
}

/// How much text shows whether a game without tags starts.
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
                && after_annotations(text, length, false).is_some_and(|at| at < text.len() && is_move(at))
        }
        (Token::Word(word), length) if fresh && has_square(word) => {
            match after_annotations(text, length, true) {
                Some(at) if at == text.len() => is_near_end,
                Some(at) => text[at] == b'*' || is_move(at),
                // A move with a comment or a variation too long to see past is no prose.
                None => !is_near_end,
            }
        }
        _ => false,
    }
}

/// Where the next token starts after any comments and, `after_move`, any marks, variations and
/// Black's move number. `None` if the text ends within one of them.
fn after_annotations(text: &[u8], mut at: usize, after_move: bool) -> Option<usize> {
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
