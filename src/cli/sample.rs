//! `tercet sample`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use shakmaty::{Chess, File, Position, Rank, Square};

use super::train::ConfigFlags;
use super::{Output, flags, progress};
use crate::experiment::run;
use crate::lab::measure;
use crate::lab::player;
use crate::support::files;
use crate::train::config::{Document, Loaded};
use crate::train::sample::export::{self, Row};
use crate::train::sample::{Example, SampleKind};

/// They are all held in memory, at about two kilobytes each.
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
    /// Write a .csv of positions, or NumPy's .npz of the net's inputs
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let monitor = progress::monitor();
    let ending =
        args.out.as_ref().map(|out| out.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    match ending.as_deref() {
        None | Some("csv") => {}
        Some("npz") => ensure!(args.net.is_none(), "a .npz holds no values, so --net would do nothing"),
        Some(_) => bail!("-o takes a file that ends in .csv or .npz"),
    }
    let (path, overrides) = args.keys.read("sample")?;
    let config = Loaded::new(&[Document::find(&path)?.into(), overrides])?.config;
    ensure!(config.sampling().kind == SampleKind::Triplets, "{} does not train on triplets", path.display());
    let net = args.net.as_deref().map(|text| measure::static_evaluator(&flags::spec(text)?.load()?));
    let mut evaluator = net.transpose()?;

    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let games = run::open_games(&config, scratch.path(), &monitor)?;
    let count = args.count.unwrap_or(if args.out.is_some() { 10_000 } else { 3 }) as usize;
    let examples = run::sampler(&config, &games)?.examples(count)?;
    if examples.len() < count {
        monitor.note(&format!("warning: the games give only {} triplets", examples.len()));
    }
    let rows: Vec<_> = examples.iter().map(|example| Row::new(example, evaluator.as_mut())).collect();
    if let Some(out) = &args.out {
        let bytes = if ending.as_deref() == Some("npz") {
            export::npz(&examples, &config.model)?
        } else {
            export::csv(&rows)?
        };
        files::write_atomically(out, &bytes)?;
    }
    output.print(&json!({ "samples": rows, "file": args.out }), || match &args.out {
        Some(out) => format!("Wrote {} triplets to {}", rows.len(), out.display()),
        None => examples.iter().zip(&rows).map(|(example, row)| describe(example, row)).collect(),
    })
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
