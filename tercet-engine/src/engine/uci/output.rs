//! What the engine tells its host.

use std::fmt::Display;
use std::io::Write;

use shakmaty::{CastlingMode, Chess, Move};

use super::wdl::wdl;
use crate::engine::search::Info;

/// Writes one line. A host that has gone also closes the input, which ends the program.
pub(super) fn send(line: impl Display) {
    let mut out = std::io::stdout().lock();
    let _ = out.write_all(format!("{line}\n").as_bytes()).and_then(|()| out.flush());
}

/// Tells the user something, on one line.
pub(super) fn info_string(text: impl Display) {
    send(format_args!("info string {}", format!("{text:#}").replace(char::is_control, " ")));
}

/// How moves and scores are written.
pub(super) struct OutputFormat {
    pub(super) castling: CastlingMode,
    /// The position that is searched, if wins, draws and losses are wanted.
    pub(super) wdl_root: Option<Chess>,
}

impl OutputFormat {
    pub(super) fn info(&self, info: &Info) {
        let &Info { depth, seldepth, multi_pv, score, nodes, time, hashfull, tb_hits, .. } = info;
        let mut line = format!("info depth {depth} seldepth {seldepth} multipv {multi_pv} score ");
        line +=
            &score.moves_to_mate().map_or_else(|| format!("cp {}", score.0), |moves| format!("mate {moves}"));
        if info.is_lower_bound {
            line += " lowerbound";
        }
        if let Some(root) = &self.wdl_root {
            let [won, drawn, lost] = wdl(root, &info.pv, score);
            line += &format!(" wdl {won} {drawn} {lost}");
        }
        let nps = u128::from(nodes) * 1_000_000 / time.as_micros().max(1);
        let time = time.as_millis();
        line += &format!(" nodes {nodes} nps {nps} hashfull {hashfull} tbhits {tb_hits} time {time}");
        for (index, played) in info.pv.iter().enumerate() {
            line += &format!("{} {}", if index == 0 { " pv" } else { "" }, played.to_uci(self.castling));
        }
        send(line);
    }

    /// The answer to `go`: a line's first move and the reply expected, or the null move.
    pub(super) fn best_move(&self, pv: &[Move]) -> String {
        let written = |played: &Move| played.to_uci(self.castling);
        match pv {
            [] => NO_MOVE.into(),
            [best] => format!("bestmove {}", written(best)),
            [best, reply, ..] => format!("bestmove {} ponder {}", written(best), written(reply)),
        }
    }
}

/// The answer to a `go` that has no move to give.
pub(super) const NO_MOVE: &str = "bestmove 0000";
