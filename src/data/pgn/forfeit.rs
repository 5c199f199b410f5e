//! Results that say nothing about the position: a fallen flag, a forfeit, a lost connection.

/// How much of a text's end is looked at.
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
