//! `tercet sweep`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::terminal::COLUMNS;
use super::train::{ConfigFlags, KeysAsFlags};
use super::{Output, progress};
use crate::api::{self, SweepOptions};
use crate::experiment::run::Existing;
use crate::experiment::sweep::{Difference, Ranking, SweepResult};
use crate::lab::player::{parse_count, parse_up_to};
use crate::support::humanize::grouped;

#[derive(clap::Args)]
#[command(after_help = "\
CONFIG may be a sweep file: a config with [vary], [variants.NAME] or [sweep].
For example:
  tercet sweep quick --vary 'objective.kappa=[0,0.2,10]' --seconds 30")]
pub(super) struct Args {
    /// A config key and a TOML array of the values to try
    #[arg(long, value_name = "KEY=[A,B]")]
    vary: Vec<String>,
    /// Nets for each setting, from `train.seed` up [default: 3]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    seeds: Option<u64>,
    #[command(flatten)]
    keys: ConfigFlags,
    /// Games that each net plays [default: 200]
    #[arg(long, value_name = "N", value_parser = |text: &str| parse_up_to(text, 1_000_000_000))]
    games_per_net: Option<u64>,
    /// Nodes a move [default: 1000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    nodes: Option<u64>,
    /// Milliseconds a move, which also charges a net for being slow
    #[arg(long, value_name = "MS", conflicts_with = "nodes", value_parser = |text: &str| parse_up_to(text, 3_600_000))]
    movetime: Option<u64>,
    /// A PLAYER to rate beside material and heuristic, such as an earlier net
    #[arg(long, value_name = "PLAYER")]
    opponent: Vec<String>,
    /// The sweep's folder [default: runs/, the config's name and -sweep]
    #[arg(short, long, value_name = "DIR", value_parser = super::output::folder())]
    out: Option<PathBuf>,
    /// Go on with the sweep in the folder, also with more values, seeds or games
    #[arg(long)]
    resume: bool,
    /// Replace the sweep in the folder
    #[arg(long, conflicts_with_all = ["resume", "shard"])]
    overwrite: bool,
    /// Train only part I of N of the runs; the last shard to finish ranks them
    #[arg(long, value_name = "I/N")]
    shard: Option<String>,
    /// Runs or games at a time [default: one a core]
    #[arg(long, value_name = "N", value_parser = |text: &str| parse_up_to(text, 1024))]
    concurrency: Option<u64>,
    #[command(flatten)]
    _others: KeysAsFlags,
}

pub(super) fn run(args: Args, output: Output) -> Result<()> {
    let (config, overrides) = args.keys.read("sweep")?;
    let options = SweepOptions {
        overrides,
        vary: args.vary,
        seeds: args.seeds,
        games_per_net: args.games_per_net,
        nodes: args.nodes,
        movetime: args.movetime.map(Duration::from_millis),
        opponents: args.opponent.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
        out: args.out,
        existing: Existing::from_flags(args.resume, args.overwrite),
        shard: args.shard,
        concurrency: args.concurrency,
    };
    let swept = api::sweep(config, &options, &progress::stoppable_monitor())?;
    output.print(&swept, || match &swept.0 {
        SweepResult::Ranked(ranking) => describe(ranking),
        SweepResult::Waiting { pending_runs: 0, .. } => "This shard is done, and another is playing the games.".into(),
        SweepResult::Waiting { pending_runs, .. } => {
            format!("This shard is done. Runs left to the others: {pending_runs}. The last to finish ranks them all.")
        }
    })
}

fn brief(samples: u64) -> String {
    match samples {
        ..1_000_000 => grouped(samples),
        _ => format!("{:.1}M", samples as f64 / 1e6),
    }
}

fn figure(elo: f64, error: f64, one_sided: bool) -> String {
    format!("{:>+5} +- {:<4}", elo.round() as i64, format!("{error:.0}{}", if one_sided { "*" } else { "" }))
}

fn difference(&Difference { elo, elo_error, one_sided, within_noise }: &Difference) -> String {
    format!("{}{}", figure(elo, elo_error, one_sided), if within_noise { "~" } else { " " })
}

fn describe(ranking: &Ranking) -> String {
    let settings = ranking.settings.iter().zip(1_u64..).map(|(setting, rank)| match setting.standing.elo {
        Some(_) => (rank.to_string(), brief(setting.samples), &setting.standing),
        None => (String::new(), String::new(), &setting.standing),
    });
    let opponents = ranking.opponents.iter().map(|standing| (String::new(), String::new(), standing));
    let mut rows: Vec<_> = settings.chain(opponents).collect();
    rows.sort_by(|a, b| b.2.elo.unwrap_or(f64::MIN).total_cmp(&a.2.elo.unwrap_or(f64::MIN)));
    let mut lines = vec![
        String::new(),
        format!("{:4}{:13} {:14} {:>7}  setting", "", "  Elo", " against best", "samples"),
    ];
    for (rank, samples, standing) in rows {
        let elo = standing
            .elo
            .zip(standing.elo_error)
            .map_or("  diverged".into(), |(elo, error)| figure(elo, error, standing.one_sided));
        let gap = standing.against_best.as_ref().map(difference).unwrap_or_default();
        let figures = format!("{rank:>3} {elo:13} {gap:14} {samples:>7}  ");
        let indent = " ".repeat(figures.len());
        let beside = textwrap::Options::new(COLUMNS).initial_indent(&figures).subsequent_indent(&indent);
        lines.push(textwrap::fill(
            &standing.name,
            beside.word_splitter(textwrap::WordSplitter::NoHyphenation),
        ));
    }
    for effects in ranking.effects.chunk_by(|a, b| a.key == b.key) {
        lines.push(format!("\n{}, against {}:", effects[0].key, effects[0].against));
        lines.extend(
            effects.iter().map(|effect| format!("   {} {}", difference(&effect.difference), effect.value)),
        );
    }
    lines.push("\n~ within the noise".into());
    if lines.iter().any(|line| line.contains('*')) {
        lines.push("* every game across this gap went one way, so it may be wider still".into());
    }
    lines.push(format!("0 is {}.", ranking.zero));
    lines.push("Errors are half a 95% interval, for the luck of training and of the games.".into());
    lines.push(match ranking.seed_spread {
        Some(spread) => format!("The seed alone moves a net by about {spread:.0} Elo."),
        None => "The sweep is too small to say closely how far the seed alone moves a net.".into(),
    });
    lines.push(format!("{} games were played at {}.", grouped(ranking.games), ranking.limit));
    lines.extend(ranking.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.push(format!("\nPage:  {}\nTable: {}", ranking.page.display(), ranking.csv.display()));
    lines.join("\n")
}
