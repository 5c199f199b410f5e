//! What every page has in common.

mod glossary;

use anyhow::Result;
use minijinja::{Environment, Value};

use crate::support::humanize::grouped;

pub(crate) use glossary::glossary;

/// The two files of a sweep's folder that the reports of its runs refer to.
pub(crate) const SWEEP_JSON: &str = "sweep.json";
pub(crate) const SWEEP_PAGE: &str = "sweep.html";

/// The pieces and the logo as SVG symbols, to be put inside a page.
pub(crate) const SPRITE: &str = include_str!("pieces.svg");
/// The colours and type of every page, and the look of the pieces.
pub(crate) const THEME: &str = include_str!("theme.css");
/// For the head of a report or a sweep's page: it may fetch nothing, and its charts and tables can be saved.
pub(crate) const DOWNLOADS: &str = concat!(
    r#"<meta http-equiv="Content-Security-Policy" "#,
    r#"content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#,
    "\n<style>",
    include_str!("downloads.css"),
    "</style>\n<script type=\"module\">",
    include_str!("downloads.js"),
    "</script>",
);

/// The filters and macros of reports and sweeps. A template whose name ends in .html escapes its values.
pub(crate) fn templates() -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates.add_filter("grouped", grouped);
    templates.add_filter("signed", signed);
    templates.add_filter("whole", |number: f64| format!("{number:.0}"));
    templates.add_filter("tenths", |number: f64| format!("{number:.1}"));
    templates.add_filter("json", |value: Value| serde_json::json!(value).to_string());
    templates.add_template("shared.html", include_str!("shared.html"))?;
    Ok(templates)
}

/// A whole number of Elo with its sign.
pub(crate) fn signed(elo: f64) -> String {
    match elo.round() as i64 {
        0 => "0".to_owned(),
        elo => format!("{elo:+}").replace('-', "−"),
    }
}
