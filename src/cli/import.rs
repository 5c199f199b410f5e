//! `tercet import`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::value_parser;
use serde::Serialize;
use shakmaty::{Chess, Color};

use super::Output;
use crate::net::{Activation, Checkpoint, NnueFile, NnueFormat, NnueLayout, PIECE_INPUTS, Precision};
use crate::support::destination::Format;

const CHECKPOINT: Format = Format { extensions: &["safetensors"], is_resumable: false };

#[derive(clap::Args)]
pub(super) struct Args {
    /// The engine's net: 16-bit integers, with one hidden layer whose width the file's size gives
    #[arg(value_name = "NET")]
    input: PathBuf,
    /// The checkpoint to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
    /// The engine's SCALE: centipawns for an output of 1
    #[arg(long, value_name = "N", default_value_t = NnueFormat::default().scale)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    scale: u32,
    /// The integer that stands for 1 in the first layer
    #[arg(long, value_name = "N", default_value_t = NnueFormat::default().qa)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    qa: u16,
    /// The integer that stands for 1 in the output's weights
    #[arg(long, value_name = "N", default_value_t = NnueFormat::default().qb)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    qb: u16,
    /// screlu for squared clipped ReLU, or crelu for clipped ReLU
    #[arg(long, value_name = "NAME", default_value = "screlu", value_parser = parse_activation)]
    activation: Activation,
    /// Each side sees the board mirrored when its king is on files e-h
    #[arg(long)]
    mirror: bool,
    /// The bucket of a side's king on each square from a1, with commas between: 32 numbers with --mirror,
    /// and 64 without
    #[arg(long, value_name = "TABLE")]
    king_buckets: Option<String>,
    /// How many outputs there are, of which the number of pieces chooses one
    #[arg(long, value_name = "N", default_value_t = 1)]
    output_buckets: usize,
}

fn parse_activation(text: &str) -> Result<Activation> {
    match &*text.to_lowercase() {
        "screlu" => Ok(Activation::Screlu),
        "crelu" => Ok(Activation::Crelu),
        _ => bail!("expected screlu or crelu"),
    }
}

/// A table may be pasted from source code, with its brackets and line ends.
fn parse_table(text: &str) -> Result<Vec<u8>> {
    let words =
        text.split(|c: char| c.is_whitespace() || ",[]{}".contains(c)).filter(|word| !word.is_empty());
    words
        .map(|word| word.parse::<u8>().ok().with_context(|| format!("--king-buckets: `{word}` is no bucket")))
        .collect()
}

/// What the reader of an engine's file must know.
#[derive(Serialize)]
pub(super) struct Layout {
    hidden: usize,
    qa: u16,
    qb: u16,
    scale: u32,
    activation: Activation,
    mirror: bool,
    king_buckets: Vec<u8>,
    output_buckets: usize,
}

impl Layout {
    pub(super) fn of(NnueFile { shape, format, .. }: &NnueFile) -> Self {
        Self {
            hidden: shape.hidden[0],
            qa: format.qa,
            qb: format.qb,
            scale: format.scale,
            activation: shape.activation,
            mirror: shape.mirror,
            king_buckets: shape.king_buckets.clone(),
            output_buckets: shape.output_buckets,
        }
    }

    /// What `import` must be told of it. There is nothing to tell of the simple layout.
    pub(super) fn flags(&self) -> Vec<String> {
        let usual = NnueFormat::default();
        let table: Vec<String> = self.king_buckets.iter().map(u8::to_string).collect();
        let flags = [
            (self.scale != usual.scale, format!("--scale {}", self.scale)),
            (self.qa != usual.qa, format!("--qa {}", self.qa)),
            (self.qb != usual.qb, format!("--qb {}", self.qb)),
            (self.activation == Activation::Crelu, "--activation crelu".into()),
            (self.mirror, "--mirror".into()),
            (self.output_buckets > 1, format!("--output-buckets {}", self.output_buckets)),
            (!table.is_empty(), format!("--king-buckets {}", table.join(","))),
        ];
        flags.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, flag)| flag).collect()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { hidden, qa, qb, scale, output_buckets, .. } = self;
        write!(f, "({PIECE_INPUTS}")?;
        if let Some(highest) = self.king_buckets.iter().max() {
            write!(f, " x {}", highest + 1)?;
        }
        writeln!(f, " -> {hidden}) x 2 -> {output_buckets}")?;
        let squared = if self.activation == Activation::Screlu { "squared " } else { "" };
        let mirroring = if self.mirror { "mirroring" } else { "no mirroring" };
        writeln!(f, "It has {squared}clipped ReLU, and {mirroring}.")?;
        write!(f, "Its reader needs QA = {qa}, QB = {qb} and SCALE = {scale}.")
    }
}

pub(super) fn run(args: Args, mut output: Output) -> Result<()> {
    #[derive(Serialize)]
    struct Imported {
        #[serde(flatten)]
        layout: Layout,
        start: i32,
        queen: i32,
    }
    let out = output.destination(&args.out, CHECKPOINT, args.overwrite, std::slice::from_ref(&args.input))?;
    let layout = NnueLayout {
        activation: args.activation,
        mirror: args.mirror,
        king_buckets: parse_table(args.king_buckets.as_deref().unwrap_or_default())?,
        output_buckets: args.output_buckets,
        format: NnueFormat { qa: args.qa, qb: args.qb, scale: args.scale, padding: None },
    };
    let checkpoint = Checkpoint::import(&args.input, &layout)?;
    let net = checkpoint.export(None)?;
    let start = net.score(&Chess::default());
    let queen = net.queen_worth(&Chess::default(), Color::White)?;
    out.write(&checkpoint.encode(Precision::F32)?)?;
    output.print(&Imported { layout: Layout::of(&net), start, queen }, || {
        format!(
            "Wrote {out}: {}\n\
             It scores the start position {start} centipawns, and White's queen there {queen}.\n\
             If your engine's static evaluation differs, check the flags.",
            Layout::of(&net)
        )
    })
}
