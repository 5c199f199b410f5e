//! The ranking as CSV, a row for each setting.

use anyhow::Result;
use serde_json::Value;

use super::ranking::Ranking;

const FIGURES: [&str; 10] = [
    "elo",
    "elo_error",
    "against_best",
    "against_best_error",
    "within_noise_of_best",
    "one_sided",
    "nets",
    "samples",
    "seconds",
    "validation_accuracy",
];

pub(super) fn render(ranking: &Ranking) -> Result<Vec<u8>> {
    let mut keys: Vec<&str> = Vec::new();
    for key in ranking.settings.iter().flat_map(|setting| setting.values.keys()) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record([&["rank", "setting"], &keys[..], &FIGURES].concat())?;
    for (setting, rank) in ranking.settings.iter().zip(1_u64..) {
        let (placed, gap) = (&setting.placed, setting.placed.against_best);
        let number =
            |value: Option<f64>, digits| value.map_or(String::new(), |value| format!("{value:.digits$}"));
        let value = |key: &&str| match setting.values.get(*key) {
            Some(Value::String(words)) => text(words),
            other => other.map_or(String::new(), Value::to_string),
        };
        let figures: [String; FIGURES.len()] = [
            number(placed.elo, 1),
            number(placed.elo_error, 1),
            number(gap.map(|gap| gap.elo), 1),
            number(gap.map(|gap| gap.elo_error), 1),
            gap.map_or(String::new(), |gap| gap.within_noise.to_string()),
            placed.one_sided.to_string(),
            setting.runs.iter().filter(|run| run.diverged.is_none()).count().to_string(),
            setting.samples.to_string(),
            number(Some(setting.seconds), 1),
            number(setting.validation_accuracy, 4),
        ];
        let start = [rank.to_string(), text(&placed.name)];
        sheet.write_record(start.into_iter().chain(keys.iter().map(value)).chain(figures))?;
    }
    Ok(sheet.into_inner()?)
}

/// A spreadsheet would run what starts like a formula.
fn text(words: &str) -> String {
    if words.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{words}") } else { words.to_owned() }
}
