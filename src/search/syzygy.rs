//! Syzygy endgame tables.

use std::ffi::OsStr;

use anyhow::{Context, Result, ensure};
use shakmaty::{Chess, Move, Position};
use shakmaty_syzygy::{Tablebase, Wdl};

use super::value::{DRAW, TABLEBASE_WIN};

/// The tables of one or more folders. A position whose table is missing or unreadable is searched.
pub(crate) struct Tablebases(Tablebase<Chess>);

impl Tablebases {
    /// Opens a list of folders, separated as in `PATH`. Returns the tables, if any were found,
    /// and a line about each folder.
    pub(crate) fn open(folders: &OsStr) -> (Option<Self>, Vec<String>) {
        let mut tables = Tablebase::new();
        let mut add = |folder: &std::path::Path| -> Result<String> {
            let name = folder.display();
            let files =
                tables.add_directory(folder).with_context(|| format!("cannot read tables in {name}"))?;
            ensure!(files > 0, "no Syzygy tables in {name}");
            Ok(format!("found {files} Syzygy files in {name}"))
        };
        let folders = std::env::split_paths(folders).filter(|folder| !folder.as_os_str().is_empty());
        let notices =
            folders.map(|folder| add(&folder).unwrap_or_else(|error| format!("{error:#}"))).collect();
        ((tables.max_pieces() > 0).then_some(Self(tables)), notices)
    }

    fn covers(&self, position: &Chess) -> bool {
        position.board().occupied().count() <= self.0.max_pieces() && !position.castles().any()
    }

    /// The value of a position `ply` plies from the root. The tables know it only just after a
    /// capture or pawn move.
    pub(super) fn value(&self, position: &Chess, ply: usize) -> Option<i32> {
        if position.halfmoves() != 0 || !self.covers(position) {
            return None;
        }
        Some(match self.0.probe_wdl_after_zeroing(position).ok()? {
            Wdl::Win => TABLEBASE_WIN - ply as i32,
            Wdl::Loss => ply as i32 - TABLEBASE_WIN,
            _ => DRAW,
        })
    }

    /// The value of the root, and those of `moves` that keep it. Of winning moves only the
    /// quickest to a mate, capture or pawn move are kept, so that a win always makes progress.
    pub(super) fn best_moves(&self, root: &Chess, moves: &[Move]) -> Option<(i32, Vec<Move>)> {
        if !self.covers(root) {
            return None;
        }
        let ranks = moves.iter().map(|&played| self.rank(root, played)).collect::<Option<Vec<_>>>()?;
        let best = *ranks.iter().max()?;
        let kept = moves.iter().zip(ranks).filter(|&(_, rank)| rank == best).map(|(&played, _)| played);
        Some((best.0, kept.collect()))
    }

    /// A move's value under the fifty-move rule, then its merit among moves of that value.
    fn rank(&self, root: &Chess, played: Move) -> Option<(i32, i32)> {
        let mut after = root.clone();
        after.play_unchecked(played);
        if after.is_checkmate() {
            return Some((TABLEBASE_WIN, 0));
        }
        // Plies to the next capture, pawn move or mate: positive when the mover wins.
        let distance = -self.0.probe_dtz(&after).ok()?.ignore_rounding().0;
        let in_time = distance.unsigned_abs().saturating_add(after.halfmoves()) <= 100;
        let sign = distance.signum();
        if sign == 0 || !in_time {
            // A draw that only the fifty-move rule makes is still better to press than to suffer.
            return Some((DRAW, sign));
        }
        Some((TABLEBASE_WIN * sign, if played.is_zeroing() { -sign } else { -distance - sign }))
    }
}
