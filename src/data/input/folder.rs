//! The files that a user's paths stand for.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Input;
use super::sniff::{self, FileFilter, HEAD_BYTES, is_hidden};
use crate::data::filters::Filters;
use crate::data::store::{self, Store};
use crate::data::summary::Warnings;
use crate::support::files;

/// The inputs that paths stand for, and warnings about what their folders hold besides.
#[derive(Default)]
pub(in crate::data) struct InputFiles {
    pub(in crate::data) files: Vec<Input>,
    pub(in crate::data) warnings: Warnings,
}

impl InputFiles {
    /// A folder stands for the files of games and the stores in and below it, in order of name.
    pub(in crate::data) fn find(paths: &[PathBuf]) -> Result<Self> {
        ensure!(!paths.is_empty(), "no games: name a PGN file, a folder or a store");
        let pipes = paths.iter().filter(|path| *path == Path::new("-")).count();
        ensure!(pipes <= 1, "standard input (-) can be read only once");
        let mut inputs = Self::default();
        for (argument, path) in paths.iter().enumerate() {
            if path.is_dir() && path != Path::new("-") {
                let before = inputs.files.len();
                inputs.walk(path, argument, &mut HashSet::new())?;
                if inputs.files.len() == before {
                    inputs
                        .warnings
                        .pass_over(format!("the folder {} holds no PGN files or stores", path.display()));
                }
            } else {
                inputs.files.push(Input::file(path, argument)?);
            }
        }
        Ok(inputs)
    }

    /// Opens those that are stores, in order. It is quick, so a bad one is refused before a long read.
    pub(in crate::data) fn open_stores(&self, filters: &Filters) -> Result<Vec<Store>> {
        let open = |path: &Path| {
            ensure!(
                filters.player.is_empty(),
                "{} is a store, which holds no names, so the games of \"{}\" cannot be picked from it. Give \
                 the PGN instead; a store that was prepared with --player needs the name no more",
                path.display(),
                filters.player
            );
            Store::open(path)
        };
        self.files.iter().filter_map(Input::store).map(open).collect()
    }

    fn walk(&mut self, folder: &Path, argument: usize, visited: &mut HashSet<PathBuf>) -> Result<()> {
        let unreadable = || format!("cannot read {}", folder.display());
        // Links can lead in a circle.
        if !visited.insert(folder.canonicalize().with_context(unreadable)?) {
            return Ok(());
        }
        let entries =
            fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.with_context(unreadable)?;
        paths.sort();
        for path in
            paths.iter().filter(|path| !is_hidden(&path.file_name().unwrap_or_default().to_string_lossy()))
        {
            if path.is_dir() {
                self.walk(path, argument, visited)?;
            } else if path.is_file() {
                self.look_into(path, argument)?;
            } else {
                self.warnings.pass_over(format!("{} is not a file", path.display()));
            }
        }
        Ok(())
    }

    fn look_into(&mut self, path: &Path, argument: usize) -> Result<()> {
        let name = path.display().to_string();
        let is_named = FileFilter::Games.is_in_name(&name);
        match files::read_head(path, HEAD_BYTES) {
            Ok(head)
                if is_named
                    || head.starts_with(store::MAGIC)
                    || FileFilter::Games.is_in_head(&name, &head) =>
            {
                self.files.push(Input::file(path, argument)?);
            }
            Ok(head) => {
                let warning = sniff::packing(&name, &head).or_else(|| sniff::unread_database(&name, &head));
                warning.into_iter().for_each(|text| self.warnings.pass_over(text));
            }
            Err(error) if is_named => return Err(error),
            Err(error) => self.warnings.pass_over(format!("{error:#}")),
        }
        Ok(())
    }
}
