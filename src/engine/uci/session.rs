//! The engine's side of the conversation, a command at a time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use shakmaty::Position;

use super::go::Go;
use super::output::{NO_MOVE, Style, notice, say};
use super::settings::Setup;
use super::words::first_word;
use super::{bench, genfens, position};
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
    settings: Setup,
    /// Made when first needed, so that a run of options costs one table.
    engine: Option<Engine>,
    /// `None` after a bad `position`: a move for the one before it would be a wrong answer.
    game: Option<Game>,
    /// When the host was last answered. A `go` that was piped in before then has only waited.
    answered: Instant,
}

impl Default for Session {
    fn default() -> Self {
        Self {
            settings: Setup::default(),
            engine: None,
            game: Some(Game::default()),
            answered: Instant::now(),
        }
    }
}

impl Session {
    pub(super) fn obey(&mut self, command: Command) {
        match command {
            Command::Go(go, signals) => self.go(*go, signals),
            Command::Other(line) => self.other(&line).unwrap_or_else(complain),
        }
    }

    pub(super) fn other(&mut self, line: &str) -> Result<()> {
        match first_word(line) {
            ("uci", _) => {
                say(concat!("id name Tercet ", env!("CARGO_PKG_VERSION")));
                say("id author the Tercet project");
                Setup::declare();
                say("uciok");
            }
            ("isready", _) => {
                // Loading happens now, off the clock.
                self.engine().map(drop).unwrap_or_else(complain);
                self.answered = Instant::now();
                say("readyok");
            }
            ("setoption", text) => self.settings.set(text)?,
            ("ucinewgame", _) => self.engine.iter_mut().for_each(|engine| engine.new_game(0)),
            ("position", text) => {
                self.game = None;
                self.game = Some(position::parse(text, self.settings.castling()).context("position")?);
            }
            ("bench", depth) => {
                bench::run(self.engine()?, depth)?;
                self.answered = Instant::now();
            }
            ("genfens", text) => genfens::run(self.engine()?, text).context("genfens")?,
            ("eval", _) => {
                let position = self.game.as_ref().context("no valid position is set")?.position();
                let score = self.settings.evaluator()?.judge(&position).for_white(position.turn());
                notice(format_args!("eval {} cp for White", score.0));
            }
            ("spsa", _) => {
                ensure!(
                    !parameters().is_empty(),
                    "this build has no parameters to tune: build it with `make tune`"
                );
                parameters().iter().for_each(say);
            }
            // There is nothing to debug or to register.
            ("debug" | "register", _) => {}
            (word, _) => bail!("unknown command `{word}`"),
        }
        Ok(())
    }

    fn engine(&mut self) -> Result<&mut Engine> {
        if std::mem::take(&mut self.settings.changed) {
            self.engine = None;
        }
        let engine = self.engine.take().map_or_else(|| self.settings.engine(), Ok)?;
        let engine = self.engine.insert(engine);
        engine.adjust(self.settings.options.multi_pv, self.settings.options.move_overhead);
        Ok(engine)
    }

    fn go(&mut self, mut go: Go, signals: Arc<Signals>) {
        let found = self.search(&mut go, &signals).map_err(complain);
        // The protocol forbids an answer before the host asks for it, even with a mate in hand.
        while (go.infinite || signals.ponder.load(Relaxed)) && !signals.stop.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(signals);
        self.answered = Instant::now();
        let Ok((best, style)) = found else { return say(NO_MOVE) };
        if go.ponder {
            // Hosts discard what they hear before `ponderhit`.
            style.info(&best);
        }
        say(style.best_move(&best.pv));
    }

    fn search(&mut self, go: &mut Go, signals: &Signals) -> Result<(Info, Style)> {
        let game = self.game.clone().context("no search until a valid position is set")?;
        let mut limits = go.limits(&game.position());
        go.complaints.iter().for_each(notice);
        if let Some(clock) = limits.clock.as_mut().filter(|_| self.settings.ponder) {
            clock.increment += clock.remaining / PONDER_SHARE;
        }
        let style = Style { castling: self.settings.castling(), show_wdl: self.settings.show_wdl };
        let answered = self.answered;
        let engine = self.engine()?;
        // A clock runs while a net loads, but a `movetime` is for searching.
        limits.started =
            limits.started.filter(|_| limits.clock.is_some()).map(|received| received.max(answered));
        let best = engine.search(&game.start, &game.moves, &limits, signals, &mut |info| style.info(info));
        Ok((best, style))
    }
}

fn complain(error: anyhow::Error) {
    notice(format_args!("error: {error:#}"));
}
