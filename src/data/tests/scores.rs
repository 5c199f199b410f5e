//! Scores in comments: their unit, sign and position.

use std::fs;

use super::{Folder, data, message, scores};
use crate::data::{Filters, Games, Perspective};

/// White's scores in the game of `tests/data/scores`, after 0 to 13 plies.
const TRUTH: [i16; 14] = [20, 40, 50, 60, 10, 30, 110, -70, -90, -480, -520, -610, -700, -31_999];

fn all_copies() -> Filters {
    Filters { keep_duplicates: true, ..Filters::default() }
}

fn example(name: &str) -> String {
    fs::read_to_string(data("scores").join(name)).unwrap()
}

fn open(text: &str, filters: &Filters) -> Games {
    let folder = Folder::new();
    folder.open_all(&[folder.write("a.pgn", text)], filters).unwrap()
}

/// The example game, with a comment made of each move's score for White and for the mover.
fn commented(comment: impl Fn(i16, i16) -> String) -> String {
    let moves = "e4 e5 Nf3 Nc6 Bc4 Nd4 Nxe5 Qg5 Nxf7 Qxg2 Rf1 Qxe4+ Be2".split(' ');
    let with_comment =
        |(ply, word)| format!("{word} {{{}}} ", comment(TRUTH[ply], [1, -1][ply % 2] * TRUTH[ply]));
    format!("[Event \"?\"]\n{} Nf3# 0-1\n", moves.enumerate().map(with_comment).collect::<String>())
}

fn pawns(centipawns: i16) -> String {
    format!("{:+.2}", f32::from(centipawns) / 100.0)
}

fn is_true(games: &Games, index: usize) -> bool {
    scores(games, index)[..13] == TRUTH.map(Some)[..13]
}

#[test]
fn every_writers_scores_come_to_the_same_values() {
    let cases = [
        ("arena banksia cutechess fastchess fastchess_2024 fastchess_extra_fields tcec", 2..14, None),
        ("chesscom_ccc tcec_season_1", 2..13, None),
        ("lichess python_chess", 1..14, None),
        ("openbench", 2..14, Some((9, None))),
        ("chessbase", 0..13, Some((4, Some(30)))),
    ];
    for (names, scored, exception) in cases {
        let mut expected: Vec<_> = (0..15).map(|at| scored.contains(&at).then(|| TRUTH[at])).collect();
        exception.into_iter().for_each(|(at, score)| expected[at] = score);
        for name in names.split(' ') {
            let games = open(&example(&format!("{name}.pgn")), &Filters::default());
            assert_eq!(scores(&games, 0), expected, "{name}");
            assert_eq!(games.summary().scored, expected.iter().flatten().count() as u64);
            assert!(games.summary().to_string().contains("as usual; that fits 1 of 1"), "{name}");
        }
    }
    let all = Folder::new().open_all(&[data("scores")], &all_copies()).unwrap();
    assert_eq!((all.len(), all.plies()), (13, 182));
}

#[test]
fn odd_scores_and_what_is_none() {
    // The scores after 1. e4 and after 1... e5, from the comment on that last move.
    let read = |comment: &str| {
        let scores = scores(
            &open(&format!("1. e4 e5 {{{comment}}} (1... c5 {{[%eval 9.0]}}) *"), &Filters::default()),
            0,
        );
        (scores[1], scores[2])
    };
    for (comment, before) in [
        ("+63/9 0.063s", -63),
        ("-0,31/15", 31),
        ("0.00/15 1s", 0),
        ("+0.3/15 1.1", -30),
        ("(e7e5\ng1f3)\n+0.315/15\n1", -32),
        ("[%clk 0:01:00] -1.5/7", 150),
        ("+M5/20", -31_997),
        ("-M4/20", 31_998),
        ("+M4/20 0.104s", -31_996),
        ("M-3/20", 31_997),
        ("+1000.05/20", -30_000),
        ("wv=256.00", 30_000),
        ("d=1, wv=-#5", -31_995),
        ("[%eval\n-31,\n15]", -31),
    ] {
        assert_eq!(read(comment), (Some(before), None), "{comment}");
    }
    for (comment, after) in [
        ("[%eval 0.31/15]", 31),
        ("[%eval 327.67]", 30_000),
        ("[%eval #-4000000000]", -30_000),
        ("good [%eval #3]", 31_997),
    ] {
        assert_eq!(read(comment), (None, Some(after)), "{comment}");
    }
    for comment in
        ["/15 1.1s", "book", "1/2 offered", "4.5/6 so far", "0/3", "+/-", "prev=1", "wv=", "[%eval]", "+1.5"]
    {
        assert_eq!(read(comment), (None, None), "{comment}");
    }
    let whole_pawns = open("1. e4 {[%eval 0.3]} e5 {[%eval 2]} *", &Filters::default());
    assert_eq!(scores(&whole_pawns, 0), [None, Some(30), Some(200)]);
    let black_first =
        open("[FEN \"4k3/8/8/8/8/8/4P3/4K3 b\"] Kd7 {-2.00/9} e4 {+3.00/9} *", &Filters::default());
    assert_eq!(scores(&black_first, 0), [Some(200), Some(300), None]);
}

#[test]
fn placeholder_zeros_are_no_scores() {
    let scored = |text: &str| -> Vec<(usize, i16)> {
        let scores = scores(&open(text, &Filters::default()), 0).into_iter().enumerate();
        scores.filter_map(|(position, score)| Some((position, score?))).collect()
    };
    let file = |name| scored(&fs::read_to_string(data("placeholders").join(name)).unwrap());
    assert_eq!(file("tcec.pgn"), [(3, -40), (5, -810), (7, -820)]);
    assert_eq!(file("ccrl.pgn"), [(6, -210), (7, -225), (8, -220), (9, -231)]);
    assert_eq!(file("chessbase.pgn"), [(2, 20), (3, 15), (4, -10), (5, 30_000), (6, 30_000)]);

    let game = |tags: &str, values: [i16; 6], result: &str| {
        let moves = ["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6"].iter().zip(values);
        let moves: String = moves.map(|(word, value)| format!("{word} {{wv={}}} ", pawns(value))).collect();
        scored(&format!("{tags}\n1. {moves}{result}"))
    };
    assert_eq!(game("", [0, 5, 0, 0, 0, 7], "1/2-1/2"), [(1, 5), (3, 0), (5, 7)], "White reports nothing");
    assert_eq!(game("", [0, 0, 0, 0, 9, 7], "1/2-1/2"), [(4, 9), (5, 7)], "a book");
    assert_eq!(game("", [0, 0, 3, 4, 0, 0], "1/2-1/2").len(), 6, "level now and then");
    assert_eq!(game("", [0; 6], "1/2-1/2"), [], "neither reports");
    let ending = "[FEN \"4k1n1/8/8/8/8/8/8/4K1N1 w\"]";
    assert_eq!([game(ending, [0; 6], "1/2-1/2").len(), game(ending, [0; 6], "1-0").len()], [6, 0]);
    assert_eq!(game("[Event \"Tercet store\"]", [0; 6], "1-0").len(), 6);
}

fn asking(view: Perspective) -> Filters {
    Filters { score_view: Some(view), ..all_copies() }
}

fn refusal(text: &str, filters: &Filters) -> String {
    let folder = Folder::new();
    message(folder.open_all(&[folder.write("a.pgn", text)], filters))
}

#[test]
fn scores_that_contradict_their_form_are_refused_with_the_flag_and_never_flipped() {
    let whites = commented(|white, _| format!("{}/15", pawns(white)));
    let movers = commented(|_, mover| format!("[%eval {mover},15]"));
    for (text, view, flag) in [(&whites, Perspective::White, "white"), (&movers, Perspective::Mover, "mover")]
    {
        let said = refusal(text, &Filters::default());
        assert!(
            said.contains("a.pgn is refused") && said.contains(&format!("--score-view {flag}")),
            "{said}"
        );
        assert!(is_true(&open(text, &asking(view)), 0));
    }

    // The user's word stands unless many games contradict it.
    let wrongly = open(&whites, &asking(Perspective::Mover));
    assert!(!is_true(&wrongly, 0) && wrongly.summary().to_string().contains("as asked; that fits 0 of 1"));
    assert!(refusal(&whites.repeat(5), &asking(Perspective::Mover)).contains("--score-view white"));

    // A form that is seldom in doubt takes more games, and its scores stand after the move.
    let after = commented(|_, mover| format!("[%eval {}]", pawns(mover)));
    assert_eq!(scores(&open(&after, &all_copies()), 0)[10], Some(480));
    assert!(refusal(&after.repeat(3), &all_copies()).contains("--score-view mover"));
    assert_eq!(scores(&open(&after, &asking(Perspective::Mover)), 0)[1..14], TRUTH.map(Some)[..13]);
}

#[test]
fn a_part_or_an_engine_that_differs_from_its_file_is_named() {
    let by = |name: &str, pick: fn(i16, i16) -> i16| {
        commented(|white, mover| format!("{}/15", pawns(pick(white, mover))))
            .replace("Event \"?", &format!("Black \"{name}"))
    };
    let usual = by("Usual", |_, mover| mover);
    let odd = by("Odd", |white, _| white);
    let said = refusal(&(usual.repeat(20) + &odd).repeat(5), &all_copies());
    assert!(said.contains("in the games in which \"Odd\" has Black"), "{said}");
    let said = refusal(&(usual.repeat(160) + &odd.replace("Odd", "Usual").repeat(10)), &all_copies());
    assert!(said.contains("in lines 321 to 339"), "{said}");
}

#[test]
fn scores_change_no_hash_and_their_copy_is_the_one_kept() {
    let folder = Folder::new();
    let plain = folder.write("plain.pgn", commented(|_, _| String::new()));
    let scored = folder.write("scored.pgn", example("tcec.pgn"));
    let open = |paths: &[_]| folder.open_all(paths, &Filters::default()).unwrap();
    let [without, with] = [&plain, &scored].map(|path| open(std::slice::from_ref(path)));
    assert_eq!(without.get(0).unwrap().hash(), with.get(0).unwrap().hash());
    let [without, with] = [without, with].map(|games| games.sources().remove(0));
    assert_eq!((without.hash, without.score_hash.len(), with.score_hash.len()), (with.hash, 0, 16));

    let store = |path, name| folder.prepare(std::slice::from_ref(path), &Filters::default(), name).unwrap().0;
    for paths in [[plain.clone(), scored.clone()], [store(&plain, "plain"), store(&scored, "scored")]] {
        let games = open(&paths);
        let kept = games.sources().iter().map(|source| source.scored).collect::<Vec<_>>();
        assert_eq!((kept, games.source_ranges()), (vec![0, 12], vec![0..0, 0..1]));
        let prepared = folder.prepare(&paths, &Filters::default(), "both").unwrap().1;
        assert_eq!((prepared.games, prepared.scored, prepared.duplicates), (1, 12, 1));
    }
}
