//! The command of a `uci:` player: its words, and where its program lies.

use std::env;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result, ensure};

/// Debian's engines lie here, often outside `PATH`.
const GAMES_FOLDER: &str = "/usr/games";

/// The words as a shell splits them; `None` if a quote is not closed.
pub(super) fn split(command: &str) -> Option<Vec<String>> {
    if is_separator('\\') { split_keeping_backslashes(command) } else { shlex::split(command) }
}

fn split_keeping_backslashes(command: &str) -> Option<Vec<String>> {
    // No argument can hold a zero byte, so that is free to stand in.
    let words = shlex::split(&command.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// A command's words, with the program's path if it is found. A path needs no quotes, whatever it holds.
pub(super) fn resolve(command: &str) -> Result<Vec<String>> {
    let words =
        if program_at(Path::new(command)).is_some() { Some(vec![command.into()]) } else { split(command) };
    let mut words = words.context("the command has a quote that is not closed")?;
    let name = words.first_mut().context("the command is missing after `uci:`")?;
    let here = program_at(Path::new(name));
    match if name.contains(is_separator) { here.clone() } else { locate(name) } {
        Some(path) => *name = path.to_string_lossy().into(),
        None => ensure!(here.is_none(), "{name} is not on PATH; for the file here write ./{name}"),
    }
    Ok(words)
}

/// The file at `path`, whose `.exe` may be left out on Windows.
pub(super) fn program_at(path: &Path) -> Option<PathBuf> {
    [path.with_added_extension(env::consts::EXE_EXTENSION), path.into()]
        .into_iter()
        .find(|path| path.is_file())
}

/// Looks for a program on `PATH`, beside this one (where `tercet-uci` is), and among the games.
pub(super) fn locate(name: &str) -> Option<PathBuf> {
    let on_path = env::var_os("PATH").unwrap_or_default();
    let beside = env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let mut folders = env::split_paths(&on_path).chain(beside).chain([GAMES_FOLDER.into()]);
    folders.find_map(|folder| program_at(&folder.join(name)))
}

/// Whether the file is one that the system would run.
pub(super) fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| {
        file.is_file() && std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0
    });
    #[cfg(not(unix))]
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(env::consts::EXE_EXTENSION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_keep_their_backslashes() {
        let command = r#"C:\engines\new.exe "\\server\my nets\" --book='d:\a b'"#;
        let words = [r"C:\engines\new.exe", r"\\server\my nets\", r"--book=d:\a b"];
        assert_eq!(split_keeping_backslashes(command).unwrap(), words);
        assert_eq!(split_keeping_backslashes(r#"a\b "c"#), None);
    }
}
