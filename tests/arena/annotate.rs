//! `tercet annotate`.

use super::*;

const GAMES: &str = "[Event \"Caf\u{e9}\"]\n[Result \"1-0\"]\n\n\
    {before} 1. e4! $1 {mine} d5 (1... e5 {other} 2. Nf3) 2. exd5 ; to the line's end\n2... Qxd5 1-0\n\n\
    [Event \"broken\"]\n\n1. e4 Ke3 *\n\n\
    [Event \"scored\"]\n\n1. f3 { [%eval -0.5] } e5 2. g4 Qh4# 0-1\n";

#[test]
fn scores_are_added_and_nothing_else_changes() {
    let lab = Lab::new();
    lab.write("in.pgn", GAMES);
    let result =
        lab.json("annotate in.pgn material material,search=minimax,depth=1,name=de}ep --depth 2 -o out.pgn");
    assert_eq!(["games", "positions", "skipped", "mistakes"].map(|key| result[key].clone()), [2, 8, 1, 1]);
    let written = lab.read("out.pgn");
    for comment in [
        "1. e4! $1 {[%eval 0.00] material +0.00, de ep +0.00}\n{mine} d5 {",
        // The search sees the recapture.
        "2. exd5 {[%eval 0.00] material +0.00, de ep +0.00}\n; to",
        "2. g4?? {material -M1, de ep -M1. Blunder. ",
        " was best.} (2. ",
        "Qh4# {material -M0, de ep -M0}",
    ] {
        assert!(written.contains(comment), "{comment}\n{written}");
    }
    let is_ours = |comment: &str| comment.contains("material");
    let parts = written.split_inclusive('}').map(|part| match part.rsplit_once(" {") {
        Some((before, comment)) if is_ours(comment) => before,
        _ => part,
    });
    let rest = parts.collect::<String>().replace('\n', " ");
    let (before, after) = rest.split_once("?? (").unwrap();
    assert_eq!(before.to_owned() + after.split_once(')').unwrap().1, GAMES.replace('\n', " "));
    let widest = &result["disagreements"][0];
    assert_eq!(json!([widest["game"], widest["move"], widest["scores"]]), json!([1, "1... d5", [0, 100]]));
    assert_eq!(lab.json("prepare out.pgn -o out.store")["plies"], 8);
}

/// Moves 9 to 11 of Morphy's Opera game, 1858. Black loses it with b5, and has nothing better than Nbd7.
const OPERA: &str = "[FEN \"rn2kb1r/pp2qppp/2p2n2/4p1B1/2B1P3/1QN5/PPP2PPP/R3K2R b KQkq - 1 9\"]\n\n\
    9... b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 *\n";

#[test]
fn the_move_that_loses_is_marked_and_the_best_move_of_a_lost_position_is_not() {
    let lab = Lab::new();
    lab.write("opera.pgn", OPERA);
    let outside = format!("uci:{}", env!("CARGO_BIN_EXE_tercet-uci"));
    for player in ["default", &shlex::try_quote(&outside).unwrap()] {
        let written = lab.text(&format!("annotate opera.pgn {player} --nodes 300000 -o out.pgn --overwrite"));
        assert!(written.contains("1 mistake"), "{written}");
        let annotated = lab.read("out.pgn");
        assert!(annotated.contains("9... b5?") && annotated.contains("Nbd7 {"), "{annotated}");
    }
}

#[cfg(unix)]
#[test]
fn a_drop_in_the_score_is_no_mistake_if_the_best_move_has_it_too() {
    // Whoever is to move is winning, so every move seems to throw the game away.
    const OPTIMIST: &str = r#"while read -r line; do case $line in
        uci) echo uciok ;;
        isready) echo readyok ;;
        position*" b "*) best=a7a6 ;;
        position*) best=h2h3 ;;
        go*) echo "$line" >>asked; echo "info depth 1 score cp 900"; echo "bestmove $best" ;;
        quit) exit ;;
    esac; done"#;
    let lab = Lab::new();
    lab.write("optimist.sh", OPTIMIST);
    lab.write("in.pgn", "1. e4 a6 *\n");
    assert_eq!(lab.json("annotate in.pgn 'uci:sh optimist.sh' -o out.pgn")["mistakes"], 0);
    // The game's three positions, and the one after h3, all at the default limit.
    assert_eq!(lab.read("asked"), "go movetime 1000\n".repeat(4));
}

#[test]
fn names_keep_their_bytes_in_any_eight_bit_encoding() {
    let lab = Lab::new();
    // "Таль" in Windows-1251, and a result in Latin-1.
    std::fs::write(lab.path("in.pgn"), b"[White \"\xd2\xe0\xeb\xfc\"]\n\n1. e4\n\xbd-\xbd\n").unwrap();
    lab.json("annotate in.pgn material --depth 1 -o out.pgn");
    assert_eq!(
        std::fs::read(lab.path("out.pgn")).unwrap(),
        b"[White \"\xd2\xe0\xeb\xfc\"]\n\n1. e4 {[%eval 0.00] material +0.00}\n\xbd-\xbd\n"
    );
}

#[test]
fn what_cannot_be_annotated_is_refused_and_nothing_is_lost() {
    let lab = Lab::new();
    lab.write("in.pgn", GAMES);
    lab.assert_fails("annotate in.pgn material -o ./in.pgn", "is an input");
    lab.assert_fails("annotate in.pgn material random -o out.pgn", "random gives no scores");
    lab.write("none.pgn", "[Event \"broken\"]\n\n1. e4 Ke3 *\n");
    lab.assert_fails("annotate none.pgn material -o in.pgn --overwrite", "no game that can be read");
    assert_eq!(lab.read("in.pgn"), GAMES);
}
