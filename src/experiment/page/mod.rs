//! What every page has in common.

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
