//! The tokens of movetext, in every common spelling and with or without spaces: `16.Qh8#1-0`.

use shakmaty::{Color, KnownOutcome};

/// What stands at some place in a main line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A move, or else something that the game cannot be read without. It may hold spaces.
    Word(&'a [u8]),
    /// A move number, and whether exactly one dot follows it.
    Number(u32, bool),
    /// The end marker.
    Marker(Option<KnownOutcome>),
    /// Punctuation or an annotation, which changes no move.
    Annotation,
}

/// Null moves, and castling with the Cyrillic letter.
const FIXED_WORDS: [(&str, &str); 6] =
    [("0000", "--"), ("Z0", "--"), ("@@@@", "--"), ("<>", "--"), ("О-О-О", "O-O-O"), ("О-О", "O-O")];
/// Words that annotate: N is a novelty and D a diagram.
const ANNOTATION_WORDS: [&str; 20] = [
    "N",
    "D",
    "ep",
    "ch",
    "check",
    "dbl",
    "dis",
    "mate",
    "checkmate",
    "stalemate",
    "TN",
    "RR",
    "white",
    "black",
    "resigns",
    "resigned",
    "resign",
    "draw",
    "drawn",
    "agreed",
];

fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

/// The end of the run of bytes that `belongs` accepts.
pub fn run(text: &[u8], mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while at < text.len() && belongs(text[at]) {
        at += 1;
    }
    at
}

/// The end of the spaces within a line.
pub fn blanks(text: &[u8], at: usize) -> usize {
    run(text, at, |b| b == b' ' || b == b'\t')
}

/// The token at the start of `text`, which is not white space, and its length.
#[inline]
pub fn token(text: &[u8]) -> (Token<'_>, usize) {
    match text[0] {
        b'a'..=b'h' | b'K' | b'Q' | b'R' | b'B' | b'N' => plain_move(text).unwrap_or_else(|| any_token(text)),
        b'1'..=b'9' => plain_number(text).unwrap_or_else(|| any_token(text)),
        _ => any_token(text),
    }
}

/// The fast path for `Nbxd7 `: a move that is no promotion, with nothing odd after it.
#[inline]
fn plain_move(text: &[u8]) -> Option<(Token<'_>, usize)> {
    let end = run(text, 1, |b| matches!(b, b'a'..=b'h' | b'x'));
    let &[b'a'..=b'h', rank @ b'1'..=b'8', after, next] = text.get(end - 1..end + 3)? else { return None };
    let may_promote = matches!(rank, b'1' | b'8') && text[0].is_ascii_lowercase();
    let is_alone = after == b'+' || after <= b' ' && matches!(next, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'w');
    (is_alone && !may_promote).then(|| (Token::Word(&text[..=end]), end + 1))
}

/// The fast path for `12. N`.
#[inline]
fn plain_number(text: &[u8]) -> Option<(Token<'_>, usize)> {
    let (value, length) = match *text {
        [ones, b'.', ..] => (ones - b'0', 2),
        [tens, ones @ b'0'..=b'9', b'.', ..] => (10 * (tens - b'0') + (ones - b'0'), 3),
        _ => return None,
    };
    let next = byte(text, length + usize::from(byte(text, length) == b' '));
    next.is_ascii_alphabetic().then_some((Token::Number(value.into(), true), length))
}

fn any_token(text: &[u8]) -> (Token<'_>, usize) {
    if let Some((outcome, length)) = marker(text) {
        return (Token::Marker(outcome), length);
    }
    if let Some((written, word)) =
        FIXED_WORDS.iter().find(|(written, _)| text.starts_with(written.as_bytes()))
    {
        return (Token::Word(word.as_bytes()), written.len());
    }
    if let Some(found) = castling(text) {
        return found;
    }
    match text[0] {
        b'0'..=b'9' => number(text),
        b'<' => match text.iter().take(200).take_while(|&&b| b != b'\n').position(|&b| b == b'>') {
            Some(end) => (Token::Annotation, end + 1),
            None => symbol(text),
        },
        b'$' => (Token::Annotation, run(text, 1, |b| b.is_ascii_digit())),
        b'.' | b',' | b':' | b'>' | b'|' | b'_' | b'`' | b'"' | b'\'' => (Token::Annotation, 1),
        b'!' | b'?' | b'+' | b'#' | b'=' | b'-' | b'/' | b'~' | b'&' => {
            let end = run(text, 0, |b| b"!?+#=-/~&".contains(&b));
            let is_null = text.starts_with(b"--") && !b"-+/".contains(&byte(text, 2));
            (if is_null { Token::Word(b"--") } else { Token::Annotation }, end)
        }
        first if first.is_ascii_alphabetic() => word(text),
        _ => symbol(text),
    }
}

/// Reads a result in any spelling from the start of `text`, and gives its length.
pub fn marker(text: &[u8]) -> Option<(Option<KnownOutcome>, usize)> {
    if text.starts_with(b"*") {
        return Some((None, 1));
    }
    if text.starts_with(b"=-=") {
        return Some((Some(KnownOutcome::Draw), 3));
    }
    // A side's score in half points, and where it ends.
    let score = |at: usize| match text.get(at..)? {
        [b'1', b'/', b'2', ..] | [b'0', b'.' | b',', b'5', ..] => Some((1, at + 3)),
        [b'1', ..] => Some((2, at + 1)),
        [b'0' | b'O' | b'o', ..] => Some((0, at + 1)),
        _ => None,
    };
    let (white, end) = score(0)?;
    let space = |at| run(text, at, |b| b <= b' ');
    let dash = space(end);
    let after_dash = run(text, dash, |b| b == b'-' || b == b':');
    match score(space(after_dash)).filter(|_| after_dash > dash) {
        Some((1, end)) if white == 1 => Some((Some(KnownOutcome::Draw), end)),
        Some((black, end)) if white + black == 2 => {
            Some((Some(KnownOutcome::Decisive { winner: Color::from_white(white == 2) }), end))
        }
        _ if text.starts_with(b"1/2") && byte(text, 3) <= b' ' => Some((Some(KnownOutcome::Draw), 3)),
        _ => None,
    }
}

fn castling(text: &[u8]) -> Option<(Token<'_>, usize)> {
    let is_ring = |at: usize| matches!(byte(text, at), b'O' | b'o' | b'0');
    let next_ring = |end: usize| {
        let dash = blanks(text, end);
        let at = if byte(text, dash) == b'-' { run(text, dash + 1, |b| b <= b' ') } else { end };
        // The zero of a glued 0-1 is no part of the move.
        (is_ring(at) && marker(&text[at..]).is_none_or(|_| at > end)).then_some(at + 1)
    };
    let short = next_ring(1).filter(|_| is_ring(0))?;
    let (word, end): (&[u8], _) = next_ring(short).map_or((b"O-O", short), |long| (b"O-O-O", long));
    Some((Token::Word(word), end))
}

fn number(text: &[u8]) -> (Token<'_>, usize) {
    let digits = run(text, 0, |b| b.is_ascii_digit());
    let value =
        text[..digits].iter().fold(0_u32, |n, b| n.saturating_mul(10).saturating_add((b - b'0').into()));
    let end = run(text, digits, |b| matches!(b, b'.' | b' ' | b'\t'));
    let dots = text[digits..end].iter().filter(|&&b| b == b'.').count();
    if dots == 0 && byte(text, digits) == b')' {
        return (Token::Number(value, true), digits + 1);
    }
    // Digits that no move number could be may be a move in numeric notation.
    if dots == 0 && digits > 3 {
        return (Token::Word(&text[..digits]), digits);
    }
    (Token::Number(value, dots == 1), end)
}

/// The length of "e.p." in any spelling at the start of `text`.
fn en_passant(text: &[u8]) -> Option<usize> {
    match text {
        [b'e' | b'E', b'.', b'p' | b'P', ..] => Some(3),
        [b'e' | b'E', b'.', b' ' | b'\n', b'p' | b'P', ..] => Some(4),
        [b'e' | b'E', b'p' | b'P', rest @ ..] if !byte(rest, 0).is_ascii_alphabetic() => Some(2),
        _ => None,
    }
}

fn word(text: &[u8]) -> (Token<'_>, usize) {
    if let Some(length) = en_passant(text) {
        return (Token::Annotation, length);
    }
    let mut end = 1;
    while let Some(further) = extend_word(text, end) {
        end = further;
    }
    let word = &text[..end];
    let is_annotation = !word[end - 1].is_ascii_digit()
        && ANNOTATION_WORDS.iter().any(|r| r.as_bytes().eq_ignore_ascii_case(word))
        && word != b"d";
    (if is_annotation { Token::Annotation } else { Token::Word(word) }, end)
}

/// Where the word that has reached `end` reaches next, if it goes on.
fn extend_word(text: &[u8], end: usize) -> Option<usize> {
    let last = text[end - 1];
    let next = byte(text, end);
    let after_square = last.is_ascii_digit();
    if next.is_ascii_alphabetic() {
        let is_suffix = after_square && (en_passant(&text[end..]).is_some() || is_check(&text[end..]));
        // Some writers leave out the space between two moves.
        let is_next_move = after_square && starts_piece_move(&text[end..]);
        return (!is_suffix && !is_next_move).then_some(end + 1);
    }
    if matches!(next, b'1'..=b'8') && last.is_ascii_alphabetic() {
        let is_file = matches!(last.to_ascii_lowercase(), b'a'..=b'h') && !(last == b'B' && end > 2);
        // A rank after a piece tells two pieces apart, and a square must follow; B1 may be b1.
        return (is_file || end == 1 || byte(text, 0).is_ascii_uppercase() && next > b'1').then_some(end + 1);
    }
    let sign = blanks(text, end);
    let after_sign = blanks(text, sign + 1);
    let is_link = match byte(text, sign) {
        b'-' | b':' | b'@' => (sign > end) == (after_sign > sign + 1),
        b'x' => after_sign > sign + 1,
        _ => false,
    };
    if is_link && byte(text, after_sign).is_ascii_alphabetic() {
        return Some(after_sign + 1);
    }
    // Figurines copied from a web page come with a space after them.
    if end == 1 && b"NBRQKD".contains(&last) && matches!(byte(text, sign), b'a'..=b'h' | b'x') {
        return Some(sign + 1);
    }
    if !matches!(last, b'1' | b'8') {
        return None;
    }
    // A promotion: e8=Q, e8/Q, e8(Q), e8 = Q, e8 Q.
    let opener = byte(text, sign);
    let letter = if matches!(opener, b'=' | b'/' | b'(') { after_sign } else { sign };
    let closer = byte(text, letter + 1);
    let is_glued = letter == end + 1 && letter > sign;
    let is_pawn =
        matches!(text[0].to_ascii_lowercase(), b'a'..=b'h' | b'p') && (text[0] != b'B' || sign == end);
    let is_alone = !closer.is_ascii_alphabetic() && (is_glued || !closer.is_ascii_digit() && closer != b'-');
    let is_closed = opener != b'(' || closer == b')';
    (is_pawn && byte(text, letter).is_ascii_alphabetic() && is_alone && is_closed)
        .then_some(letter + 1 + usize::from(opener == b'('))
}

fn starts_piece_move(text: &[u8]) -> bool {
    let is_piece = b"NBRQK".contains(&text[0]) && matches!(byte(text, 1), b'a'..=b'h' | b'x');
    text.starts_with(b"O-O") || is_piece && !is_check(&text[1..])
}

fn is_check(text: &[u8]) -> bool {
    text.starts_with(b"mate") || text.starts_with(b"ch") && !byte(text, 2).is_ascii_alphanumeric()
}

/// Symbols such as ± and ∞ judge a position. Letters of other scripts could be a move.
fn symbol(text: &[u8]) -> (Token<'_>, usize) {
    let character =
        text[..text.len().min(4)].utf8_chunks().next().and_then(|part| part.valid().chars().next());
    match character {
        Some(c) if !c.is_ascii() && (!c.is_alphanumeric() || "Δ²³µƒ".contains(c)) => {
            (Token::Annotation, c.len_utf8())
        }
        _ => {
            let end = run(text, 1, |b| b > b' ' && !b"{}()[];".contains(&b));
            (Token::Word(&text[..end]), end)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
            #![proptest_config(crate::chess::seeded(4000))]
            #[test]
            fn the_fast_paths_agree_with_the_general_one(
                text in "([1-9][0-9]?\\.|[a-hKQRBN][a-hx]{0,3}[1-8])[ \\n+]?[ 0-9a-hpxNOQ.=(/:-]{0,5}"
            ) {
                let text = text.as_bytes();
    let (fast, fast_end) = token(text);
    let (plain, plain_end) = any_token(text);
                prop_assert_eq!((fast, blanks(text, fast_end)), (plain, blanks(text, plain_end)));
            }
        }
}
