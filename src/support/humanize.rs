//! Numbers as a person would say them.

/// `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 game`, `2,000 games`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A rough time: `40 s`, `12 min`, `2 h 5 min`, `3.5 days`.
pub(crate) fn lasting(seconds: f64) -> String {
    match (seconds / 60.0).round() as u64 {
        _ if seconds < 120.0 => format!("{:.0} s", seconds.max(1.0)),
        minutes @ ..60 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} h {} min", minutes / 60, minutes % 60),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}

/// Today in UTC, as PGN's `Date` tag has it.
pub(crate) fn today() -> String {
    jiff::Timestamp::now().strftime("%Y.%m.%d").to_string()
}

#[test]
fn today_has_the_form_of_a_date_tag() {
    assert_eq!(today().replace(|c: char| c.is_ascii_digit(), "9"), "9999.99.99");
}

#[test]
fn digits_are_grouped_and_nouns_agree() {
    assert_eq!([1, 1_002_030].map(|count| counted(count, "game")), ["1 game", "1,002,030 games"]);
}
