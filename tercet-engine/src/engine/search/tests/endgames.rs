//! Won endgames are won at the 5,000 nodes a move of a quick match, and the three-piece Syzygy tables are
//! obeyed.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Piece, Position, Setup, Square};

use super::*;
use crate::chess::parse_move;
use crate::net::Network;

/// `pieces` on random squares, pawns on ranks 2 to 4 of their own, with White to move and not in check.
fn random_start(pieces: &str, random: &mut Xoshiro256PlusPlus) -> Chess {
    loop {
        let mut setup = Setup::empty();
        for (letter, &square) in pieces.chars().zip(Square::ALL.sample(random, pieces.len())) {
            setup.board.set_piece_at(square, Piece::from_char(letter).unwrap());
        }
        let calm = |(square, piece): (Square, Piece)| {
            piece.role != shakmaty::Role::Pawn
                || (1..4).contains(&(piece.color.relative_rank(square.rank()) as u32))
        };
        if setup.board.iter().all(calm)
            && let Ok(position) = setup.position::<Chess>(CastlingMode::Standard)
            && !position.is_check()
            && !position.is_game_over()
        {
            return position;
        }
    }
}

fn failures(pieces: &str, games: u64) -> Vec<String> {
    failures_at(&nodes(5_000), pieces, games)
}

/// Plays `games` games of the net against the heuristic, and returns the starts that White failed to win.
fn failures_at(limits: &Limits, pieces: &str, games: u64) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let net = AnyEvaluator::learned(Network::embedded().unwrap());
    let mut players = [engine(Algorithm::Full), Engine::new(net, options(Algorithm::Full)).unwrap()];
    let mut wins = |start: &Chess| {
        players.iter_mut().for_each(|player| player.new_game(0));
        let mut position = start.clone();
        let mut moves = Vec::new();
        while !position.is_game_over() && position.halfmoves() < 100 {
            let player = &mut players[position.turn() as usize];
            let played = player.search(start, &moves, limits, &Signals::default(), &mut |_| {}).pv[0];
            position.play_unchecked(played);
            moves.push(played);
        }
        position.outcome().winner() == Some(Color::White)
    };
    let lost = (0..games).map(|_| random_start(pieces, &mut random)).filter(|start| !wins(start));
    lost.map(|start| Fen::from_position(&start, EnPassantMode::Legal).to_string()).collect()
}

#[test]
fn a_queen_or_a_rook_always_mates_a_bare_king() {
    assert_eq!(failures("KQk", 25), [""; 0]);
    assert_eq!(failures("KRk", 25), [""; 0]);
}

#[test]
fn an_extra_queen_or_rook_wins_with_pawns_about() {
    assert_eq!(failures("KQPPPkppp", 8), [""; 0]);
    assert_eq!(failures("KRPPPkppp", 8), [""; 0]);
}

#[test]
fn two_minor_pieces_mate_a_bare_king() {
    assert_eq!(failures("KBBk", 8), [""; 0]);
    // At 5,000 nodes, up to one such game in ten runs into the fifty-move rule.
    assert_eq!(failures_at(&nodes(20_000), "KBNk", 8), [""; 0]);
}

#[test]
fn a_queen_beats_a_pawn_or_a_knight() {
    assert_eq!(failures("KQkp", 8), [""; 0]);
    assert_eq!(failures("KQkn", 8), [""; 0]);
}

#[test]
fn an_extra_queen_or_rook_wins_with_rooks_and_pawns_about() {
    assert_eq!(failures("KQRPPkrpp", 8), [""; 0]);
    assert_eq!(failures("KRRPPkrpp", 8), [""; 0]);
}

/// An engine with those tables that `keep` accepts, after `damage` to their folder, and the notices.
fn with_tables(keep: &str, damage: impl Fn(&Path)) -> (Engine, Vec<String>, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/syzygy")).unwrap().flatten()
    {
        if entry.file_name().to_string_lossy().contains(keep) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
    }
    damage(folder.path());
    let (tables, notices) = Tablebases::open(folder.path().as_os_str());
    let options = Options { syzygy: tables.map(Arc::new), ..options(Algorithm::Full) };
    (Engine::new(AnyEvaluator::Material, options).unwrap(), notices, folder)
}

#[test]
fn the_only_move_that_draws_is_played_with_either_kind_of_file() {
    let fen = "8/4k3/4P3/4K3/8/8/8/8 b";
    for keep in [".rtb", ".rtbw"] {
        let (mut engine, _, _folder) = with_tables(keep, |_| ());
        for seed in 0..6 {
            engine.new_game(seed);
            let best = search(&mut engine, fen, &depth(1));
            assert_eq!((best.pv[0], best.score.0), (parse_move(&parse_fen(fen).unwrap(), "Ke8").unwrap(), 0));
        }
    }
}

#[test]
fn a_truncated_table_is_named_and_the_others_stay() {
    let (mut engine, notices, _folder) = with_tables(".rtb", |folder| {
        fs::remove_file(folder.join("KBvK.rtbw")).unwrap();
        fs::write(folder.join("KBvK.rtbw"), [0; 33]).unwrap();
    });
    assert!(notices[0].contains("KBvK.rtbw") && notices[1].contains("found 9"), "{notices:?}");
    assert!(search(&mut engine, "8/8/8/3k4/8/8/8/R3K3 w", &depth(1)).score.0 > 20_000);
}

#[test]
fn a_hit_is_kept_in_the_hash_table() {
    let (mut engine, _, _folder) = with_tables(".rtb", |_| ());
    let [first, second] =
        [(); 2].map(|()| search(&mut engine, "8/8/4k3/3p4/8/4P3/4K3/8 w", &depth(12)).tb_hits);
    assert!(first > 0 && second < first, "{first} then {second}");
}

#[test]
fn every_line_that_is_asked_for_comes_in_the_order_of_the_tables() {
    let fen = "8/8/1k6/8/6P1/8/8/K7 w";
    for (keep, lines) in [(".rtb", 2), (".rtb", 4), (".rtbw", 2)] {
        let (mut engine, _, _folder) = with_tables(keep, |_| ());
        engine.adjust(lines, std::time::Duration::ZERO);
        let (best, reports) = search_with(&mut engine, fen, &depth(3), &Signals::default());
        assert_eq!(reports.len(), 3 * lines);
        for iteration in reports.chunks(lines) {
            assert!(iteration.iter().map(|info| info.multi_pv).eq(1..=lines));
            assert!(iteration.is_sorted_by(|a, b| a.score >= b.score && a.pv[0] != b.pv[0]));
            assert_eq!((iteration[0].pv[0], iteration[0].score), (best.pv[0], best.score));
        }
        engine.adjust(1, std::time::Duration::ZERO);
        assert_eq!(search(&mut engine, fen, &depth(3)).score, best.score);
    }
}
