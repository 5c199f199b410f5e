//! Where a command's result and its file go.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use serde::Serialize;

use super::terminal::{fit, tell};
use crate::lab::player::Spec;
use crate::support::destination::{Destination, Format};

/// A store that a job fills game by game.
pub(super) const RESUMABLE_STORE: Format = Format { extensions: &["store", "bin", "db"], is_resumable: true };

/// Where a command's result goes.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub(super) json: bool,
    /// Whether standard output is the file that the command writes.
    is_taken: bool,
}

impl Output {
    pub(super) fn new(json: bool) -> Self {
        Self { json, is_taken: false }
    }

    /// Whether text for people may go to standard output.
    pub(super) fn is_free(self) -> bool {
        !self.json && !self.is_taken
    }

    /// See [`Destination::new`].
    pub(super) fn destination(
        &mut self,
        name: &Path,
        format: Format,
        may_exist: bool,
        inputs: &[PathBuf],
    ) -> Result<Destination> {
        let destination = Destination::new(name, format, may_exist, inputs)?;
        self.give_way_to(name)?;
        Ok(destination)
    }

    /// If the file that the command writes is standard output, the result goes to standard error.
    pub(super) fn give_way_to(&mut self, file: &Path) -> Result<()> {
        self.is_taken = Destination::unchecked(file).is_standard_output();
        ensure!(!(self.is_taken && self.json), "--json needs standard output to itself: name a file");
        Ok(())
    }

    /// Prints `result` as JSON or else `text`, and flushes it.
    pub(super) fn print(self, result: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.is_taken {
            tell(&text());
            return Ok(());
        }
        let printed = if self.json { serde_json::to_string(result)? } else { fit(&text()) };
        let mut out = std::io::stdout().lock();
        match writeln!(out, "{}", printed.trim_end()).and_then(|()| out.flush()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write to standard output"),
        }
    }
}

/// The files that these PLAYER arguments name.
pub(super) fn player_files<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<PathBuf> {
    texts.into_iter().filter_map(|text| text.parse::<Spec>().ok()).flat_map(|spec| spec.files()).collect()
}

/// Reads the `--out` of a command that writes a folder.
pub(super) fn folder() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        ensure!(path != Path::new("-"), "a folder cannot go to standard output");
        Ok(path)
    })
}
