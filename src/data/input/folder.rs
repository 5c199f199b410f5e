//! The files that a user's paths stand for.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::file::Input;
use super::sniff::{self, FileFilter, HEAD_BYTES, is_hidden};
use crate::data::filters::Filters;
use crate::data::store::{self, Store, UnfinishedStore};
use crate::data::summary::Warnings;
use crate::support::files;

const MOST_NAMES_SHOWN: usize = 5;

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
                let unknown = inputs.walk(path, argument, &mut HashSet::new())?;
                if inputs.files.len() == before {
                    inputs
                        .warnings
                        .pass_over(format!("the folder {} holds no PGN files or stores", path.display()));
                } else if !unknown.is_empty() {
                    inputs.warnings.pass_over(describe_unknown(path, &unknown));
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
            ensure!(
                !filters.pv,
                "{} is a store, which holds no comments, so --pv cannot be read from it. Give the PGN instead",
                path.display()
            );
            Store::open(path)
        };
        self.files.iter().filter_map(Input::store).map(open).collect()
    }

    /// Returns the files that are of no known kind.
    fn walk(
        &mut self,
        folder: &Path,
        argument: usize,
        visited: &mut HashSet<PathBuf>,
    ) -> Result<Vec<PathBuf>> {
        let unreadable = || format!("cannot read {}", folder.display());
        let mut unknown = Vec::new();
        // Links can lead in a circle.
        if !visited.insert(folder.canonicalize().with_context(unreadable)?) {
            return Ok(unknown);
        }
        let entries =
            fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.with_context(unreadable)?;
        paths.sort();
        for path in paths.into_iter().filter(|path| !is_hidden(&files::name_of(path))) {
            if path.is_dir() {
                unknown.extend(self.walk(&path, argument, visited)?);
            } else if !path.is_file() {
                self.warnings.pass_over(format!("{} is not a file", path.display()));
            } else if !self.look_into(&path, argument)? && !is_journal(&path) {
                unknown.push(path);
            }
        }
        Ok(unknown)
    }

    /// Takes the file or says why not, unless it is of no known kind. Returns whether it did either.
    fn look_into(&mut self, path: &Path, argument: usize) -> Result<bool> {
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
                let warning = UnfinishedStore::describe(&name, &head)
                    .or_else(|| sniff::packing(&name, &head))
                    .or_else(|| sniff::unread_database(&name, &head));
                let Some(warning) = warning else { return Ok(false) };
                self.warnings.pass_over(warning);
            }
            Err(error) if is_named => return Err(error),
            Err(error) => self.warnings.pass_over(format!("{error:#}")),
        }
        Ok(true)
    }
}

/// Self-play and labelling keep one beside each store that they make.
fn is_journal(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "journal")
}

/// One warning for all the files in and below `folder` that are of no known kind.
fn describe_unknown(folder: &Path, unknown: &[PathBuf]) -> String {
    let within = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let mut names = unknown.iter().take(MOST_NAMES_SHOWN).map(within).collect::<Vec<_>>().join(", ");
    if unknown.len() > MOST_NAMES_SHOWN {
        names += &format!(" and {} more", unknown.len() - MOST_NAMES_SHOWN);
    }
    format!("passed over in {}, as not games or labelled positions: {names}", folder.display())
}

/// The files that are read for these paths to games, with `-` for standard input.
pub(crate) fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    Ok(InputFiles::find(paths)?.files.into_iter().map(Input::into_path).collect())
}
