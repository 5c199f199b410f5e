//! The rows of one game share the hash that validation goes by, or have none.

use std::collections::{HashMap, HashSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, KnownOutcome, Move, Position};

use super::{Folder, clean_pgn};
use crate::chess::{Game, fen, write_pgn_with_commands};
use crate::data::binary::bullet;
use crate::data::pgn::LONE_POSITION_TAG;
use crate::data::{Filters, Games, first_bundled};

const GAMES: usize = 60;

#[derive(Clone)]
struct Row {
    game: usize,
    position: Chess,
    played: Move,
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (game, Game { start: mut position, moves }) in first_bundled(GAMES).unwrap().into_iter().enumerate() {
        for played in moves {
            if position != Chess::default() {
                rows.push(Row { game, position: position.clone(), played });
            }
            position.play_unchecked(played);
        }
    }
    rows
}

fn shuffled() -> Vec<Row> {
    let mut rows = rows();
    rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    rows
}

fn as_pgn(rows: &[Row], with_moves: bool) -> Vec<u8> {
    let mut tags = vec![("Result", "1/2-1/2".to_owned())];
    if !with_moves {
        tags.push((LONE_POSITION_TAG, "1".to_owned()));
    }
    let mut text = String::new();
    for row in rows {
        let moves = if with_moves { vec![row.played] } else { Vec::new() };
        text += &write_pgn_with_commands(&tags, &Game { start: row.position.clone(), moves }, &[]);
    }
    text.into()
}

fn as_bullet(rows: &[Row]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for row in rows {
        bullet::write(&row.position, 10, KnownOutcome::Draw, &mut bytes).unwrap();
    }
    bytes
}

/// Each file is a source, and duplicates stay so that games and rows keep their numbers.
fn open(files: &[Vec<u8>]) -> Games {
    let folder = Folder::new();
    let paths: Vec<_> =
        files.iter().zip(0..).map(|(bytes, name)| folder.write(&name.to_string(), bytes)).collect();
    folder.open_all(&paths, &Filters { keep_duplicates: true, ..Filters::default() }).unwrap()
}

fn split_hashes(games: &Games) -> Vec<Option<u64>> {
    (0..games.len()).map(|index| games.split_hash(index, &games.get(index).unwrap())).collect()
}

#[test]
fn the_rows_of_a_game_share_one_hash() {
    let all = rows();
    let sparse: Vec<Row> = all.iter().step_by(5).cloned().collect();
    for rows in [all, sparse] {
        for file in [as_pgn(&rows, false), as_pgn(&rows, true), as_bullet(&rows)] {
            let games = open(&[file]);
            assert_eq!(games.len(), rows.len());
            let mut of_game = HashMap::new();
            for (row, hash) in rows.iter().zip(split_hashes(&games)) {
                assert_eq!(*of_game.entry(row.game).or_insert(hash), hash);
            }
            let distinct: HashSet<_> = of_game.into_values().flatten().collect();
            assert!(distinct.len() >= GAMES * 9 / 10, "{}", distinct.len());
            assert_eq!(games.separable(), distinct.len() as u64);
        }
    }
}

#[test]
fn no_row_of_a_shuffled_or_sorted_table_is_held_out() {
    let sorted = |key: fn(&Row) -> String| {
        let mut rows = rows();
        rows.sort_by_cached_key(key);
        rows
    };
    for rows in [
        shuffled(),
        shuffled()[..30].to_vec(),
        sorted(|row| fen(&row.position)),
        sorted(|row| format!("{:03}", row.position.fullmoves())),
        sorted(|row| format!("{:02}", 32 - row.position.board().occupied().count())),
    ] {
        for file in [as_pgn(&rows, true), as_bullet(&rows)] {
            let games = open(&[file]);
            assert_eq!(split_hashes(&games), vec![None; rows.len()]);
            assert_eq!(games.unordered_tables().collect::<Vec<_>>(), ["0"]);
        }
    }
}

#[test]
fn each_source_is_split_as_it_is_alone_and_a_whole_game_by_its_own_hash() {
    let mixed = [clean_pgn().into(), as_pgn(&rows(), false)].concat();
    let files = [as_bullet(&shuffled()), mixed, as_bullet(&rows())];
    let alone: Vec<_> =
        files.iter().flat_map(|file| split_hashes(&open(std::slice::from_ref(file)))).collect();
    let games = open(&files);
    assert_eq!(split_hashes(&games), alone);
    assert_eq!(games.unordered_tables().collect::<Vec<_>>(), ["0"]);
    let whole = games.source_ranges()[1].start;
    assert_eq!(alone[whole], Some(games.get(whole).unwrap().hash()));
}

#[test]
fn a_game_of_one_move_among_whole_games_is_no_table() {
    let games = open(&[[clean_pgn().repeat(2).into(), as_pgn(&rows()[..1], true)].concat()]);
    assert!(games.get(6).unwrap().is_row() && !games.has_tables());
    assert_eq!(split_hashes(&games)[6], Some(games.get(6).unwrap().hash()));
}
