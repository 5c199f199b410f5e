//! What every page has in common.

mod names;

pub(crate) use names::short_names;

/// The pieces and the logo as SVG symbols, to be put inside a page.
pub(crate) const SPRITE: &str = include_str!("pieces.svg");
/// The colours and type of every page, and the look of the pieces.
pub(crate) const THEME: &str = include_str!("theme.css");
