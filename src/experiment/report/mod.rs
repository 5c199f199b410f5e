//! One self-contained HTML page about one or more runs.

mod chart;
mod head_to_head;
mod learned;
mod positions;
mod run;
mod strength;
mod training;

use std::path::Path;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};

use crate::experiment::page::{DOWNLOADS, SPRITE, THEME};
use crate::support::destination::Destination;
use crate::support::files;
use crate::support::humanize::grouped;
use crate::train::run_folder::RunFolder;
use run::ShownRun;

pub(crate) use learned::piece_values;

/// Writes the page about `runs` to `out`. The page of one unfinished run reloads itself.
pub(crate) fn write(runs: &[RunFolder], out: &Path) -> Result<()> {
    Destination::unchecked(out).write(render(runs)?.as_bytes())
}

/// Whether the file is a page about several runs.
pub(crate) fn is_overlay(path: &Path) -> bool {
    let is_titled =
        |head: Vec<u8>| String::from_utf8_lossy(&head).contains(" runs compared · Tercet</title>");
    path.is_file() && files::read_head(path, 1024).is_ok_and(is_titled)
}

pub(crate) fn render(folders: &[RunFolder]) -> Result<String> {
    let paths: Vec<_> = folders.iter().map(RunFolder::path).collect();
    let named = folders.iter().zip(files::short_names(&paths)).enumerate();
    let mut runs = named
        .map(|(index, (folder, name))| ShownRun::read(folder, name, index))
        .collect::<Result<Vec<_>>>()?;
    if runs.len() > 1 {
        run::align_headlines(&mut runs);
    }
    let mut templates = Environment::new();
    templates.add_filter("grouped", grouped);
    // Names that end in .html turn escaping on.
    templates.add_template("report.html", include_str!("page/report.html"))?;
    templates.add_template("strength.html", include_str!("page/strength.html"))?;
    templates.add_template("learned.html", include_str!("page/learned.html"))?;
    Ok(templates.get_template("report.html")?.render(context! {
        runs => Serde(&runs),
        training => Serde(training::panels(&runs)?),
        strength => Serde(strength::gather(&runs)?),
        style => [THEME, include_str!("page/report.css")].concat(),
        downloads => DOWNLOADS,
        sprite => SPRITE,
        version => env!("CARGO_PKG_VERSION"),
    })?)
}
