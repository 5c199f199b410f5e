//! Engines' principal variations as games.

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, EnPassantMode};

use super::{Folder, clean_pgn, message, replayed, scores};
use crate::data::Filters;

fn pv() -> Filters {
    Filters { pv: true, ..Filters::default() }
}

/// A variation's start without its counters, its moves in UCI, and its scores.
type Kept = (String, String, Vec<Option<i16>>);

fn kept(movetext: &str) -> Vec<Kept> {
    let folder = Folder::new();
    let pgn = folder.write("a.pgn", format!("[Event \"?\"]\n\n{movetext} 1-0\n"));
    let (store, _) = folder.prepare(&[pgn], &pv(), "pv.store").unwrap();
    let games = folder.open_all(&[store], &Filters::default()).unwrap();
    let mut kept = Vec::new();
    for (index, game) in replayed(&games).into_iter().enumerate() {
        assert_eq!(games.get(index).unwrap().outcome(), None, "the game's result is not the line's");
        let fen = Fen::from_position(&game.start, EnPassantMode::Legal).to_string();
        let start = fen.split(' ').take(2).collect::<Vec<_>>().join(" ");
        let moves: Vec<_> =
            game.moves.iter().map(|it| it.to_uci(CastlingMode::Standard).to_string()).collect();
        kept.push((start, moves.join(" "), scores(&games, index)));
    }
    kept
}

const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b";

#[test]
fn a_line_is_kept_from_where_it_leaves_the_game_less_its_last_three_moves_in_every_form() {
    let san = "e4 c5 Nf3 d6 Bb5+ Bd7 O-O Nf6 Re1 Nc6";
    let uci = "e2e4 c7c5 g1f3 d7d6 f1b5 c8d7 e1g1 g8f6 f1e1 b8c6";
    let numbered = "1. e4 c5 2.Nf3 d6 3. Bb5+ 3... Bd7\n4. O-O Nf6 5. Re1 Nc6";
    for comment in [
        format!("d=30, pd=c5, pv={san}, tb=0, wv=0.31,"),
        format!("wv=0.31, pv={numbered}"),
        format!("+0.31/30 1.100s, n=900, pv=\"{uci}\""),
        format!("({uci}) +0.31/30 1"),
    ] {
        let scores = [vec![None], vec![Some(31); 6]].concat();
        let expected = (AFTER_E4.to_owned(), "c7c5 g1f3 d7d6 f1b5 c8d7 e1g1".to_owned(), scores);
        assert_eq!(kept(&format!("1. e4 {{{comment}}} e5")), [expected], "{comment}");
    }
}

#[test]
fn blacks_own_score_becomes_whites_and_is_averaged_with_the_opponents() {
    let found = kept("1. e4 {+0.20/9} e5 {-0.60/9, pv=e5 Nc3 Nf6 f4 d5 d3} 2. Nf3 {+0.40/9}");
    let average = Some((20 + 2 * 60 + 40) / 4);
    assert_eq!((&*found[0].1, &*found[0].2), ("b1c3 g8f6", &[None, average, average][..]));
}

#[test]
fn no_position_is_scored_twice_in_a_game() {
    // The second line follows the first for a move, and later meets it again.
    let found = kept(
        "1. e4 {wv=0.30, pv=e4 e5 Nc3 Nc6 Bc4 Nf6 d3 Bc5 f4 d6 Nf3} \
         e5 {wv=0.20, pv=e5 Nc3 Nf6 Bc4 Nc6 f4 d6 Nf3 Bg4 h3} 2. d4",
    );
    assert_eq!(found.len(), 2);
    assert_eq!(found[0].1, "b1c3 b8c6 f1c4 g8f6 d2d3 f8c5");
    assert_eq!((&*found[1].1, &*found[1].2), ("g8f6 f1c4 b8c6", &[None, Some(20), Some(20), None][..]));
}

#[test]
fn a_line_ends_at_an_illegal_move_and_one_that_is_misplaced_unscored_or_decided_gives_nothing() {
    let found = kept(
        "1. e4 {wv=0.30, pv=e4 c5 Nf3 Ke6 d4 cxd4 Nxd4 Nf6} e5 {wv=0.30, pv=c6 d4 d5 e5 Bf5 Nf3} \
         2. Nf3 {pv=Nf3 d6 d4 Nf6 Nc3 Be7} Nc6 {wv=12.00, pv=Nc6 d4 exd4 Nxd4 Nf6 Nc3}",
    );
    assert_eq!(found, [(AFTER_E4.to_owned(), "c7c5 g1f3".to_owned(), vec![None, Some(30), Some(30)])]);
}

#[test]
fn inputs_that_have_no_lines_are_refused() {
    let folder = Folder::new();
    let pgn = folder.write("a.pgn", clean_pgn());
    let table = folder.write("a.txt", format!("{AFTER_E4} KQkq - 0 1 | 30 | 0.5\n"));
    for input in [&pgn, &table] {
        let error = message(folder.prepare(std::slice::from_ref(input), &pv(), "pv.store"));
        assert!(error.contains("--pv needs comments with a score"), "{error}");
    }
    let (store, _) = folder.prepare(&[pgn], &Filters::default(), "a.store").unwrap();
    let error = message(folder.prepare(&[store], &pv(), "pv.store"));
    assert!(error.contains("a.store is a store, which holds no comments"), "{error}");
}
