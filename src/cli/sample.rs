//! `tercet sample`.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use shakmaty::{Chess, File, Position, Rank, Square};

use super::output::player_files;
use super::train::ConfigFlags;
use super::{Output, flags, progress};
use crate::api::{Config, Games, Sampler};
use crate::data;
use crate::lab::measure;
use crate::lab::player;
use crate::support::destination::{Destination, Format};
use crate::train::sample::Example;
use crate::train::sample::export::{NpzWriter, Row};

const TRIPLETS: Format = Format { extensions: &["csv", "npz"], is_resumable: false };

/// With --json they are all held in memory, at under a kilobyte each.
const MOST_SAMPLES: u64 = 2_000_000;
const COLUMN: usize = 26;

#[derive(clap::Args)]
#[command(mut_args(|arg| {
    let is_for_training = ["steps", "seconds", "lr"].contains(&arg.get_id().as_str());
    if is_for_training { arg.hide(true).value_parser(|_: &str| Err::<f64, _>("it only applies to training")) } else { arg }
}))]
pub(super) struct Args {
    #[command(flatten)]
    keys: ConfigFlags,
    /// How many triplets [default: 3, or 10,000 with -o]
    #[arg(short = 'n', long, value_name = "N", value_parser = |text: &str| player::parse_up_to(text, MOST_SAMPLES))]
    count: Option<u64>,
    /// Give this net's values too; `material` and `heuristic` will do as well
    #[arg(long, value_name = "NET")]
    net: Option<String>,
    /// Write a .csv of positions, or NumPy's .npz of the net's inputs; - prints the CSV
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    overwrite: bool,
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    let monitor = progress::monitor();
    let (path, overrides) = args.keys.read("sample")?;
    let config = Config::load_with(path, &overrides)?;
    config.ensure_triplets()?;
    let games = data::files_in(&config.loaded.config.data.games)?;
    let inputs = [config.loaded.files.clone(), games, player_files(&args.net)].concat();
    let out = args
        .out
        .as_ref()
        .map(|out| output.destination(out, TRIPLETS, args.overwrite, &inputs))
        .transpose()?;
    let extension = out.as_ref().map(Destination::extension).unwrap_or_default();
    ensure!(
        out.as_ref().and_then(Destination::file).is_none() || TRIPLETS.extensions.contains(&&*extension),
        "-o takes a file that ends in .csv or .npz"
    );
    ensure!(extension != "npz" || args.net.is_none(), "a .npz holds no values, so --net would do nothing");
    let net = args.net.as_deref().map(|text| measure::static_evaluator(&flags::spec(text)?.load()?));
    let mut evaluator = net.transpose()?;

    let games = Games::of_config(&config, &monitor)?;
    let count = args.count.unwrap_or(if args.out.is_some() { 10_000 } else { 3 }) as usize;
    let pending = out.as_ref().map(Destination::create).transpose()?;
    let (mut npz, mut csv) = match out.as_ref().zip(pending.as_ref()) {
        Some((out, _)) if extension == "npz" => {
            (Some(NpzWriter::new(&config.loaded.config.model, &out.scratch())?), None)
        }
        other => (None, other.map(|(_, pending)| csv::Writer::from_writer(pending.file()))),
    };
    let unwritable = || out.as_ref().map(Destination::cannot_write).unwrap_or_default();
    let mut found = 0;
    let mut rows = Vec::new();
    let mut shown = String::new();
    let sampler = Sampler::new(&config, &games)?;
    for triplet in sampler.triplets(count) {
        let example = triplet?.0;
        let row = Row::new(&example, evaluator.as_mut());
        npz.iter_mut().try_for_each(|npz| npz.push(&example)).with_context(unwritable)?;
        csv.iter_mut().try_for_each(|csv| csv.serialize(&row)).map_err(io_error).with_context(unwritable)?;
        found += 1;
        if output.json {
            rows.push(row);
        } else if out.is_none() {
            shown += &describe(&example, &row);
        }
    }
    if found < count {
        monitor.note(&format!("warning: the games give only {found} triplets"));
    }
    csv.map_or(Ok(()), |mut csv| csv.flush()).with_context(unwritable)?;
    if let Some(pending) = pending {
        npz.map_or(Ok(()), |npz| npz.finish(pending.file())).with_context(unwritable)?;
        pending.finish()?;
    }
    let result = Sampled { samples: rows, file: args.out };
    output.print(&result, || out.map_or(shown, |out| format!("Wrote {found} triplets to {out}")))
}

#[derive(Serialize)]
struct Sampled {
    samples: Vec<Row>,
    file: Option<PathBuf>,
}

/// The crate's own error hides its cause, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    if let csv::ErrorKind::Io(cause) = error.kind() { cause.kind().into() } else { error.into() }
}

fn describe(Example { positions, leaves, .. }: &Example, row: &Row) -> String {
    let (mover, opponent) = positions[0].turn().fold_wb(("White", "Black"), ("Black", "White"));
    let result = match row.outcome {
        Some(1.0) => format!("{opponent} went on to win"),
        Some(0.0) => format!("{mover} went on to win"),
        Some(_) => "the game was drawn".into(),
        None => "the game has no result".into(),
    };
    let mut lines =
        vec![row.p.clone(), format!("{mover} played {}, and {result}.", row.played), String::new()];
    lines.push(beside(["p".into(), format!("q: after {}", row.played), format!("r: after {}", row.other)]));
    lines.extend(boards(positions.each_ref().map(Some)));
    let differs = |index: usize| leaves[index].as_ref() != Some(&positions[index]);
    if (0..3).any(differs) {
        let title = |index: usize| match leaves[index] {
            None => "its captures end in mate",
            Some(_) if differs(index) => "its quiet leaf",
            Some(_) => "(already quiet)",
        };
        lines.extend([String::new(), beside([0, 1, 2].map(|index| title(index).into()))]);
        lines.extend(boards([0, 1, 2].map(|index| leaves[index].as_ref().filter(|_| differs(index)))));
    }
    if row.q_value.is_some() {
        let values = [("p", row.p_value, mover), ("q", row.q_value, opponent), ("r", row.r_value, opponent)];
        let shown = |(name, value, side): (_, Option<i32>, _)| {
            value.map_or(String::new(), |value| {
                format!("f({name}) = {:+.2} for {side}", f64::from(value) / 100.0)
            })
        };
        lines.extend([String::new(), beside(values.map(shown))]);
    }
    lines.extend(row.score.map(|score| format!("q's score is {score} centipawns for White.")));
    lines.join("\n") + "\n\n"
}

fn beside(cells: [String; 3]) -> String {
    cells.map(|cell| format!("{cell:COLUMN$}")).concat().trim_end().into()
}

/// White plays up the page, in capitals.
fn boards(positions: [Option<&Chess>; 3]) -> impl Iterator<Item = String> {
    Rank::ALL.into_iter().rev().map(move |rank| {
        let row = |position: &Chess| {
            let letter = |file| {
                position.board().piece_at(Square::from_coords(file, rank)).map_or('.', |piece| piece.char())
            };
            File::ALL.map(|file| format!("{} ", letter(file))).concat()
        };
        beside(positions.map(|position| position.map(row).unwrap_or_default()))
    })
}
