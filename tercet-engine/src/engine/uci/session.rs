//! The engine's state, and the commands that change it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use shakmaty::Position;

use super::openbench::{bench, genfens};
use super::options::UciOptions;
use super::output::{NO_MOVE, OutputFormat, info_string, send};
use super::parse::{Go, first_word, parse_position};
use crate::chess::Game;
use crate::engine::eval::Evaluator;
use crate::engine::search::{Engine, Info, Signals, parameters};

/// Pondering wins back time, so each move counts on this fraction of the clock as extra increment.
const PONDER_SHARE: u32 = 50;

/// Something that the host asked for.
pub(super) enum Command {
    Go(Box<Go>, Arc<Signals>),
    Other(String),
}

/// Everything that commands change.
pub(super) struct Session {
    options: UciOptions,
    /// Made when first needed, so that a run of options costs one table.
    engine: Option<Engine>,
    /// `None` after a bad `position`: a move for the one before it would be a wrong answer.
    game: Option<Game>,
    /// When the host was last answered. A `go` that was piped in before then has only waited.
    last_reply: Instant,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            options: UciOptions::default(),
            engine: None,
            game: Some(Game::default()),
            last_reply: Instant::now(),
        }
    }
}

impl Session {
    pub(super) fn execute(&mut self, command: Command) {
        match command {
            Command::Go(go, signals) => self.go(*go, signals),
            Command::Other(line) => self.run_command(&line).unwrap_or_else(report_error),
        }
    }

    pub(super) fn run_command(&mut self, line: &str) -> Result<()> {
        match first_word(line) {
            ("uci", _) => {
                send(concat!("id name Tercet ", env!("CARGO_PKG_VERSION")));
                send("id author the Tercet project");
                UciOptions::declare();
                send("uciok");
            }
            ("isready", _) => {
                // Loading happens now, off the clock.
                self.engine().map(drop).unwrap_or_else(report_error);
                self.last_reply = Instant::now();
                send("readyok");
            }
            ("setoption", text) => self.options.set(text)?,
            ("ucinewgame", _) => self.engine.iter_mut().for_each(|engine| engine.new_game(0)),
            ("position", text) => {
                self.game = None;
                self.game = Some(parse_position(text, self.options.castling()).context("position")?);
            }
            ("bench", depth) => {
                bench(self.engine()?, depth)?;
                self.last_reply = Instant::now();
            }
            ("genfens", text) => genfens(self.engine()?, text).context("genfens")?,
            ("eval", _) => {
                let position = self.game.as_ref().context("no valid position is set")?.position();
                let score = self.options.evaluator()?.static_value(&position).for_white(position.turn());
                info_string(format_args!("eval {} cp for White", score.0));
            }
            ("spsa", _) => {
                ensure!(
                    !parameters().is_empty(),
                    "this build has no parameters to tune: build it with `make tune`"
                );
                parameters().iter().for_each(send);
            }
            // There is nothing to debug or to register.
            ("debug" | "register", _) => {}
            (word, _) => bail!("unknown command `{word}`"),
        }
        Ok(())
    }

    fn engine(&mut self) -> Result<&mut Engine> {
        if std::mem::take(&mut self.options.changed) {
            self.engine = None;
        }
        let engine = self.engine.take().map_or_else(|| self.options.engine(), Ok)?;
        let engine = self.engine.insert(engine);
        engine.adjust(self.options.search.multi_pv, self.options.search.move_overhead);
        Ok(engine)
    }

    fn go(&mut self, mut go: Go, signals: Arc<Signals>) {
        let found = self.search(&mut go, &signals).map_err(report_error);
        // The protocol forbids an answer before the host asks for it, even with a mate in hand.
        while (go.infinite || signals.ponder.load(Relaxed)) && !signals.stop.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(signals);
        self.last_reply = Instant::now();
        let Ok((best, format)) = found else { return send(NO_MOVE) };
        if go.ponder {
            // Hosts discard what they hear before `ponderhit`.
            format.info(&best);
        }
        send(format.best_move(&best.pv));
    }

    fn search(&mut self, go: &mut Go, signals: &Signals) -> Result<(Info, OutputFormat)> {
        let game = self.game.clone().context("no search until a valid position is set")?;
        let mut limits = go.limits(&game.position());
        go.warnings.iter().for_each(info_string);
        if let Some(clock) = limits.clock.as_mut().filter(|_| self.options.ponder) {
            clock.increment += clock.remaining / PONDER_SHARE;
        }
        let format = OutputFormat {
            castling: self.options.castling(),
            wdl_root: self.options.show_wdl.then(|| game.position()),
        };
        let last_reply = self.last_reply;
        let engine = self.engine()?;
        // A clock runs while a net loads, but a `movetime` is for searching.
        limits.started =
            limits.started.filter(|_| limits.clock.is_some()).map(|received| received.max(last_reply));
        let best = engine.search(&game.start, &game.moves, &limits, signals, &mut |info| format.info(info));
        Ok((best, format))
    }
}

fn report_error(error: anyhow::Error) {
    info_string(format_args!("error: {error:#}"));
}
