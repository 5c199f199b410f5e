//! Commands for a host, such as Python, that keeps its own signals and takes results as values.
//!
//! They read the program's own flags, so a host has the same defaults, checks and messages.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, anyhow};
use clap::{Args, Command, FromArgMatches};

use super::train::ConfigFlags;
use super::{Output, flags, r#match, progress, train};
use crate::engine::eval::{AnyEvaluator, Callback};
use crate::experiment::run::Outcome;
use crate::lab::arena::{Host, Settings};
use crate::lab::measure::{self, MatchResult};
use crate::lab::player::Spec;
use crate::support::progress::Monitor;
use crate::train::config::{Document, Loaded};

/// Shows progress on standard error, and stops the work once `stop` is set.
pub(crate) fn monitor(stop: Arc<AtomicBool>) -> Monitor {
    progress::monitor_with(stop)
}

fn parse<T: Args + FromArgMatches>(arguments: Vec<OsString>) -> Result<T> {
    let command = T::augment_args(Command::new("tercet").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(arguments).and_then(|found| T::from_arg_matches(&found)).map_err(|error| {
        // The paragraphs after the first are advice for a shell.
        let text = error.to_string();
        anyhow!("{}", text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().trim_end())
    })
}

/// The config of `CONFIG [--games PATH] [--set KEY=VALUE] ...`.
pub(crate) fn config(arguments: Vec<OsString>) -> Result<Loaded> {
    let (path, overrides) = parse::<ConfigFlags>(arguments)?.read("sample")?;
    Loaded::new(&[Document::find(&path)?.into(), overrides])
}

/// What `tercet eval PLAYER --fen` asks.
pub(crate) fn evaluator(player: &str) -> Result<AnyEvaluator> {
    measure::static_evaluator(&flags::spec(player)?.load()?)
}

/// `tercet train`.
pub(crate) fn train(arguments: Vec<OsString>, monitor: &Monitor) -> Result<Outcome> {
    train::train(parse(arguments)?, || monitor.clone())
}

/// `tercet match`. A player that has a callback is written as its name and its keys.
pub(crate) fn play_match(
    arguments: Vec<OsString>,
    [first, second]: [Option<Callback>; 2],
    host: Host,
    monitor: &Monitor,
) -> Result<MatchResult> {
    let args: r#match::Args = parse(arguments)?;
    let has_callback = first.is_some() || second.is_some();
    let spec = |text: &str, callback| match callback {
        Some(callback) => Spec::callback(text, callback).with_context(|| format!("player `{text}`")),
        None => flags::spec(text),
    };
    let players = [spec(&args.a, first)?, spec(&args.b, second)?];
    let (length, settings) = r#match::conditions(args, &mut Output::new(true))?;
    // A host's function need not be safe for threads, and Python's would only wait for one another.
    let concurrency = settings.concurrency.or(has_callback.then_some(1));
    let settings = Settings { concurrency, rescue: false, host: Some(host), ..settings };
    r#match::play(&players, length, &settings, monitor)
}
