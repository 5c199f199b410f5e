//! What to tune: OpenBench's SPSA input, a line for each option.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::engine::search::parameters;
use crate::support::files;

const FILE_LIMIT: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tunable {
    pub(crate) name: String,
    pub(crate) is_whole: bool,
    pub(crate) start: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
    /// The last step either way, and the last learning rate: OpenBench's C and R.
    pub(crate) step: f64,
    pub(crate) rate: f64,
}

/// As a line of the input.
impl fmt::Display for Tunable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, is_whole, start, least, most, step, rate } = self;
        let kind = if *is_whole { "int" } else { "float" };
        write!(f, "{name}, {kind}, {start}, {least}, {most}, {step}, {rate}")
    }
}

/// The parameters of this program's own search.
pub(crate) fn built_in() -> Result<Vec<Tunable>> {
    ensure!(
        !parameters().is_empty(),
        "this build has no parameters to tune. Use the one that `make tune` builds, or give \
         --parameters FILE and a `uci:` player"
    );
    parameters().iter().map(|parameter| parse(&parameter.to_string())).collect()
}

pub(crate) fn read(path: &Path) -> Result<Vec<Tunable>> {
    let (text, mut all) = (files::read_text(path, FILE_LIMIT)?, Vec::<Tunable>::new());
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let place = || format!("{}, line {number}", path.display());
        let tunable = parse(line).with_context(place)?;
        ensure!(
            all.iter().all(|other| other.name != tunable.name),
            "{}: `{}` comes twice",
            place(),
            tunable.name
        );
        all.push(tunable);
    }
    ensure!(!all.is_empty(), "{} names no parameter", path.display());
    Ok(all)
}

fn parse(line: &str) -> Result<Tunable> {
    let [name, kind @ ("int" | "float"), start, least, most, step, rate] =
        line.split(',').map(str::trim).collect::<Vec<_>>()[..]
    else {
        bail!("write NAME, int or float, VALUE, MINIMUM, MAXIMUM, C, R");
    };
    let [start, least, most, step, rate] = [start, least, most, step, rate].map(|text| {
        text.parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .with_context(|| format!("`{text}` is not a number"))
    });
    let (start, least, most, step, rate) = (start?, least?, most?, step?, rate?);
    ensure!(!name.is_empty() && !name.contains('='), "`{name}` is no option's name");
    ensure!((least..=most).contains(&start), "{start} is not from {least} to {most}");
    ensure!(step > 0.0 && rate > 0.0, "C and R must be above 0");
    Ok(Tunable { name: name.into(), is_whole: kind == "int", start, least, most, step, rate })
}
