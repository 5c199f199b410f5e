//! What the known tags mean.

use shakmaty::{ByColor, CastlingMode, Chess, KnownOutcome};

use super::clock::{Period, leading_number};
use super::tags::Tag;
use crate::chess::text::excerpt;
use crate::chess::{parse_fen, parse_fen_as, tokens};
use crate::data::facts::Facts;
use crate::data::summary::Reason;

/// Our own tags, for what an exported store knows and no standard tag says.
pub(in crate::data) const BOT_TAG: &str = "HasBot";
pub(in crate::data) const LONE_POSITION_TAG: &str = "LonePosition";
/// The `Event` of every exported game.
pub(in crate::data) const EXPORT_EVENT: &str = "Tercet store";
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

/// What a game's tags say.
#[derive(Default)]
pub(super) struct TagFacts<'a> {
    pub(super) start: Chess,
    /// Still without the base time.
    pub(super) facts: Facts,
    pub(super) names: ByColor<&'a [u8]>,
    /// For both sides, for White and for Black.
    pub(super) periods: [Option<Period>; 3],
    pub(super) termination: &'a [u8],
    pub(super) is_lone_position: bool,
}

impl<'a> TagFacts<'a> {
    pub(super) fn read(tags: &[Tag<'a>]) -> Result<Self, (Reason, String)> {
        let mut header = Self::default();
        let (mut fen, mut is_chess960) = (None, false);
        let mut lower = [0; 16];
        for tag in tags {
            let Some(name) = lower.get_mut(..tag.name.len()) else { continue };
            name.copy_from_slice(tag.name);
            name.make_ascii_lowercase();
            let (facts, value) = (&mut header.facts, tag.bare());
            match &*name {
                b"white" => header.names.white = value,
                b"black" => header.names.black = value,
                b"result" => facts.outcome = outcome(value),
                b"whiteelo" | b"whiterating" => facts.ratings.white = rating(value).or(facts.ratings.white),
                b"blackelo" | b"blackrating" => facts.ratings.black = rating(value).or(facts.ratings.black),
                b"timecontrol" => header.periods[0] = Period::parse(value),
                b"whitetimecontrol" => header.periods[1] = Period::parse(value),
                b"blacktimecontrol" => header.periods[2] = Period::parse(value),
                b"whitetitle" | b"blacktitle" => facts.has_bot |= value.eq_ignore_ascii_case(b"bot"),
                b"whiteiscomp" | b"blackiscomp" => facts.has_bot |= value.eq_ignore_ascii_case(b"yes"),
                b"whitetype" | b"blacktype" => facts.has_bot |= value.eq_ignore_ascii_case(b"program"),
                b"termination" => header.termination = value,
                b"variant" | b"rules" if is_one_of(&CHESS960, value) => is_chess960 = true,
                b"variant" | b"rules" if !is_one_of(&STANDARD_CHESS, value) => {
                    return Err((Reason::Variant, format!("the variant is \"{}\"", excerpt(value))));
                }
                b"fen" if !matches!(value, b"" | b"?" | b"-") => fen = Some(String::from_utf8_lossy(value)),
                _ if tag.is(BOT_TAG) => facts.has_bot |= value == b"1",
                _ if tag.is(LONE_POSITION_TAG) => header.is_lone_position = value == b"1",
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

/// The outcome that a result states, in any spelling.
pub(in crate::data) fn outcome(value: &[u8]) -> Option<KnownOutcome> {
    let is_draw = value == b"=" || value.eq_ignore_ascii_case(b"draw");
    if is_draw { Some(KnownOutcome::Draw) } else { tokens::marker(value)?.0 }
}

fn is_one_of(names: &[&str], variant: &[u8]) -> bool {
    let letters = variant.iter().filter(|b| b.is_ascii_alphanumeric() || !b.is_ascii());
    let name: Vec<u8> = letters.map(u8::to_ascii_lowercase).collect();
    names.iter().any(|known| known.as_bytes() == name)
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
