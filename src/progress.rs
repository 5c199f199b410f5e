//! Progress bars on standard error, drawn only when that is a terminal.

use indicatif::{ProgressBar, ProgressStyle};

/// A bar of `length` units with the time left; the caller's message follows it.
pub(crate) fn bar(label: &str, length: u64) -> ProgressBar {
    let template = "{prefix:.bold} {bar:20} {percent:>3}% {eta:>3} left  {wide_msg}";
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_prefix(label.to_owned())
}
