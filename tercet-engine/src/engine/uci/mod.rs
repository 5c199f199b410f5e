//! The UCI engine.
//!
//! This thread reads the host's lines, and acts itself only on those that cannot wait for a search
//! to end. All others go in order to a `Session` on a second thread.

mod book;
mod openbench;
mod options;
mod output;
mod parse;
mod session;
mod wdl;

use std::ffi::OsString;
use std::io::{BufRead, Read, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};

use crate::engine::search::{Signals, search_thread};
use output::send;
use parse::{Go, first_word, from_command};
use session::{Command, Session};

const MAX_LINE_BYTES: u64 = 32 << 20;

const USAGE: &str = "\
Tercet's chess engine. Without arguments it speaks UCI.

Usage: tercet-uci [COMMAND | --version | --help]

  bench [DEPTH]                    a fixed search, with its nodes and speed
  genfens N seed S book FILE|None  random openings, for OpenBench
  spsa                             a tune build's parameters, for OpenBench";

/// Returns the exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let arguments: Vec<String> = arguments.iter().skip(1).map(|word| word.to_string_lossy().into()).collect();
    // OpenBench gives commands as arguments, and `quit` as the last.
    let line = arguments
        .strip_suffix(&["quit".into()])
        .filter(|rest| !rest.is_empty())
        .unwrap_or(&arguments)
        .join(" ");
    let result = match first_word(&line) {
        ("", _) => serve(),
        ("bench" | "genfens" | "spsa", _) => Session::default().run_command(&line),
        ("--version" | "-V", "") => {
            return print_and_succeed(concat!("tercet-uci ", env!("CARGO_PKG_VERSION")));
        }
        ("--help" | "-h", "") => return print_and_succeed(USAGE),
        _ => Err(anyhow::anyhow!("unexpected arguments `{line}`\n\n{USAGE}")),
    };
    result.map_or_else(
        |error| {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            1
        },
        |()| 0,
    )
}

fn print_and_succeed(text: &str) -> u8 {
    send(text);
    0
}

fn serve() -> anyhow::Result<()> {
    let (queue, commands) = mpsc::channel();
    let session = search_thread().spawn(|| {
        let mut session = Session::default();
        commands.into_iter().for_each(|command| session.execute(command));
    })?;
    let mut reader = Reader { queue, searches: Vec::new() };
    let mut input = std::io::stdin().lock();
    let mut line = Vec::new();
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        anyhow::ensure!(
            line.len() < MAX_LINE_BYTES as usize,
            "a line is over the limit of {} MB",
            MAX_LINE_BYTES >> 20
        );
        if !reader.take(&String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line))) {
            break;
        }
        line.clear();
    }
    reader.close();
    session.join().map_err(|_| anyhow::anyhow!("the search thread failed"))
}

/// A `go` that may not have been answered yet.
struct PendingSearch {
    /// The session drops its reference just before it answers.
    signals: Weak<Signals>,
    has_limit: bool,
}

struct Reader {
    queue: Sender<Command>,
    searches: Vec<PendingSearch>,
}

impl Reader {
    /// Handles one line, and returns whether to read on.
    fn take(&mut self, line: &str) -> bool {
        self.searches.retain(|search| search.signals.strong_count() > 0);
        let line = from_command(line);
        let command = match first_word(line) {
            ("", _) => return true,
            (word @ ("stop" | "quit"), _) => {
                self.signals().for_each(|signals| signals.stop.store(true, Relaxed));
                return word == "stop";
            }
            ("ponderhit", _) => {
                self.signals().for_each(|signals| signals.ponder.store(false, Relaxed));
                return true;
            }
            ("isready", _) if !self.searches.is_empty() => {
                send("readyok");
                return true;
            }
            ("go", words) => {
                let go = Go::parse(words);
                let signals = Arc::new(Signals { ponder: go.ponder.into(), ..Signals::default() });
                self.searches
                    .push(PendingSearch { signals: Arc::downgrade(&signals), has_limit: go.has_limit() });
                Command::Go(Box::new(go), signals)
            }
            _ => Command::Other(line.to_owned()),
        };
        self.queue.send(command).is_ok()
    }

    fn signals(&self) -> impl Iterator<Item = Arc<Signals>> {
        self.searches.iter().filter_map(|search| search.signals.upgrade())
    }

    /// The input has ended. Searches with limits finish, so that a script can be piped in.
    fn close(mut self) {
        self.searches.retain(|search| {
            !search.has_limit || search.signals.upgrade().is_some_and(|signals| signals.ponder.load(Relaxed))
        });
        self.signals().for_each(|signals| signals.stop.store(true, Relaxed));
    }
}

/// The parsing of a host's lines, up to where a search would start. It may not panic.
#[cfg(any(test, fuzzing))]
pub mod fuzz {
    use shakmaty::{CastlingMode, Chess};

    use super::options::UciOptions;
    use super::parse::{Go, first_word, from_command, parse_position};

    pub fn lines(bytes: &[u8]) {
        let mut options = UciOptions::default();
        let mut board = Chess::default();
        for line in String::from_utf8_lossy(bytes).lines() {
            match first_word(from_command(line)) {
                ("go", words) => drop(Go::parse(words).limits(&board)),
                // An option that names files would read them.
                ("setoption", text) if !text.contains(['/', '.']) => drop(options.set(text)),
                ("position", text) => {
                    for mode in [CastlingMode::Chess960, CastlingMode::Standard] {
                        board = parse_position(text, mode).map_or(board, |game| game.position());
                    }
                }
                _ => {}
            }
        }
    }
}
