//! Brings text in any common encoding to UTF-8 with `\n` line ends, and writes the typographic
//! characters of chess notation in ASCII, so that the parsers need know nothing else.

use encoding_rs::WINDOWS_1252;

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

/// Cleans a stream that is not UTF-16, block by block. Where the blocks are cut does not matter.
#[derive(Default)]
pub(crate) struct Cleaner {
    is_verbatim: bool,
    /// The start of a character that the next block completes.
    pending: Vec<u8>,
    after_carriage_return: bool,
}

impl Cleaner {
    /// One that changes the encoding and the line ends, and no character.
    pub(crate) fn verbatim() -> Self {
        Self { is_verbatim: true, ..Self::default() }
    }

    /// Appends the cleaned `block` to `out`, which still ends with what the last block gave.
    pub(crate) fn push(&mut self, block: &[u8], last: bool, out: &mut Vec<u8>) {
        let (mut bytes, from) = (std::mem::take(&mut self.pending), out.len().saturating_sub(LONGEST_HTML));
        bytes.extend_from_slice(block);
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (ascii, other) = rest.split_at(encoding_rs::Encoding::ascii_valid_up_to(rest));
            self.push_ascii(ascii, out);
            let Some((character, length)) = first_character(other, last) else {
                rest = other;
                break;
            };
            let mut buffer = [0; 4];
            let keeps = self.is_verbatim && character != '\u{feff}';
            let written =
                if keeps { character.encode_utf8(&mut buffer) } else { plain(character, &mut buffer) };
            out.extend_from_slice(written.as_bytes());
            self.after_carriage_return = false;
            rest = &other[length..];
        }
        bytes.drain(..bytes.len() - rest.len());
        self.pending = bytes;
        if !self.is_verbatim {
            blank_html(&mut out[from..]);
        }
    }

    /// Zero bytes go: they are padding, or UTF-16 that was appended to eight-bit text.
    fn push_ascii(&mut self, mut ascii: &[u8], out: &mut Vec<u8>) {
        while !ascii.is_empty() {
            let end = memchr::memchr2(b'\r', 0, ascii).unwrap_or(ascii.len());
            if end > 0 {
                let doubled = std::mem::take(&mut self.after_carriage_return) && ascii[0] == b'\n';
                out.extend_from_slice(&ascii[usize::from(doubled)..end]);
            }
            if ascii.get(end) == Some(&b'\r') {
                out.push(b'\n');
                self.after_carriage_return = true;
            }
            ascii = ascii.get(end + 1..).unwrap_or_default();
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

/// The non-ASCII character that starts `bytes` and its length, unless it is not all there yet. A
/// byte that is not UTF-8 is Windows-1252: joined files mix the two.
fn first_character(bytes: &[u8], last: bool) -> Option<(char, usize)> {
    if bytes.is_empty() || (bytes.len() < 4 && !last) {
        return None;
    }
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Some(('\u{feff}', 2));
    }
    match bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next() {
        Some(character) => Some((character, character.len_utf8())),
        None => Some((WINDOWS_1252.decode_without_bom_handling(&bytes[..1]).0.chars().next()?, 1)),
    }
}

/// What a character is in cleaned text.
fn plain(character: char, buffer: &mut [u8; 4]) -> &str {
    match character {
        _ if character.is_ascii() => character.encode_utf8(buffer),
        // Full-width letters, digits and the signs of notation, but not brackets.
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '．' | '－' | '＝' | '＋' | '＃' | '！' | '？' | '／' => {
            char::from((character as u32 - 0xfee0) as u8).encode_utf8(buffer)
        }
        _ => in_ascii(character).unwrap_or_else(|| character.encode_utf8(buffer)),
    }
}

fn in_ascii(character: char) -> Option<&'static str> {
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
pub(crate) fn clean(bytes: &[u8]) -> Vec<u8> {
    clean_narrow(&files::narrowed(bytes))
}

/// [`clean`] for a text that is not UTF-16.
pub(crate) fn clean_narrow(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    Cleaner::default().push(bytes, true, &mut out);
    out
}

/// [`clean`] for a string.
pub(crate) fn clean_str(text: &str) -> String {
    String::from_utf8_lossy(&clean_narrow(text.as_bytes())).into_owned()
}

/// For the text of a verbatim [`Cleaner`]: gives the place in it of each of a rising row of places
/// in its cleaned form.
pub(crate) fn tracer(written: &str) -> impl FnMut(usize) -> usize {
    let (mut rest, mut reached) = (written.chars(), 0);
    move |place| {
        while reached < place
            && let Some(character) = rest.next()
        {
            reached += plain(character, &mut [0; 4]).len();
        }
        written.len() - rest.as_str().len()
    }
}

/// The start of a piece of input, safe to print in a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 100;
    let bytes = text.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    shown.replace(char::is_control, " ") + if bytes.len() > LONGEST { "..." } else { "" }
}
