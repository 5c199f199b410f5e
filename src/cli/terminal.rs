//! Text for people, folded to the width of a terminal.

use std::io::Write;

pub(super) const COLUMNS: usize = 80;

/// `text` within 80 columns. A folded line is indented under its start, and paths stay whole.
pub(super) fn fit(text: &str) -> String {
    let fold = |line: &str| {
        let indent = " ".repeat(line.len() - line.trim_start().len() + 2);
        let options = textwrap::Options::new(COLUMNS)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::fill(line, options)
    };
    text.trim_end().lines().map(fold).collect::<Vec<_>>().join("\n")
}

/// A closed terminal or a full disk must not end an overnight run, as `eprintln!` would.
pub(super) fn tell(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", fit(text));
}
