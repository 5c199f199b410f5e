//! Tag pairs, however they are quoted and spaced.

use crate::chess::text;
use crate::chess::tokens::{blanks, run};

/// A game has each of these once, so meeting one again means that another game has begun.
const UNIQUE_TAGS: [&str; 8] = ["event", "site", "date", "round", "white", "black", "result", "fen"];
pub(super) const EVENT_BIT: u8 = 1;
pub(super) const FEN_BIT: u8 = 1 << 7;
const FIRST_TAG: &[u8] = b"[Event \"";
/// How far to look for the end of a value that holds `"]` or a line end.
const LOOKAHEAD_BYTES: usize = 1024;

/// One `[Name "value"]`. The value still has its escapes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tag<'a> {
    pub(super) name: &'a [u8],
    pub(super) value: &'a [u8],
}

impl<'a> Tag<'a> {
    /// Whether a tag surely starts `text`: a name and a quote, or the name `Event`.
    pub(super) fn starts(text: &[u8]) -> bool {
        name_of(text).is_some_and(|(name, value)| {
            matches!(text.get(value), Some(b'"' | b'\'')) || name.eq_ignore_ascii_case(b"event")
        })
    }

    /// Reads the tag that starts `text`, quoted or not, and gives its length.
    pub(super) fn parse(text: &'a [u8]) -> Option<(Self, usize)> {
        let (name, start) = name_of(text)?;
        let rest = &text[start..];
        let length = match rest.first() {
            Some(&quote @ (b'"' | b'\'')) => quoted_length(rest, quote),
            _ => memchr::memchr3(b']', b'\n', b'[', rest)
                .map_or(rest.len(), |end| end + usize::from(rest[end] == b']')),
        };

        let value = rest[..length].trim_ascii();
        let value = match value.strip_suffix(b"]").unwrap_or(value).trim_ascii() {
            [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
            [b'"', inner @ ..] | [inner @ .., b'"'] | inner => inner,
        };
        Some((Self { name, value }, start + length))
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }

    /// A bit of its own for each tag that a game has only once, and zero for the others.
    pub(super) fn unique_bit(&self) -> u8 {
        UNIQUE_TAGS.iter().position(|name| self.is(name)).map_or(0, |index| 1 << index)
    }

    /// The value without the quotes that a spreadsheet doubled.
    pub(super) fn bare(&self) -> &'a [u8] {
        let mut value = self.value.trim_ascii();
        while let [b'"' | b'\\', inner @ ..] | [inner @ .., b'"' | b'\\'] = value {
            value = inner;
        }
        value
    }
}

/// Where a game starts within a line, with no line end or marker to announce it.
pub(super) fn glued_game(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'[', text).find(|&at| text[at..].starts_with(FIRST_TAG))
}

/// The name after an opening bracket, and where the value starts.
fn name_of(text: &[u8]) -> Option<(&[u8], usize)> {
    let start = blanks(text, 1);
    let end = run(text, start, |b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-' || b > 0x7f);
    let is_name = text.first() == Some(&b'[')
        && (end > start || text.get(end) == Some(&b']'))
        && !text[start].is_ascii_digit();
    let value = run(text, end, |b| matches!(b, b' ' | b'\t' | b'=' | b':'));
    // A mail program may wrap the line between the name and the value.
    let wrapped = text.get(value..value + 2) == Some(b"\n\"");
    is_name.then(|| (&text[start..end], value + usize::from(wrapped)))
}

/// The length of a quoted value with its closing bracket, or up to a game joined to its stump.
fn quoted_length(text: &[u8], quote: u8) -> usize {
    let closes = |line: &[u8]| line.trim_ascii_end().ends_with(&[quote, b']']);
    let near = |from: usize| &text[from..text.len().min(from + LOOKAHEAD_BYTES)];
    for end in memchr::memchr3_iter(b']', b'\n', b'[', text) {
        if text[end] == b'[' {
            if text[end..].starts_with(FIRST_TAG) {
                return end;
            }
            continue;
        }
        let before = text[1..end].trim_ascii_end();
        if text[end] == b'\n' {
            if before.ends_with(&[quote]) || before.ends_with(b"]") {
                return end;
            }
            // The value may go on over the next lines.
            let mut length = end + 1;
            for line in near(end + 1).split_inclusive(|&b| b == b'\n') {
                if line.trim_ascii().first().is_none_or(|&first| first == b'[') {
                    break;
                } else if closes(line) {
                    return length + line.trim_ascii_end().len();
                }
                length += line.len();
            }
            return end;
        }
        if before.ends_with(&[quote]) {
            let rest = near(end + 1).split(|&b| b == b'\n').next().unwrap_or_default().trim_ascii();
            if end > LOOKAHEAD_BYTES
                || !closes(rest)
                || memchr::memchr_iter(b'[', rest).any(|at| Tag::starts(&rest[at..]))
            {
                return end + 1;
            }
        }
    }
    text.len()
}

/// Whether the start of a file holds a line with a tag on it.
pub(in crate::data) fn has_tags(head: &[u8]) -> bool {
    text::clean_head(head).split(|&b| b == b'\n').any(|line| Tag::starts(line.trim_ascii()))
}
