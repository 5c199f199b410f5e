//! One self-contained HTML page about one or more runs.

mod chart;
mod elo;
mod head_to_head;
mod headline;
mod learned;
mod positions;
mod run;
mod strength;
mod sweep_place;
mod terms;
mod training;

use std::path::Path;

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;

use crate::experiment::page::{self, DOWNLOADS, SPRITE, THEME};
use crate::support::destination::Destination;
use crate::support::files;
use crate::train::run_folder::RunFolder;
use run::ShownRun;

pub(crate) use learned::piece_values;

/// Writes the page about `runs` to `out`. The page of one unfinished run reloads itself.
pub(crate) fn write(runs: &[RunFolder], out: &Path) -> Result<()> {
    Destination::unchecked(out).write(render(runs, out)?.as_bytes())
}

/// Whether the file is a page about several runs.
pub(crate) fn is_overlay(path: &Path) -> bool {
    let is_titled =
        |head: Vec<u8>| String::from_utf8_lossy(&head).contains(" runs compared · Tercet</title>");
    path.is_file() && files::read_head(path, 1024).is_ok_and(is_titled)
}

/// The page's links hold if it is written to `out`.
pub(crate) fn render(folders: &[RunFolder], out: &Path) -> Result<String> {
    let paths: Vec<_> = folders.iter().map(RunFolder::path).collect();
    let named = folders.iter().zip(files::short_names(&paths)).enumerate();
    let runs = named
        .map(|(index, (folder, name))| ShownRun::read(folder, name, index))
        .collect::<Result<Vec<_>>>()?;
    let headlines = headline::figures(&runs, out);
    let mut words: Vec<_> = headlines.iter().flatten().map(|figure| figure.remark.clone()).collect();
    words.extend(runs.iter().flat_map(|run| &run.matchups).map(|matchup| matchup.terms.words()));

    let mut templates = page::templates()?;
    templates.add_template("headline.html", include_str!("page/headline.html"))?;
    templates.add_template("report.html", include_str!("page/report.html"))?;
    templates.add_template("strength.html", include_str!("page/strength.html"))?;
    templates.add_template("learned.html", include_str!("page/learned.html"))?;
    Ok(templates.get_template("report.html")?.render(context! {
        runs => Serde(&runs),
        headlines => Serde(&headlines),
        glossary => Serde(page::glossary(&words.join(" "))),
        training => Serde(training::panels(&runs)?),
        strength => Serde(strength::gather(&runs)?),
        style => [THEME, include_str!("page/report.css")].concat(),
        downloads => DOWNLOADS,
        sprite => SPRITE,
        version => env!("CARGO_PKG_VERSION"),
    })?)
}
