//! What a mistyped PLAYER may have meant.

use std::path::Path;

use anyhow::anyhow;

use super::command;

pub(super) const BUILT_IN: [&str; 4] = ["default", "material", "heuristic", "random"];

/// The error for a path that is not there, which may be a mistyped name.
pub(super) fn no_such_player(path: &Path) -> anyhow::Error {
    let text = path.display().to_string();
    let is_word = !text.contains(std::path::is_separator) && !text.ends_with(".safetensors");
    let is_installed = command::locate(&text).is_some_and(|found| command::is_program(&found));
    let hint = match did_you_mean(&text, BUILT_IN) {
        hint if is_installed || (hint.is_empty() && is_word) => format!("; {}", engine_hint(path)),
        hint => hint,
    };
    anyhow!(
        "no such file or folder{hint} (a player is {}, a checkpoint, a run folder or uci:COMMAND)",
        BUILT_IN.join(", ")
    )
}

pub(super) fn engine_hint(path: &Path) -> String {
    format!("for an engine write `uci:{}`", path.display())
}

/// `; did you mean ...?` with the nearest name, or nothing if none is near.
pub(crate) fn did_you_mean<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &str| {
        let bare = name.strip_prefix("option.").filter(|_| !word.contains('.')).unwrap_or(name);
        strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &bare.to_lowercase())
    };
    let nearest = names.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest
        .filter(|name| likeness(name) >= 0.5)
        .map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}
