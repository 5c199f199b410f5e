//! An outside UCI engine.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use shakmaty::{CastlingMode, Position};

use super::answer::{Forfeit, ForfeitReason, SearchResult};
use super::command;
use super::files::NamedFile;
use super::limit::{Deadline, MoveLimits, Stopwatch};
use super::process::{Cancel, Process, ReceiveError};
use super::protocol::{self, DeclaredOption};
use super::spec::did_you_mean;
use crate::chess::{Game, is_chess960};

/// How long an outside engine may take where no clock limits it, if the user has said.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Timeout(pub(crate) Option<Duration>);

impl Timeout {
    pub(super) fn for_ready(self) -> Duration {
        self.0.unwrap_or(Duration::from_secs(20))
    }

    pub(super) fn for_move(self) -> Duration {
        self.0.unwrap_or(Duration::from_secs(60))
    }
}

/// Set wherever an engine has them and the user says nothing, so that matches are fair by default.
const DEFAULT_OPTIONS: [(&str, &str); 2] = [("Threads", "1"), ("OwnBook", "false")];
const LIMIT_STRENGTH: &str = "UCI_LimitStrength";
const CHESS960: &str = "UCI_Chess960";
/// How long an engine gets to answer `stop`.
const STOP_GRACE: Duration = Duration::from_secs(1);

/// How to start an engine that has been seen to work.
#[derive(Clone)]
pub(super) struct Launcher {
    words: Vec<String>,
    setup: Vec<String>,
    timeout: Timeout,
    /// What the engine calls itself.
    pub(super) name: String,
    pub(super) threads: usize,
    /// The options that the given ones called for.
    pub(super) implied_keys: String,
    /// What its arguments and options tell it to read, such as a net.
    pub(super) files: Vec<NamedFile>,
    /// How it writes castling once it is set up, if it knows Chess960.
    castling: Option<CastlingMode>,
}

impl Launcher {
    /// Starts the engine once, to learn its name and to check the `options` against its own.
    pub(super) fn probe(
        command: &str,
        options: &[(String, String)],
        timeout: Timeout,
        cancel: Cancel,
    ) -> Result<Self> {
        let words = command::resolve(command)?;
        let name = command.into();
        let files = argument_files(&words);
        let mut launcher = Self {
            name,
            words,
            setup: Vec::new(),
            timeout,
            threads: 1,
            implied_keys: String::new(),
            files,
            castling: None,
        };
        let (mut engine, reply) = launcher.handshake(cancel)?;
        if let Some(name) = reply.iter().find_map(|line| line.strip_prefix("id name ")) {
            launcher.name = format!("{:.80}", name.trim());
        }
        let declared: Vec<_> = reply.iter().filter_map(|line| DeclaredOption::parse(line)).collect();
        let find = |name: &str| declared.iter().find(|option| option.name.eq_ignore_ascii_case(name));
        let given = |name: &str| options.iter().find(|(given, _)| given.eq_ignore_ascii_case(name));
        for (name, value) in DEFAULT_OPTIONS {
            let differs = find(name).filter(|option| option.default.as_deref() != Some(value));
            if given(name).is_none() {
                launcher.setup.extend(differs.and_then(|option| option.command(value).ok()));
            }
        }
        // An engine passes over `UCI_Elo` unless this is on.
        if let Some(option) = find(LIMIT_STRENGTH).filter(|_| given("UCI_Elo").is_some()) {
            match given(LIMIT_STRENGTH) {
                Some((_, value)) => {
                    ensure!(
                        !value.eq_ignore_ascii_case("false"),
                        "UCI_Elo does nothing with {LIMIT_STRENGTH}=false"
                    )
                }
                None => {
                    launcher.setup.push(option.command("true")?);
                    launcher.implied_keys = format!(",option.{LIMIT_STRENGTH}=true");
                }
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
        for option in &declared {
            let value = given(&option.name).map(|(_, value)| value).or(option.default.as_ref());
            let value = value.map_or("", String::as_str);
            if option.name.eq_ignore_ascii_case(CHESS960) {
                launcher.castling = Some(CastlingMode::from_chess960(value.eq_ignore_ascii_case("true")));
            } else if option.is_text() {
                launcher.files.extend(NamedFile::find(&option.name, value, launcher.program()));
            }
        }
        launcher.set_up(&mut engine, cancel)?;
        launcher.files.retain(|file| !file.has_changed());
        Ok(launcher)
    }

    pub(super) fn ensure_chess960(&self) -> Result<()> {
        ensure!(self.castling.is_some(), "{} cannot play Chess960: it has no option {CHESS960}", self.name);
        Ok(())
    }

    /// The program's file, if it was found.
    pub(super) fn program(&self) -> &Path {
        Path::new(&self.words[0])
    }

    pub(super) fn start(&self, cancel: Cancel) -> Result<UciEngine> {
        let (mut engine, _) = self.handshake(cancel)?;
        self.set_up(&mut engine, cancel)?;
        Ok(engine)
    }

    fn handshake(&self, cancel: Cancel) -> Result<(UciEngine, Vec<String>)> {
        let process = Process::spawn(&self.words).with_context(|| format!("cannot run {}", self.words[0]))?;
        let castling = self.castling.unwrap_or(CastlingMode::Standard);
        let mut engine = UciEngine { process, timeout: self.timeout, usual_castling: castling, castling };
        let reply = engine.ask("uci", "uciok", cancel)?;
        Ok((engine, reply))
    }

    fn set_up(&self, engine: &mut UciEngine, cancel: Cancel) -> Result<()> {
        self.setup.iter().for_each(|command| engine.process.send(command));
        engine.ask("isready", "readyok", cancel).map(drop)
    }
}

/// The files among a command's arguments, as `net.bin` or `--weights=net.bin`.
fn argument_files(words: &[String]) -> Vec<NamedFile> {
    let named = |two: &[String]| {
        let is_flag = |word: &str| word.starts_with('-');
        let (flag, value) = match two[1].split_once('=') {
            Some((flag, value)) if is_flag(flag) => (flag, value),
            _ => (if is_flag(&two[0]) { &*two[0] } else { "" }, &*two[1]),
        };
        NamedFile::find(flag, value, Path::new(&words[0]))
    };
    words.windows(2).filter_map(named).collect()
}

/// A running engine. After any failure its state is unknown, and it must be dropped.
pub(super) struct UciEngine {
    process: Process,
    timeout: Timeout,
    /// How it writes castling in standard chess, and how it does now.
    usual_castling: CastlingMode,
    castling: CastlingMode,
}

impl UciEngine {
    pub(super) fn new_game(&mut self, cancel: Cancel) -> Result<()> {
        self.process.send("ucinewgame");
        self.ask("isready", "readyok", cancel).map(drop)
    }

    pub(super) fn think(
        &mut self,
        game: &Game,
        limits: &MoveLimits,
        stop: Cancel,
        report: &mut dyn FnMut(&SearchResult),
    ) -> Result<SearchResult> {
        let position = game.position();
        let castling = if is_chess960(&game.start) { CastlingMode::Chess960 } else { self.usual_castling };
        if std::mem::replace(&mut self.castling, castling) != castling {
            self.process.send(&format!("setoption name {CHESS960} value {}", castling.is_chess960()));
        }
        self.process.send(&protocol::position(game, castling));
        // Clears whatever the last search left unread, before the clock starts.
        self.ask("isready", "readyok", stop)?;
        self.process.send(&protocol::go(limits, position.turn()));
        let stopwatch = Stopwatch::start();
        let timeout = limits.allowed.unwrap_or(self.timeout.for_move());
        let mut deadline = stopwatch.at(timeout);
        let mut cancel = stop;
        let mut result = SearchResult::default();
        loop {
            let line = match self.process.receive(deadline, cancel) {
                Ok(line) => line,
                Err(ReceiveError::Cancelled) => {
                    self.process.send("stop");
                    (deadline, cancel) = (Deadline::after(STOP_GRACE), &|| false);
                    continue;
                }
                Err(ReceiveError::TimedOut) if limits.allowed.is_some() => {
                    let detail = format!("no move within {} ms", timeout.as_millis());
                    return Err(Forfeit { reason: ForfeitReason::Time, detail }.into());
                }
                Err(error) => return Err(self.failure(error, "bestmove", timeout).into()),
            };
            result.time = stopwatch.elapsed();
            let mut words = line.split_whitespace();
            if words.next() == Some("bestmove") {
                let text = words.next().unwrap_or_default();
                let illegal =
                    || Forfeit { reason: ForfeitReason::IllegalMove, detail: format!("bestmove {text:.20}") };
                let best = protocol::read_move(&position, text).ok_or_else(illegal)?;
                if result.pv.first() != Some(&best) {
                    result.pv = vec![best];
                }
                return Ok(result);
            }
            if protocol::read_info(&line, &position, &mut result) {
                report(&result);
            }
            let is_far_past = |most: u64| result.nodes > 10 * most + 500_000;
            ensure!(
                !limits.limit.nodes.is_some_and(is_far_past),
                "it ignores `go nodes`: give it a depth or a time"
            );
        }
    }

    /// Sends `question`, and returns the `id` and `option` lines that come before `answer`.
    fn ask(&mut self, question: &str, answer: &str, cancel: Cancel) -> Result<Vec<String>> {
        const MAX_LINES: usize = 2000;
        self.process.send(question);
        let timeout = self.timeout.for_ready();
        let deadline = Deadline::after(timeout);
        let mut lines = Vec::new();
        loop {
            let line =
                self.process.receive(deadline, cancel).map_err(|why| self.failure(why, answer, timeout))?;
            match line.split_whitespace().next() {
                Some(word) if word == answer => return Ok(lines),
                Some("id" | "option") if lines.len() < MAX_LINES => lines.push(line),
                _ => {}
            }
        }
    }

    fn failure(&mut self, error: ReceiveError, awaited: &str, timeout: Duration) -> Forfeit {
        let (reason, detail) = match error {
            ReceiveError::Ended => {
                (ForfeitReason::Crash, format!("ended before `{awaited}`, {}", self.process.exit_message()))
            }
            ReceiveError::TimedOut => {
                (ForfeitReason::Hang, format!("no `{awaited}` within the --timeout of {timeout:?}"))
            }
            ReceiveError::Cancelled => (ForfeitReason::Hang, format!("stopped before `{awaited}`")),
        };
        Forfeit { reason, detail }
    }
}

impl Drop for UciEngine {
    fn drop(&mut self) {
        self.process.send("stop\nquit");
    }
}
