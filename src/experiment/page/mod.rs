//! What every page has in common.

use std::path::{Path, PathBuf};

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

/// Each path's last part, with as many of its parents as tell it from the others.
pub(crate) fn short_names(paths: &[impl AsRef<Path>]) -> Vec<String> {
    let whole = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let paths: Vec<_> = paths.iter().map(|path| whole(path.as_ref())).collect();
    let name = |path: &Path| {
        let parts: Vec<_> = path.components().collect();
        let tail = |length: usize| parts[parts.len() - length..].iter().collect::<PathBuf>();
        let unique = |tail: &PathBuf| paths.iter().all(|other| other == path || !other.ends_with(tail));
        (1..=parts.len()).map(tail).find(unique).unwrap_or_else(|| path.to_owned()).display().to_string()
    };
    paths.iter().map(|path| name(path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_one_name_are_told_apart_by_their_parents() {
        let names = short_names(&["runs/a/seed1", "runs/b/seed1", "runs/b/seed2"]);
        assert_eq!(
            names.iter().map(Path::new).collect::<Vec<_>>(),
            ["a/seed1", "b/seed1", "seed2"].map(Path::new)
        );
    }
}
