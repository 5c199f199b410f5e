//! What tags and comments say of a game: its start, ratings and time control, and how it ended.

use shakmaty::{ByColor, CastlingMode, Chess, KnownOutcome};

use super::tags::Tag;
use crate::chess::text::excerpt;
use crate::chess::tokens::{self, run};
use crate::chess::{parse_fen, parse_fen_as};
use crate::data::store::Metadata;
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
pub(super) struct Headers<'a> {
    pub(super) start: Chess,
    /// Still without the base time.
    pub(super) metadata: Metadata,
    pub(super) names: ByColor<&'a [u8]>,
    /// For both sides, for White and for Black.
    pub(super) periods: [Option<Period>; 3],
    pub(super) termination: &'a [u8],
    pub(super) is_lone_position: bool,
}

impl<'a> Headers<'a> {
    pub(super) fn read(tags: &[Tag<'a>]) -> Result<Self, (Reason, String)> {
        let mut headers = Self::default();
        let mut fen = None;
        let mut is_chess960 = false;
        let mut lower = [0; 16];
        for tag in tags {
            let Some(name) = lower.get_mut(..tag.name.len()) else { continue };
            name.copy_from_slice(tag.name);
            name.make_ascii_lowercase();
            let metadata = &mut headers.metadata;
            let value = tag.bare();
            match &*name {
                b"white" => headers.names.white = value,
                b"black" => headers.names.black = value,
                b"result" => metadata.outcome = outcome(value),
                b"whiteelo" | b"whiterating" => {
                    metadata.ratings.white = rating(value).or(metadata.ratings.white)
                }
                b"blackelo" | b"blackrating" => {
                    metadata.ratings.black = rating(value).or(metadata.ratings.black)
                }
                b"timecontrol" => headers.periods[0] = Period::parse(value),
                b"whitetimecontrol" => headers.periods[1] = Period::parse(value),
                b"blacktimecontrol" => headers.periods[2] = Period::parse(value),
                b"whitetitle" | b"blacktitle" => metadata.has_bot |= value.eq_ignore_ascii_case(b"bot"),
                b"whiteiscomp" | b"blackiscomp" => metadata.has_bot |= value.eq_ignore_ascii_case(b"yes"),
                b"whitetype" | b"blacktype" => metadata.has_bot |= value.eq_ignore_ascii_case(b"program"),
                b"termination" => headers.termination = value,
                b"variant" | b"rules" if is_one_of(&CHESS960, value) => is_chess960 = true,
                b"variant" | b"rules" if !is_one_of(&STANDARD_CHESS, value) => {
                    return Err((Reason::Variant, format!("the variant is \"{}\"", excerpt(value))));
                }
                b"fen" if !matches!(value, b"" | b"?" | b"-") => fen = Some(String::from_utf8_lossy(value)),
                _ if tag.is(BOT_TAG) => metadata.has_bot |= value == b"1",
                _ if tag.is(LONE_POSITION_TAG) => headers.is_lone_position = value == b"1",
                _ => {}
            }
        }
        let start = match fen {
            _ if is_chess960 => parse_fen_as(fen.as_deref().unwrap_or("startpos"), CastlingMode::Chess960),
            Some(fen) => parse_fen(&fen),
            None => return Ok(headers),
        };
        headers.start = start.map_err(|error| (Reason::BadFen, format!("{error:#}")))?;
        Ok(headers)
    }
}

/// The outcome that a result states, in any spelling.
fn outcome(value: &[u8]) -> Option<KnownOutcome> {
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

/// No game is played with more minutes than this in its first period.
const MOST_MINUTES: u32 = 240;

/// The first period of a time control, in seconds if the standard was followed.
#[derive(Clone, Copy)]
pub(super) struct Period {
    base: u32,
    increment: u32,
}

/// The number that starts `value`, and what follows it.
fn leading_number(value: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = value.split_at(run(value, 0, |b| b.is_ascii_digit()));
    Some((std::str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

impl Period {
    /// Reads `180+2`, `40/7200:3600` or `*60`. Free-form controls count as unknown.
    pub(super) fn parse(value: &[u8]) -> Option<Self> {
        let (first, rest) = leading_number(value.strip_prefix(b"*").unwrap_or(value))?;
        let (base, rest) = match rest {
            [b'/', period @ ..] => leading_number(period)?,
            [b':', ..] => return None,
            _ => (first, rest),
        };
        let rest = rest.trim_ascii();
        let increment = rest.strip_prefix(b"+").and_then(|rest| leading_number(rest.trim_ascii()));
        let increment = increment.map_or(0, |(seconds, _)| seconds);
        matches!(rest, [] | [b'+' | b':' | b'.', ..]).then_some(Self { base, increment })
    }
}

/// The shortest base time of the periods, one for each side or for both. Broadcasts write `90+30`
/// for minutes, which shows when the `first_clock`, after so many plies, has far more time.
pub(super) fn base_seconds(periods: &[Option<Period>], first_clock: Option<(usize, u32)>) -> Option<u32> {
    let bases = periods.iter().flatten().map(|period| period.base);
    let shortest = bases.clone().min()?;
    let longest = bases.max()?;
    let is_minutes = longest <= MOST_MINUTES
        && first_clock.is_some_and(|(plies, left)| {
            let increment = periods.iter().flatten().map(|period| period.increment).max().unwrap_or(0);
            let earned = u64::from(increment) * (plies as u64 / 2 + 1);
            left >= 20 * shortest && u64::from(left) > 2 * (u64::from(longest) + earned)
        });
    Some(if is_minutes { 60 * shortest } else { shortest })
}

/// The whole seconds of `[%clk 1:30:25]`.
pub(super) fn clock_seconds(comment: &[u8]) -> Option<u32> {
    let at = memchr::memchr_iter(b'%', comment).find(|&at| comment[at..].starts_with(b"%clk"))?;
    let (mut seconds, mut rest) = leading_number(comment[at + 4..].trim_ascii_start())?;
    while let Some((number, after)) = rest.strip_prefix(b":").and_then(leading_number) {
        (seconds, rest) = (seconds.saturating_mul(60).saturating_add(number), after);
    }
    Some(seconds)
}

/// How much of a comment's end is searched for a forfeit.
const LAST_BYTES: usize = 1024;
/// In the words of Lichess, Chess.com, FICS and the tournament managers.
const TIME_LOSSES: [&str; 8] = [
    "time forfeit",
    "forfeits on time",
    "won on time",
    "wins on time",
    "loses on time",
    "lost on time",
    "out of time",
    "loss on time",
];
/// Whole words, since names stand beside them. "Abandoned" alone is an annotator's word too, and
/// "abandon" is French for resigning.
const FORFEITS: [&str; 16] = [
    "game abandoned",
    "abandoned the game",
    "abandonment",
    "left the game",
    "disconnects",
    "disconnected",
    "disconnection",
    "lost connection",
    "stalled connection",
    "connection stalls",
    "infraction",
    "illegal move",
    "false claim",
    "cheat detected",
    "by forfeit",
    "by default",
];
/// These count only as the whole text.
const BARE_FORFEITS: [&str; 7] =
    ["abandoned", "disconnect", "forfeit", "default", "death", "emergency", "unterminated"];

/// Whether a `Termination` tag or a game's last comment says that its result was not earned. A
/// fallen flag does that only to a decisive one: a draw by it means that no mate was possible.
pub(super) fn is_unearned(text: &[u8], is_decisive: bool) -> bool {
    let text = text[text.len().saturating_sub(LAST_BYTES)..].trim_ascii();
    // Nearly every game ends with none, or with a clock alone.
    let is_command = text.starts_with(b"[%") && memchr::memchr(b']', text) == Some(text.len() - 1);
    if text.is_empty() || is_command || text.eq_ignore_ascii_case(b"normal") {
        return false;
    }
    let text = String::from_utf8_lossy(text).to_ascii_lowercase().replace(['\n', '_'], " ");
    let is_time_loss =
        matches!(&*text, "time" | "timeout") || TIME_LOSSES.iter().any(|phrase| text.contains(phrase));
    let has_words = |phrase: &&str| {
        let is_apart = |beside: Option<char>| beside.is_none_or(|c| !c.is_alphanumeric());
        let stands_apart = |at: usize| {
            is_apart(text[..at].chars().next_back()) && is_apart(text[at + phrase.len()..].chars().next())
        };
        text.contains(phrase) && text.match_indices(phrase).any(|(at, _)| stands_apart(at))
    };
    is_time_loss && is_decisive || BARE_FORFEITS.contains(&&*text) || FORFEITS.iter().any(has_words)
}
