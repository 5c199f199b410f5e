//! A game's base time, from its time controls and its clocks.

use crate::chess::tokens::run;

/// No game is played with more minutes than this in its first period.
const MOST_MINUTES: u32 = 240;

/// The first period of a time control, in seconds if the standard was followed.
#[derive(Clone, Copy)]
pub(super) struct Period {
    base: u32,
    increment: u32,
}

/// The number that starts `value`, and what follows it.
pub(super) fn leading_number(value: &[u8]) -> Option<(u32, &[u8])> {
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
    let (shortest, longest) = (bases.clone().min()?, bases.max()?);
    let is_minutes = longest <= MOST_MINUTES
        && first_clock.is_some_and(|(plies, left)| {
            let increment = periods.iter().flatten().map(|period| period.increment).max().unwrap_or(0);
            let earned = u64::from(increment) * (plies as u64 / 2 + 1);
            left >= 20 * shortest && u64::from(left) > 2 * (u64::from(longest) + earned)
        });
    Some(if is_minutes { 60 * shortest } else { shortest })
}

/// The whole seconds of `[%clk 1:30:25]`.
pub(super) fn read(comment: &[u8]) -> Option<u32> {
    let at = memchr::memchr_iter(b'%', comment).find(|&at| comment[at..].starts_with(b"%clk"))?;
    let (mut seconds, mut rest) = leading_number(comment[at + 4..].trim_ascii_start())?;
    while let Some((number, after)) = rest.strip_prefix(b":").and_then(leading_number) {
        (seconds, rest) = (seconds.saturating_mul(60).saturating_add(number), after);
    }
    Some(seconds)
}
