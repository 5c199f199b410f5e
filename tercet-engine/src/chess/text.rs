//! Normalises text for the parsers: UTF-8, `\n` line ends, and ASCII for the typographic characters
//! of chess notation.

use std::io::Read;

use crate::support::files;

/// What games pick up on their way through a web page. Each is replaced at the same length, with
/// spaces to fill it.
const HTML: [(&str, &str); 9] = [
    ("<br>", ""),
    ("<br/>", ""),
    ("<br />", ""),
    ("<p>", ""),
    ("</p>", ""),
    ("<div>", ""),
    ("</div>", ""),
    ("&nbsp;", ""),
    ("&quot;", "\""),
];
const LONGEST_HTML: usize = 6;

/// Cleans a stream block by block. Where the blocks are cut does not matter.
#[derive(Default)]
pub struct Cleaner {
    is_verbatim: bool,
    /// The start of a character or a line end that the next block may complete.
    pending: Vec<u8>,
    /// Whether any byte so far was read as Latin-1.
    pub met_latin1: bool,
}

impl Cleaner {
    /// One that changes the line ends, and no other byte.
    pub fn verbatim() -> Self {
        Self { is_verbatim: true, ..Self::default() }
    }

    /// Appends the cleaned `block` to `out`, which still ends with what the last block gave.
    pub fn push(&mut self, block: &[u8], last: bool, out: &mut Vec<u8>) {
        let mut bytes = std::mem::take(&mut self.pending);
        let from = out.len().saturating_sub(LONGEST_HTML);
        bytes.extend_from_slice(block);
        let is_open = |&at: &usize| !last && (bytes[at] >= 0xc0 || bytes[at..] == *b"\r");
        let end = (bytes.len().saturating_sub(3)..bytes.len()).rfind(is_open).unwrap_or(bytes.len());
        let mut rest = &bytes[..end];
        while !rest.is_empty() {
            let (ascii, after) = rest.split_at(encoding_rs::Encoding::ascii_valid_up_to(rest));
            let (other, after) = after.split_at(after.iter().take_while(|byte| !byte.is_ascii()).count());
            self.push_ascii(ascii, out);
            self.push_non_ascii(other, out);
            rest = after;
        }
        bytes.drain(..end);
        self.pending = bytes;
        if !self.is_verbatim {
            blank_html(&mut out[from..]);
        }
    }

    /// Zero bytes are padding, and become spaces.
    fn push_ascii(&self, mut ascii: &[u8], out: &mut Vec<u8>) {
        while let Some(at) = memchr::memchr2(b'\r', 0, ascii) {
            out.extend_from_slice(&ascii[..at]);
            match ascii[at..] {
                [b'\r', b'\n', ..] => {}
                [b'\r', ..] => out.push(b'\n'),
                _ => out.push(if self.is_verbatim { 0 } else { b' ' }),
            }
            ascii = &ascii[at + 1..];
        }
        out.extend_from_slice(ascii);
    }

    fn push_non_ascii(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        if self.is_verbatim {
            return out.extend_from_slice(bytes);
        }
        for (character, length) in files::chars(bytes) {
            self.met_latin1 |= length == 1;
            out.extend_from_slice(normalise(character, &mut [0; 4]).as_bytes());
        }
    }
}

fn blank_html(text: &mut [u8]) {
    let mut at = 0;
    while let Some(found) = memchr::memchr2(b'<', b'&', &text[at..]) {
        let rest = &mut text[at + found..];
        let is_here = |html: &str| {
            rest.get(..html.len()).is_some_and(|here| here.eq_ignore_ascii_case(html.as_bytes()))
        };
        if let Some((html, meant)) = HTML.iter().find(|(html, _)| is_here(html)) {
            rest[..html.len()].fill(b' ');
            rest[..meant.len()].copy_from_slice(meant.as_bytes());
        }
        at += found + 1;
    }
}

/// What a character is in cleaned text.
fn normalise(character: char, buffer: &mut [u8; 4]) -> &str {
    match character {
        _ if character.is_ascii() => character.encode_utf8(buffer),
        // Full-width letters, digits and the signs of notation, but not brackets.
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '．' | '－' | '＝' | '＋' | '＃' | '！' | '？' | '／' => {
            char::from((character as u32 - 0xfee0) as u8).encode_utf8(buffer)
        }
        _ => ascii_form(character).unwrap_or_else(|| character.encode_utf8(buffer)),
    }
}

fn ascii_form(character: char) -> Option<&'static str> {
    Some(match character {
        '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0e}' | '\u{fe0f}' => "",
        '\u{202a}'..='\u{202e}' => "",
        '\u{85}' | '\u{2028}' | '\u{2029}' => "\n",
        '‐'..='―' | '−' => "-",
        '“' | '”' | '„' | '‟' | '″' => "\"",
        '‘' | '’' => "'",
        '♔' | '♚' => "K",
        '♕' | '♛' => "Q",
        '♖' | '♜' => "R",
        '♗' | '♝' => "B",
        '♘' | '♞' => "N",
        '♙' | '♟' => "P",
        '½' => "1/2",
        '⁄' => "/",
        '…' => "...",
        '×' | '✕' => "x",
        '†' => "+",
        '‡' | '≠' => "#",
        '‼' => "!!",
        '⁇' => "??",
        '⁈' => "?!",
        '⁉' => "!?",
        _ if character.is_whitespace() => " ",
        _ => return None,
    })
}

/// Cleans a whole text.
pub fn clean(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    Cleaner::default().push(bytes, true, &mut out);
    out
}

/// [`clean`] for the first bytes of a file, which may still be UTF-16.
pub fn clean_head(head: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Reading from memory cannot fail.
    let _ = files::transcode_utf16(head).read_to_end(&mut bytes);
    clean(&bytes)
}

/// [`clean`] for a string.
pub fn clean_str(text: &str) -> String {
    String::from_utf8_lossy(&clean(text.as_bytes())).into_owned()
}

/// Maps rising offsets in the cleaned form of `verbatim`, which a [`Cleaner::verbatim`] gave, back to it.
pub fn offset_mapper(verbatim: &[u8]) -> impl FnMut(usize) -> usize {
    let mut chars = files::chars(verbatim);
    let mut cleaned = 0;
    let mut written = 0;
    move |offset| {
        while cleaned < offset
            && let Some((character, length)) = chars.next()
        {
            cleaned += normalise(character, &mut [0; 4]).len();
            written += length;
        }
        written
    }
}

/// The start of a piece of input, safe to print in a message.
pub fn excerpt(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 100;
    let bytes = text.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    shown.replace(char::is_control, " ") + if bytes.len() > LONGEST { "..." } else { "" }
}
