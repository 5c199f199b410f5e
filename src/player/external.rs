//! An outside UCI engine.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use shakmaty::Position;

use super::Forfeit;
use super::Timeout;
use super::process::{Process, Silence};
use super::protocol::{self, Declared};
use super::spec::did_you_mean;
use super::thinker::{Thought, Turn};
use crate::arena::ending::Ending;
use crate::chess::Game;
use crate::interrupt;

/// Set wherever an engine has them and the user says nothing, so that matches are fair by default.
const FAIR_OPTIONS: [(&str, &str); 2] = [("Threads", "1"), ("OwnBook", "false")];
/// Debian's engines lie here, often outside `PATH`.
const GAMES_FOLDER: &str = "/usr/games";
/// How long an engine gets to answer `stop`.
const STOP_GRACE: Duration = Duration::from_secs(1);

/// How to start an engine that has been seen to work.
#[derive(Clone)]
pub(crate) struct Launcher {
    words: Vec<String>,
    setup: Vec<String>,
    timeout: Timeout,
    /// What the engine calls itself.
    pub(crate) name: String,
    pub(crate) threads: usize,
}

impl Launcher {
    /// Starts the engine once, to learn its name and to check the `options` against its own.
    pub(crate) fn probe(command: &str, options: &[(String, String)], timeout: Timeout) -> Result<Self> {
        let words = split(command)?;
        let mut launcher = Self { name: command.into(), words, setup: Vec::new(), timeout, threads: 1 };
        let cancel = &AtomicBool::new(false);
        let (mut engine, greeting) = launcher.greet(cancel)?;
        if let Some(name) = greeting.iter().find_map(|line| line.strip_prefix("id name ")) {
            launcher.name = format!("{:.80}", name.trim());
        }
        let declared: Vec<_> = greeting.iter().filter_map(|line| Declared::parse(line)).collect();
        let find = |name: &str| declared.iter().find(|option| option.name.eq_ignore_ascii_case(name));
        for (name, value) in FAIR_OPTIONS {
            let differs = find(name).filter(|option| option.default.as_deref() != Some(value));
            if !options.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)) {
                launcher.setup.extend(differs.and_then(|option| option.command(value).ok()));
            }
        }
        for (name, value) in options {
            let Some(option) = find(name) else {
                let names: Vec<_> = declared.iter().map(|option| option.name.as_str()).collect();
                let hint = did_you_mean(name, names.iter().copied());
                bail!("{} has no option `{name}`{hint} (its options: {})", launcher.name, names.join(", "));
            };
            launcher.setup.push(option.command(value)?);
            if ["threads", "number of threads"].contains(&name.to_lowercase().as_str()) {
                launcher.threads = value.parse().unwrap_or(1).max(1);
            }
        }
        launcher.set_up(&mut engine, cancel)?;
        Ok(launcher)
    }

    /// The program's file, if it was found.
    pub(crate) fn program(&self) -> &Path {
        Path::new(&self.words[0])
    }

    pub(crate) fn start(&self, cancel: &AtomicBool) -> Result<External> {
        let (mut engine, _) = self.greet(cancel)?;
        self.set_up(&mut engine, cancel)?;
        Ok(engine)
    }

    fn greet(&self, cancel: &AtomicBool) -> Result<(External, Vec<String>)> {
        let process = Process::spawn(&self.words).with_context(|| format!("cannot run {}", self.words[0]))?;
        let mut engine = External { process, timeout: self.timeout };
        let greeting = engine.ask("uci", "uciok", cancel)?;
        Ok((engine, greeting))
    }

    fn set_up(&self, engine: &mut External, cancel: &AtomicBool) -> Result<()> {
        self.setup.iter().for_each(|command| engine.process.send(command));
        engine.ask("isready", "readyok", cancel).map(drop)
    }
}

/// A command's words. A file's path needs no quotes, whatever it holds.
fn split(command: &str) -> Result<Vec<String>> {
    let is_path = Path::new(command).is_file();
    let words = if is_path { Some(vec![command.into()]) } else { shlex::split(command) };
    let mut words = words.context("the command has a quote that is not closed")?;
    ensure!(!words.is_empty(), "the command is missing after `uci:`");
    if !words[0].contains(std::path::is_separator) {
        match locate(&words[0]) {
            Some(path) => words[0] = path.to_string_lossy().into(),
            None => ensure!(
                !Path::new(&words[0]).is_file(),
                "{0} is not on PATH; for the file here write ./{0}",
                words[0]
            ),
        }
    }
    Ok(words)
}

/// Looks for a program on `PATH`, beside this one (where `tercet-uci` is), and among the games.
fn locate(name: &str) -> Option<PathBuf> {
    let on_path = env::var_os("PATH").unwrap_or_default();
    let beside = env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let folders = env::split_paths(&on_path).chain(beside).chain([GAMES_FOLDER.into()]);
    folders.map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// A running engine. After any failure its state is unknown, and it must be dropped.
pub(crate) struct External {
    process: Process,
    timeout: Timeout,
}

impl External {
    pub(crate) fn new_game(&mut self, cancel: &AtomicBool) -> Result<()> {
        self.process.send("ucinewgame");
        self.ask("isready", "readyok", cancel).map(drop)
    }

    pub(crate) fn think(
        &mut self,
        game: &Game,
        turn: &Turn,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Thought),
    ) -> Result<Thought> {
        let position = game.position();
        self.process.send(&protocol::position(game));
        // Clears whatever the last search left unread, before the clock starts.
        self.ask("isready", "readyok", stop)?;
        self.process.send(&protocol::go(turn, position.turn()));
        let started = Instant::now();
        let patience = turn.allowed.unwrap_or(self.timeout.to_move());
        let (mut deadline, mut cancel, never) = (started + patience, stop, AtomicBool::new(false));
        let mut thought = Thought::default();
        loop {
            let line = match self.process.receive(deadline, cancel) {
                Ok(line) => line,
                Err(Silence::Cancelled) if !interrupt::requested() => {
                    self.process.send("stop");
                    (deadline, cancel) = (Instant::now() + STOP_GRACE, &never);
                    continue;
                }
                Err(Silence::TimedOut) if turn.allowed.is_some() => {
                    let detail = format!("no move within {} ms", patience.as_millis());
                    return Err(Forfeit { ending: Ending::Time, detail }.into());
                }
                Err(silence) => return Err(self.failure(silence, "bestmove", patience).into()),
            };
            thought.time = started.elapsed();
            let mut words = line.split_whitespace();
            if words.next() == Some("bestmove") {
                let text = words.next().unwrap_or_default();
                let illegal =
                    || Forfeit { ending: Ending::IllegalMove, detail: format!("bestmove {text:.20}") };
                let best = protocol::read_move(&position, text).ok_or_else(illegal)?;
                if thought.pv.first() != Some(&best) {
                    thought.pv = vec![best];
                }
                return Ok(thought);
            }
            if protocol::read_info(&line, &position, &mut thought) {
                report(&thought);
            }
            let is_far_past = |most: u64| thought.nodes > 10 * most + 500_000;
            ensure!(
                !turn.limit.nodes.is_some_and(is_far_past),
                "it ignores `go nodes`: give it a depth or a time"
            );
        }
    }

    /// Sends `question`, and returns the `id` and `option` lines that come before `answer`.
    fn ask(&mut self, question: &str, answer: &str, cancel: &AtomicBool) -> Result<Vec<String>> {
        const MOST_LINES: usize = 2000;
        self.process.send(question);
        let patience = self.timeout.to_get_ready();
        let (deadline, mut lines) = (Instant::now() + patience, Vec::new());
        loop {
            let line =
                self.process.receive(deadline, cancel).map_err(|why| self.failure(why, answer, patience))?;
            match line.split_whitespace().next() {
                Some(word) if word == answer => return Ok(lines),
                Some("id" | "option") if lines.len() < MOST_LINES => lines.push(line),
                _ => {}
            }
        }
    }

    fn failure(&mut self, silence: Silence, awaited: &str, patience: Duration) -> Forfeit {
        let (ending, detail) = match silence {
            Silence::Ended => {
                (Ending::Crash, format!("ended before `{awaited}`, {}", self.process.post_mortem()))
            }
            Silence::TimedOut => {
                (Ending::Hang, format!("no `{awaited}` within the --timeout of {patience:?}"))
            }
            Silence::Cancelled => (Ending::Hang, format!("stopped before `{awaited}`")),
        };
        Forfeit { ending, detail }
    }
}

impl Drop for External {
    fn drop(&mut self) {
        self.process.send("stop\nquit");
    }
}
