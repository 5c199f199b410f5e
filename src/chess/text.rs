//! Brings text in any common encoding to UTF-8 with `\n` line ends, and writes the typographic
//! characters of chess notation in ASCII, so that the parsers need know nothing else.

use encoding_rs::{Decoder, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Cleans a stream block by block. Where the blocks are cut does not matter.
pub(crate) struct Cleaner {
    utf16: Option<Decoder>,
    /// The start of a character that the next block completes.
    pending: Vec<u8>,
    after_carriage_return: bool,
}

impl Cleaner {
    /// `head` is the start of the stream, which shows its encoding.
    pub(crate) fn new(head: &[u8]) -> Self {
        let utf16 = match head {
            // UTF-32 is read as eight-bit text, which drops its zero bytes.
            [_, _, 0, 0, ..] | [0, 0, ..] => None,
            [0xff, 0xfe, ..] | [1..=255, 0, _, 0, ..] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, ..] => Some(UTF_16BE),
            _ => None,
        };
        Self { utf16: utf16.map(|e| e.new_decoder()), pending: Vec::new(), after_carriage_return: false }
    }

    /// Appends the cleaned `block` to `out`.
    pub(crate) fn push(&mut self, block: &[u8], last: bool, out: &mut Vec<u8>) {
        let mut bytes = std::mem::take(&mut self.pending);
        match &mut self.utf16 {
            Some(decoder) => {
                bytes.resize(3 * block.len() + 16, 0);
                let (_, _, written, _) = decoder.decode_to_utf8(block, &mut bytes, last);
                bytes.truncate(written);
            }
            None => bytes.extend_from_slice(block),
        }
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (ascii, other) = rest.split_at(encoding_rs::Encoding::ascii_valid_up_to(rest));
            self.push_ascii(ascii, out);
            let Some(length) = push_character(other, last, out) else {
                rest = other;
                break;
            };
            self.after_carriage_return = false;
            rest = &other[length..];
        }
        bytes.drain(..bytes.len() - rest.len());
        self.pending = bytes;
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

/// Cleans the non-ASCII character that starts `bytes` and returns its length, unless it is not all
/// there yet. A byte that is not UTF-8 is Windows-1252: joined files mix the two.
fn push_character(bytes: &[u8], last: bool, out: &mut Vec<u8>) -> Option<usize> {
    if bytes.is_empty() || (bytes.len() < 4 && !last) {
        return None;
    }
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Some(2);
    }
    let valid = bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid();
    let (character, length) = match valid.chars().next() {
        Some(character) => (character, character.len_utf8()),
        None => (WINDOWS_1252.decode_without_bom_handling(&bytes[..1]).0.chars().next()?, 1),
    };
    let mut buffer = [0; 4];
    let plain = match character {
        // Full-width letters, digits and the signs of notation, but not brackets.
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '．' | '－' | '＝' | '＋' | '＃' | '！' | '？' | '／' => {
            char::from((character as u32 - 0xfee0) as u8).encode_utf8(&mut buffer)
        }
        _ => in_ascii(character).unwrap_or_else(|| character.encode_utf8(&mut buffer)),
    };
    out.extend_from_slice(plain.as_bytes());
    Some(length)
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
    let mut out = Vec::with_capacity(bytes.len());
    Cleaner::new(bytes).push(bytes, true, &mut out);
    out
}

/// [`clean`] for a string.
pub(crate) fn clean_str(text: &str) -> String {
    String::from_utf8_lossy(&clean(text.as_bytes())).into_owned()
}

/// The start of a piece of input, safe to print in a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 100;
    let bytes = text.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    shown.replace(char::is_control, " ") + if bytes.len() > LONGEST { "..." } else { "" }
}
