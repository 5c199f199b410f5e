//! Which games to learn from and how to read them, as `prepare` and a config's `[data]` say.

use serde::{Deserialize, Serialize};

use super::binary::BinaryFormat;
use super::scores::Perspective;
use super::store::Metadata;
use super::table::{ResultCoding, ScoreUnit};
use crate::chess::text;

/// By default every distinct game of standard chess is kept.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Filters {
    pub(crate) min_rating: u16,
    pub(crate) min_plies: u32,
    pub(crate) min_base_seconds: u32,
    pub(crate) skip_bots: bool,
    pub(crate) keep_duplicates: bool,
    /// Unless it is empty: only this player's games are kept, and only this player's moves are choices.
    pub(crate) player: String,
    /// Whether Chess960 is read from text. A store gives what it was prepared with.
    pub(crate) chess960: bool,
    /// Whether the engines' principal variations are kept in place of their games. A run's inputs are read
    /// alike and it wants the games too, so only `prepare` has this.
    #[serde(skip)]
    pub(crate) pv: bool,
    /// Whose perspective the scores in text take. Each of these overrules the file's convention.
    #[serde(with = "auto")]
    pub(crate) score_view: Option<Perspective>,
    #[serde(with = "auto")]
    pub(crate) score_unit: Option<ScoreUnit>,
    #[serde(with = "auto")]
    pub(crate) result_view: Option<Perspective>,
    #[serde(with = "auto")]
    pub(crate) result_coding: Option<ResultCoding>,
    /// What a table's columns hold, in order, with commas between.
    pub(crate) columns: String,
    #[serde(with = "auto")]
    pub(crate) format: Option<BinaryFormat>,
}

/// TOML has no null, so a config writes `"auto"` for what is not given.
mod auto {
    use serde::de::{DeserializeOwned, IntoDeserializer};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<T: Serialize, S: Serializer>(
        value: &Option<T>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        match value {
            Some(value) => value.serialize(to),
            None => to.serialize_str("auto"),
        }
    }

    pub(super) fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<T>, D::Error> {
        let name = String::deserialize(from)?;
        (name != "auto").then(|| T::deserialize(name.into_deserializer())).transpose()
    }
}

impl Filters {
    /// The key of the first filter that drops this game, of those that need no names.
    pub(super) fn rejects(&self, metadata: &Metadata, plies: usize) -> Option<&'static str> {
        if metadata.ratings.iter().any(|rating| rating.unwrap_or(0) < self.min_rating) {
            Some("min_rating")
        } else if plies < self.min_plies as usize {
            Some("min_plies")
        } else if metadata.base_seconds.is_some_and(|seconds| seconds < self.min_base_seconds) {
            Some("min_base_seconds")
        } else if self.skip_bots && metadata.has_bot {
            Some("skip_bots")
        } else {
            None
        }
    }
}

/// Letters with accents, and what databases write for them.
const PLAIN_LETTERS: [(&str, char); 16] = [
    ("àáâãäåāăą", 'a'),
    ("çćč", 'c'),
    ("ďđð", 'd'),
    ("èéêëēėęě", 'e'),
    ("ğģ", 'g'),
    ("ìíîïīı", 'i'),
    ("ķ", 'k'),
    ("łļľ", 'l'),
    ("ñńņň", 'n'),
    ("òóôõöøő", 'o'),
    ("ř", 'r'),
    ("śşšș", 's'),
    ("ţťț", 't'),
    ("ùúûüūůű", 'u'),
    ("ýÿ", 'y'),
    ("źżž", 'z'),
];

/// The words of a name, in lower case and without accents.
pub(super) struct PlayerName {
    /// The whole of it, in lower case.
    text: String,
    words: Vec<String>,
    /// How many of them stand before a comma, if there is one.
    surname_words: Option<usize>,
}

fn words(text: &str) -> Vec<String> {
    let plain =
        |c: char| PLAIN_LETTERS.iter().find(|(marked, _)| marked.contains(c)).map_or(c, |pair| pair.1);
    let letters =
        text.chars().flat_map(char::to_lowercase).filter(|c| !matches!(c, '\'' | '\u{300}'..='\u{36f}'));
    let text: String = letters.map(|c| if c.is_ascii() { c } else { plain(c) }).collect();
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// An initial or a short form fits the name that it starts, and Mihail fits Mikhail.
fn is_same_given_name(one: &str, other: &str) -> bool {
    let is_word = |word: &str| word.chars().all(char::is_alphabetic);
    let is_respelled = one.len().min(other.len()) >= 5 && strsim::levenshtein(one, other) == 1;
    one == other
        || is_word(one)
            && is_word(other)
            && (one.starts_with(other) || other.starts_with(one) || is_respelled)
}

impl PlayerName {
    pub(super) fn new(text: &str) -> Self {
        let surname_words = text.split_once(',').map(|(surname, _)| words(surname).len());
        Self { text: text::clean_str(text).trim().to_lowercase(), words: words(text), surname_words }
    }

    /// Whether `tag` is this very name, in any case.
    pub(super) fn is_exactly(&self, tag: &[u8]) -> bool {
        String::from_utf8_lossy(tag).trim().to_lowercase() == self.text
    }

    /// The words that can be the surname: those before a comma, or else any.
    fn surname(&self) -> &[String] {
        &self.words[..self.surname_words.unwrap_or(self.words.len())]
    }

    /// Whether `tag` shares a surname with this name, and has a word for each of its others. So
    /// "Tal" is "Tal, Mihail" and "M. Tal", but neither "Baron, Tal" nor "Talbot".
    pub(super) fn is_in(&self, tag: &[u8]) -> bool {
        let tag = Self::new(&String::from_utf8_lossy(tag));
        let others = |name: &Self, surname: &String| {
            let mut words = name.words.clone();
            words.iter().position(|word| word == surname).map(|at| words.remove(at));
            words
        };
        // Without a comma, the surname is written first or last.
        let is_end = |word: &&String| [self.words.first(), self.words.last()].contains(&Some(word));
        let surnames = self.surname().iter().filter(|word| self.surname_words.is_some() || is_end(word));
        surnames.filter(|word| tag.surname().contains(word)).any(|surname| {
            let theirs = others(&tag, surname);
            others(self, surname).iter().all(|ours| theirs.iter().any(|word| is_same_given_name(ours, word)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_any_order_case_or_spelling_but_not_in_others() {
        let cases: [(&str, &[&str], &[&str]); 7] = [
            (
                "Tal",
                &["Tal, Mihail", "TAL,M", "Mikhail Tal", "Tal M.", "tal"],
                &["Baron, Tal", "Talbot, J", "tal_fan", "?", ""],
            ),
            (
                "Tal, Mihail",
                &["Tal,M", "Mikhail Tal", "Tal, Mihail N."],
                &["Tal, Boris", "Mihail, Tal", "Tal"],
            ),
            ("Judit Polgár", &["Polgar, Judit", "Polgar,Ju", "J. Polgar"], &["Polgar, Sofia", "Judit, Anna"]),
            ("Lasker, Em.", &["Lasker, Emanuel"], &["Lasker, Edward"]),
            ("vachier-lagrave", &["Vachier Lagrave, Maxime", "Maxime Vachier-Lagrave"], &["Vachier, A"]),
            (
                "Stockfish 15",
                &["Stockfish 15", "stockfish 15.1"],
                &["Stockfish 1", "Stockfish 151", "Dragon 15"],
            ),
            (",", &[], &["Tal, Mihail", ""]),
        ];
        for (asked, found, others) in cases {
            let is_in = |tag: &&&str| PlayerName::new(asked).is_in(tag.as_bytes());
            assert_eq!(
                found.iter().chain(others).filter(is_in).copied().collect::<Vec<_>>(),
                found,
                "{asked}"
            );
        }
    }
}
