//! Syzygy endgame tables.

use std::ffi::OsStr;
use std::io::ErrorKind;

use shakmaty::{Chess, Move, Position};
use shakmaty_syzygy::{Tablebase, Wdl};

use super::value::{DRAW, TABLEBASE_WIN};

/// The tables of one or more folders. A position whose table is missing or unreadable is searched.
pub struct Tablebases(Tablebase<Chess>);

impl Tablebases {
    /// Opens a list of folders, separated as in `PATH`. Returns the tables, if any were found,
    /// and a line about each folder.
    pub fn open(folders: &OsStr) -> (Option<Self>, Vec<String>) {
        let mut tables = Tablebase::new();
        let mut notices = Vec::new();
        for folder in std::env::split_paths(folders).filter(|folder| !folder.as_os_str().is_empty()) {
            let name = folder.display();
            let mut files = 0;
            let entries = match std::fs::read_dir(&folder) {
                Ok(entries) => entries,
                Err(error) => {
                    notices.push(format!("cannot read tables in {name}: {error}"));
                    continue;
                }
            };
            for path in entries.flatten().map(|entry| entry.path()) {
                match tables.add_file(&path) {
                    Ok(()) => files += 1,
                    // It is not named as a table.
                    Err(error) if error.kind() == ErrorKind::InvalidInput => {}
                    Err(error) => notices.push(format!("{} is left out: {error}", path.display())),
                }
            }
            notices.push(match files {
                0 => format!("no Syzygy tables in {name}"),
                _ => format!("found {files} Syzygy files in {name}"),
            });
        }
        ((tables.max_pieces() > 0).then_some(Self(tables)), notices)
    }

    pub(super) fn up_to(&self, pieces: usize) -> Probe<'_> {
        Probe { tables: &self.0, pieces: pieces.min(self.0.max_pieces()) }
    }
}

/// The tables of up to some number of pieces.
#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    tables: &'a Tablebase<Chess>,
    pieces: usize,
}

/// What the tables say of the root.
pub(super) struct RootProbe {
    /// The moves worth a search.
    pub(super) moves: Vec<Move>,
    /// Of each: its value, then its merit among moves of that value.
    ranks: Vec<(i32, i32)>,
    /// Whether the search must find the way to make progress, as the distances are missing.
    pub(super) needs_search: bool,
}

impl RootProbe {
    pub(super) fn rank(&self, played: Move) -> Option<(i32, i32)> {
        self.moves.iter().position(|&kept| kept == played).map(|at| self.ranks[at])
    }

    /// Whether some of the moves are better than others.
    pub(super) fn is_mixed(&self) -> bool {
        self.ranks.iter().any(|&rank| rank != self.ranks[0])
    }
}

impl Probe<'_> {
    fn covers(&self, position: &Chess) -> bool {
        position.board().occupied().count() <= self.pieces && !position.castles().any()
    }

    /// The value as if the last move had been a capture or a pawn's.
    fn wdl_value(&self, position: &Chess, ply: usize) -> Option<i32> {
        Some(match self.tables.probe_wdl_after_zeroing(position).ok()? {
            Wdl::Win => TABLEBASE_WIN - ply as i32,
            Wdl::Loss => ply as i32 - TABLEBASE_WIN,
            _ => DRAW,
        })
    }

    /// The value of a position `ply` plies from the root. The tables know it only just after a
    /// capture or pawn move.
    pub(super) fn value(&self, position: &Chess, ply: usize) -> Option<i32> {
        if position.halfmoves() != 0 || !self.covers(position) {
            return None;
        }
        self.wdl_value(position, ply)
    }

    /// With `.rtbz` files, of winning moves only the quickest to a mate, capture or pawn move are
    /// kept, so that a win always makes progress. The next best are added until there are `lines`.
    pub(super) fn best_moves(&self, root: &Chess, moves: &[Move], lines: usize) -> Option<RootProbe> {
        if !self.covers(root) {
            return None;
        }
        let by_distance = moves.iter().map(|&played| self.rank(root, played)).collect::<Option<Vec<_>>>();
        let needs_search = by_distance.is_none();
        let by_result = |&played: &Move| Some((-self.wdl_value(&root.clone().play(played).ok()?, 0)?, 0));
        let ranks = by_distance.or_else(|| moves.iter().map(by_result).collect())?;
        let mut sorted = ranks.clone();
        sorted.sort_unstable();
        let least = *sorted.iter().rev().take(lines).min()?;
        let (moves, ranks) = moves.iter().copied().zip(ranks).filter(|&(_, rank)| rank >= least).unzip();
        Some(RootProbe { moves, ranks, needs_search })
    }

    /// A move's value under the fifty-move rule, then its merit among moves of that value.
    fn rank(&self, root: &Chess, played: Move) -> Option<(i32, i32)> {
        let mut after = root.clone();
        after.play_unchecked(played);
        if after.is_checkmate() {
            return Some((TABLEBASE_WIN, 0));
        }
        // Plies to the next capture, pawn move or mate: positive when the mover wins.
        let distance = -self.tables.probe_dtz(&after).ok()?.ignore_rounding().0;
        let in_time = distance.unsigned_abs().saturating_add(after.halfmoves()) <= 100;
        let sign = distance.signum();
        if sign == 0 || !in_time {
            // A draw that only the fifty-move rule makes is still better to press than to suffer.
            return Some((DRAW, sign));
        }
        Some((TABLEBASE_WIN * sign, if played.is_zeroing() { -sign } else { -distance - sign }))
    }
}
