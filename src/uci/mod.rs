//! The UCI engine.
//!
//! This thread reads the host's lines, and acts itself only on those that cannot wait for a search
//! to end. All others go in order to a [`Session`] on a second thread.

mod bench;
mod go;
mod output;
mod position;
mod session;
mod settings;

use std::io::BufRead;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};

use crate::search::{Signals, searching_thread};
use go::Go;
use output::say;
use session::{Command, Session};

const USAGE: &str = "\
Tercet's chess engine. Without arguments it speaks UCI on standard input and output.

Usage: tercet-uci [bench [DEPTH] | --version | --help]";

pub(crate) fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let line = arguments.join(" ");
    let result = match first_word(&line) {
        ("", _) => serve(),
        ("bench", depth) => Session::default().bench(depth),
        ("--version" | "-V", "") => {
            return say_and_succeed(concat!("tercet-uci ", env!("CARGO_PKG_VERSION")));
        }
        ("--help" | "-h", "") => return say_and_succeed(USAGE),
        _ => Err(anyhow::anyhow!("unexpected arguments `{line}`\n\n{USAGE}")),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn say_and_succeed(text: &str) -> ExitCode {
    say(text);
    ExitCode::SUCCESS
}

/// A line's first word, and the rest.
fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

fn serve() -> anyhow::Result<()> {
    let (queue, commands) = mpsc::channel();
    let session = searching_thread().spawn(|| {
        let mut session = Session::default();
        commands.into_iter().for_each(|command| session.obey(command));
    })?;
    let mut reader = Reader { queue, searches: Vec::new() };
    for line in std::io::stdin().lock().split(b'\n').map_while(Result::ok) {
        if !reader.take(&String::from_utf8_lossy(&line)) {
            break;
        }
    }
    reader.close();
    session.join().map_err(|_| anyhow::anyhow!("the search thread failed"))
}

/// A `go` that may not have been answered yet.
struct Pending {
    /// The session drops its reference just before it answers.
    signals: Weak<Signals>,
    ends_unasked: bool,
}

struct Reader {
    queue: Sender<Command>,
    searches: Vec<Pending>,
}

impl Reader {
    /// Handles one line, and returns whether to read on.
    fn take(&mut self, line: &str) -> bool {
        self.searches.retain(|search| search.signals.strong_count() > 0);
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
                say("readyok");
                return true;
            }
            ("go", words) => {
                let go = Go::parse(words);
                let signals = Arc::new(Signals { ponder: go.ponder.into(), ..Signals::default() });
                self.searches
                    .push(Pending { signals: Arc::downgrade(&signals), ends_unasked: go.ends_unasked() });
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
            !search.ends_unasked
                || search.signals.upgrade().is_some_and(|signals| signals.ponder.load(Relaxed))
        });
        self.signals().for_each(|signals| signals.stop.store(true, Relaxed));
    }
}
