//! Tag pairs, however they are quoted and spaced, and what the known ones mean.

use shakmaty::{CastlingMode, Chess, KnownOutcome};

use crate::chess::text::excerpt;
use crate::chess::tokens::{self, blanks, run};
use crate::chess::{parse_fen, parse_fen_as};
use crate::games::facts::Facts;
use crate::games::summary::Reason;

/// A game has each of these once, so meeting one again means that another game has begun.
const ROSTER: [&str; 8] = ["event", "site", "date", "round", "white", "black", "result", "fen"];
pub(super) const EVENT_BIT: u8 = 1;
pub(super) const FEN_BIT: u8 = 1 << 7;
const FIRST_TAG: &[u8] = b"[Event \"";
const STANDARD_CHESS: [&str; 16] = [
    "",
    "standard",
    "chess",
    "standardchess",
    "normal",
    "orthodox",
    "regular",
    "fromposition",
    "setup",
    "odds",
    "classical",
    "rapid",
    "blitz",
    "bullet",
    "lightning",
    "untimed",
];
const CHESS960: [&str; 14] = [
    "chess960",
    "960",
    "fischerandom",
    "fischerrandom",
    "fischerrandomchess",
    "frc",
    "wildfr",
    "freestyle",
    "freestylechess",
    "chess9lx",
    "dfrc",
    "doublechess960",
    "doublefischerandom",
    "doublefischerrandom",
];
/// How far to look for the end of a value that holds `"]` or a line end.
const LOOKAHEAD_BYTES: usize = 1024;

/// One `[Name "value"]`. The value still has its escapes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tag<'a> {
    pub(super) name: &'a [u8],
    pub(super) value: &'a [u8],
}

impl<'a> Tag<'a> {
    /// Whether a tag surely starts `text`: a name and a quote, or a name from the roster.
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
    pub(super) fn roster_bit(&self) -> u8 {
        ROSTER.iter().position(|name| self.is(name)).map_or(0, |index| 1 << index)
    }

    /// The value without the quotes that a spreadsheet doubled.
    fn bare(&self) -> &'a [u8] {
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

/// What a game's tags say.
#[derive(Default)]
pub(super) struct Header {
    pub(super) start: Chess,
    pub(super) facts: Facts,
    pub(super) ended_on_time: bool,
}

impl Header {
    pub(super) fn read(tags: &[Tag]) -> Result<Self, (Reason, String)> {
        let mut header = Self::default();
        let (mut fen, mut is_chess960) = (None, false);
        let mut lower = [0; 16];
        for tag in tags {
            let Some(name) = lower.get_mut(..tag.name.len()) else { continue };
            name.copy_from_slice(tag.name);
            name.make_ascii_lowercase();
            let (facts, value) = (&mut header.facts, tag.bare());
            match &*name {
                b"result" => facts.outcome = outcome(value),
                b"whiteelo" | b"whiterating" => facts.ratings.white = rating(value).or(facts.ratings.white),
                b"blackelo" | b"blackrating" => facts.ratings.black = rating(value).or(facts.ratings.black),
                b"timecontrol" => facts.base_seconds = base_seconds(value),
                b"whitetitle" | b"blacktitle" => facts.has_bot |= value.eq_ignore_ascii_case(b"bot"),
                b"whiteiscomp" | b"blackiscomp" => facts.has_bot |= value.eq_ignore_ascii_case(b"yes"),
                b"whitetype" | b"blacktype" => facts.has_bot |= value.eq_ignore_ascii_case(b"program"),
                b"termination" => header.ended_on_time = tells_of_time_loss(value),
                b"variant" | b"rules" if is_one_of(&CHESS960, value) => is_chess960 = true,
                b"variant" | b"rules" if !is_one_of(&STANDARD_CHESS, value) => {
                    return Err((Reason::Variant, format!("the variant is \"{}\"", excerpt(value))));
                }
                b"fen" if !matches!(value, b"" | b"?" | b"-") => fen = Some(String::from_utf8_lossy(value)),
                _ => {}
            }
        }
        let start = match fen {
            _ if is_chess960 => parse_fen_as(fen.as_deref().unwrap_or("startpos"), CastlingMode::Chess960),
            Some(fen) => parse_fen(&fen),
            None => return Ok(header),
        };
        header.start = start.map_err(|error| (Reason::BadFen, format!("{error:#}")))?;
        Ok(header)
    }
}

fn outcome(value: &[u8]) -> Option<KnownOutcome> {
    let is_draw = value == b"=" || value.eq_ignore_ascii_case(b"draw");
    if is_draw { Some(KnownOutcome::Draw) } else { tokens::marker(value)?.0 }
}

fn is_one_of(names: &[&str], variant: &[u8]) -> bool {
    let letters = variant.iter().filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii());
    let name: Vec<u8> = letters.map(u8::to_ascii_lowercase).collect();
    names.iter().any(|known| known.as_bytes() == name)
}

/// The number that starts `value`, and what follows it.
fn leading_number(value: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = value.split_at(run(value, 0, |b| b.is_ascii_digit()));
    Some((std::str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

/// A provisional `1500?` counts, and so does a spreadsheet's `2,450`.
fn rating(value: &[u8]) -> Option<u16> {
    let number = match leading_number(value)? {
        (thousands @ 1..=3, [b',' | b'.' | b' ', rest @ ..]) if rest.len() == 3 => {
            1000 * thousands + leading_number(rest)?.0
        }
        (number, _) => number,
    };
    u16::try_from(number).ok().filter(|&rating| rating > 0)
}

/// The first period of `180+2`, `40/7200:3600` or `*60`. Free-form controls count as unknown.
fn base_seconds(value: &[u8]) -> Option<u32> {
    let (first, rest) = leading_number(value.strip_prefix(b"*").unwrap_or(value))?;
    let (seconds, rest) = match rest {
        [b'/', period @ ..] => leading_number(period)?,
        [b':', ..] => return None,
        _ => (first, rest),
    };
    matches!(rest.trim_ascii(), [] | [b'+' | b':' | b'.', ..]).then_some(seconds)
}

/// Whether a Termination tag or a closing comment says that a flag fell, in the words of Lichess,
/// Chess.com, FICS or a tournament manager.
pub(super) fn tells_of_time_loss(text: &[u8]) -> bool {
    const PHRASES: [&str; 8] = [
        "time forfeit",
        "forfeits on time",
        "won on time",
        "wins on time",
        "loses on time",
        "lost on time",
        "out of time",
        "loss on time",
    ];
    let ending = text[text.len().saturating_sub(LOOKAHEAD_BYTES)..].to_ascii_lowercase();
    if !ending.windows(4).any(|word| word == b"time") {
        return false;
    }
    let ending = String::from_utf8_lossy(&ending).replace(['\n', '_'], " ");
    matches!(ending.trim(), "time" | "timeout") || PHRASES.iter().any(|phrase| ending.contains(phrase))
}
