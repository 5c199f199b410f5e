//! `tercet match` between built-in players.

use super::*;

#[test]
fn a_match_is_the_same_at_any_concurrency() {
    let lab = Lab::new();
    let play = |more| lab.json(&format!("match heuristic material --games 8 --nodes 200 {more}"));
    let result = play("--concurrency 1 --pgn one.pgn");
    assert_eq!(result, play("--concurrency 5 --pgn five.pgn"));
    assert_eq!(lab.games("one.pgn"), lab.games("five.pgn"));
    play("--seed 1 --pgn other.pgn");
    assert_ne!(lab.games("one.pgn"), lab.games("other.pgn"));
    assert_eq!(lab.read("one.pgn").matches("[White \"material\"]").count(), 4);
    assert_eq!(lab.json("prepare one.pgn -o one.store")["games"], 8);
}

#[test]
fn minimax_and_alpha_beta_play_the_same_games() {
    let lab = Lab::new();
    for search in ["minimax", "alphabeta"] {
        lab.json(&format!(
            "match material,search={search},depth=2,name=x random --games 3 --pgn {search}.pgn"
        ));
    }
    assert_eq!(lab.games("minimax.pgn"), lab.games("alphabeta.pgn"));
    assert_eq!(lab.read("minimax.pgn").matches("[Event ").count(), 3);
}

#[test]
fn a_shut_out_prints_a_bound_and_the_sprt_stops() {
    let lab = Lab::new();
    let line = "match heuristic,depth=3 random --sprt -50,50";
    let result = lab.json(line);
    assert_eq!((&result["sprt"]["decision"], &result["elo_bound"]), (&json!("H1"), &json!("lower")));
    assert!(lab.text(line).contains("Elo > +"));
    assert_eq!(lab.json("match random heuristic,depth=3 --sprt 0,150")["sprt"]["decision"], "H0");
}

#[test]
fn openings_come_from_epd_and_run_out_with_a_warning() {
    let lab = Lab::new();
    let fen = "6k1/5ppp/8/8/8/8/8/K2R4 w - - 0 1";
    fs::write(lab.path("book.epd"), format!("{fen}\n{fen}\nR5k1/5ppp/8/8/8/8/8/K7 b - -\n")).unwrap();
    let result = lab.json("match material heuristic --depth 2 --games 4 --openings book.epd --pgn m.pgn");
    assert_eq!(
        (&result["pentanomial"], &result["endings"]),
        (&json!([0, 0, 1, 0, 0]), &json!({"checkmate": 2}))
    );
    assert!(result["warnings"][0].as_str().unwrap().contains("run out after 2 games"));
    assert!(lab.read("m.pgn").contains(&format!("[FEN \"{fen}\"]\n\n1. Rd8# {{+M1/")));
    let shown = lab.text("match material heuristic --depth 2 --openings book.epd --watch");
    assert!(shown.contains("8 . . . R . . k .") && shown.contains("move 1. Rd8#   score +M1"), "{shown}");
}

#[test]
fn a_repeated_game_counts_once_and_play_stops_when_nothing_is_new() {
    let lab = Lab::new();
    let players = "heuristic,depth=3 heuristic,depth=1 --openings startpos";
    let line = format!("match {players} --sprt 0,10 --pgn m.pgn --resume");
    let result = lab.json(&line);
    assert_eq!(
        json!([result["games"], result["repeated_games"], result["sprt"]["decision"]]),
        json!([2, 20, "undecided"])
    );
    assert!(result["too_few_games"] == true && warns(&result, "only repeat"), "{result}");
    assert_eq!(lab.json(&line), result);
    assert_eq!(lab.json(&format!("match {players} --games 5"))["repeated_games"], 3);
    let rated = lab.json(&format!("compare {players} heuristic,depth=2 --games 4"));
    assert_eq!(json!([rated["players"][0]["games"], rated["repeated_games"]]), json!([4, 6]));
    assert_eq!(lab.json("match random random --openings startpos --games 30 --max-moves 9")["games"], 30);
}

#[test]
fn a_mate_in_a_comment_counts_plies() {
    let lab = Lab::new();
    lab.write("book.epd", "7k/8/5K2/8/8/8/8/R7 w - -\n");
    lab.json("match heuristic heuristic --depth 6 --games 1 --openings book.epd --pgn m.pgn");
    let text = lab.read("m.pgn");
    assert!(["{+M3/", "{-M2/", "{+M1/"].iter().all(|score| text.contains(score)), "{text}");
    lab.json("prepare m.pgn -o m.store");
    assert!(lab.text("export m.store -o -").contains("| 31998 |"));
}

#[test]
fn a_match_is_extended_but_never_overwritten() {
    let lab = Lab::new();
    let line = "match material random --nodes 50 --max-moves 10";
    lab.json(&format!("{line} --games 3 --pgn m.pgn"));
    let before = lab.read("m.pgn");
    lab.assert_fails(&format!("{line} --pgn m.pgn"), "--resume");
    lab.assert_fails(&format!("{line} --pgn m.pgn --resume --seed 4"), "--seed was `0` and is now `4`");
    lab.assert_fails(&format!("{line} --pgn m.pgn --resume --games 2"), "already holds 3 games");
    lab.assert_fails(&format!("{line} --pgn mock.sh --resume"), "not empty");
    assert_eq!(lab.read("m.pgn"), before);
    let extended = lab.json(&format!("{line} --games 6 --pgn m.pgn --resume"));
    assert_eq!(extended, lab.json(&format!("{line} --games 6 --pgn whole.pgn")));
    assert_eq!(lab.games("m.pgn"), lab.games("whole.pgn"));
}

#[test]
fn weak_evaluators_play_their_games_out_unless_a_rule_is_given() {
    let lab = Lab::new();
    lab.fetch("run-v1/best.safetensors", "weak");
    let play = |more| lab.json(&format!("match weak,depth=1 weak,depth=2 --games 6 {more}"));
    let played_out = play("");
    assert_eq!(played_out, play("--resign off --draw off"));
    assert!(!played_out["endings"].to_string().contains("adjudicated"), "{played_out}");
    assert_eq!(play("--draw 5000,2,9")["endings"], json!({"adjudicated_draw": 6}));
    let resigned = lab.json("match heuristic,depth=3 material,depth=1 --games 4 --resign 300,2");
    assert!(resigned["endings"]["adjudicated_win"].as_u64() > Some(0), "{resigned}");
}

#[test]
fn a_game_played_twice_and_too_few_games_are_said_in_words() {
    let lab = Lab::new();
    let line = "match default,search=policy default,search=policy --games 10 --max-moves 5";
    let twice = lab.json(line);
    assert!(twice["identical_pairs"] == 5 && warns(&twice, "same game played twice"), "{twice}");
    assert!(lab.text(line).contains("not measured"));
    let chance = lab.json("match random random --games 10 --max-moves 5");
    assert_eq!((&chance["identical_pairs"], &chance["warnings"]), (&json!(0), &json!([])));

    let line = "match heuristic,depth=3 random --games 2";
    let text = lab.text(line);
    assert!(text.contains("2 won") && text.contains("too few games") && !text.contains("Elo"), "{text}");
    assert_eq!(lab.json(line)["too_few_games"], true);
}

#[test]
fn time_controls_are_read_as_other_programs_write_them() {
    let lab = Lab::new();
    for (flags, limit) in [
        ("--tc inf --nodes 100", "nodes=100"),
        ("--tc infinite --movetime 1", "movetime=1"),
        ("--tc inf", "nodes=5000"),
        ("--tc 0.2+0.002s", "tc=0.2+0.002"),
        ("--tc inf/2+0.02", "tc=2+0.02"),
    ] {
        let result = lab.json(&format!("match material material {flags} --games 2 --max-moves 2"));
        assert_eq!((&result["games"], &result["players"][0]["limit"]), (&json!(2), &json!(limit)));
    }
    lab.assert_fails("match material random --tc 1 --movetime 1", "cannot be used with");
}

#[test]
fn settings_that_do_nothing_are_warned_of() {
    let lab = Lab::new();
    for (players, idle, used, warning) in [
        (
            "material,without=singular+timing material",
            "--nodes 50",
            "--tc 0.5",
            "`without=timing` does nothing",
        ),
        ("material,without=Timing random", "--movetime 1", "--tc 0.5", "`without=timing` does nothing"),
        ("material random --time-margin 900", "--depth 1", "--movetime 1", "--time-margin does nothing"),
        ("material --resign 600,3", "random", "heuristic", "--resign and --draw do nothing"),
        ("material random", "--timeout 5", "", "--timeout does nothing"),
    ] {
        let play = |more| lab.json(&format!("match {players} {more} --games 1 --max-moves 1"));
        assert!(warns(&play(idle), warning) && !warns(&play(used), warning), "{players}");
    }
}

#[test]
fn books_may_be_packed() {
    let lab = Lab::new();
    lab.fetch("arena", ".");
    for packing in ["gz", "zst", "bz2", "zip"] {
        lab.json(&format!(
            "match material material --openings book.epd.{packing} --games 2 --nodes 100 --max-moves 1 --pgn {packing}"
        ));
        let starts = lab.tags(packing, "FEN");
        assert!(starts.len() == 2 && starts[0].ends_with("w KQkq - 0 5"), "{starts:?}");
    }
}

#[test]
fn chess960_keeps_its_castling_rights() {
    let lab = Lab::new();
    lab.fetch("arena", ".");
    for (book, rights) in [("xfen", " HEhe "), ("shredder", " HAha "), ("inner_rooks", " HEhe ")] {
        lab.json(&format!(
            "match material material --openings chess960_{book}.epd --games 2 --nodes 100 --max-moves 1 --pgn {book}"
        ));
        assert_eq!(lab.tags(book, "Variant"), ["fischerandom"; 2]);
        assert!(lab.tags(book, "FEN")[0].contains(rights));
    }
    lab.json("match heuristic random --openings chess960 --games 20 --nodes 300 --max-moves 12 --pgn m.pgn");
    assert_eq!(lab.tags("m.pgn", "FEN").into_iter().collect::<std::collections::HashSet<_>>().len(), 10);
    assert!(lab.read("m.pgn").contains("O-O"));
    // The games read back, as openings.
    assert_eq!(lab.json("match random random --openings m.pgn --games 2 --max-moves 1")["games"], 2);
}

#[test]
fn journals_of_earlier_formats_keep_their_games_and_go_on() {
    const RULES: &str = "--resign 600,3 --draw 20,8,34";
    let lab = Lab::new();
    let goes_on = |line: &str, pgn: &str, games: usize| {
        let before = lab.read(pgn);
        lab.json(&format!("{line} --nodes 50 --pgn {pgn} --resume"));
        assert!(!before.is_empty() && lab.read(pgn).starts_with(&before));
        assert_eq!(lab.tags(pgn, "Round").len(), games);
    };
    let line = "match material random --max-moves 4";
    lab.fetch("results-v2", ".");
    goes_on(&format!("{line} --games 6"), "match.pgn", 6);

    lab.fetch("results-v1", ".");
    lab.assert_fails(&format!("{line} --nodes 50 --pgn match.pgn --resume"), "was `--resign 600,3");
    goes_on(&format!("{line} --games 6 {RULES}"), "match.pgn", 6);
    goes_on(
        &format!("compare material heuristic random --max-moves 2 --games 4 {RULES}"),
        "tournament.pgn",
        12,
    );
}

#[cfg(unix)]
#[test]
fn a_match_is_not_resumed_with_another_timeout() {
    let lab = Lab::new();
    let line = "match 'uci:sh mock.sh none' 'uci:sh mock.sh none' --openings startpos --depth 1 --games 2 --pgn m.pgn";
    lab.json(&format!("{line} --timeout 50"));
    lab.assert_fails(&format!("{line} --resume --timeout 70"), "--timeout was `50` and is now `70`");
}

#[test]
fn help_fits_and_an_engine_without_uci_is_pointed_to_it() {
    let lab = Lab::new();
    for command in ["match", "compare", "eval", "selfplay", "annotate"] {
        assert!(lab.text(&format!("{command} --help")).contains("A PLAYER is"));
    }
    lab.assert_fails("match default stockfish", "`uci:stockfish`");
}

#[test]
fn a_match_that_played_an_engines_net_as_it_is_stored_goes_on_only_at_that_scale() {
    let lab = Lab::new();
    lab.fetch("imported-v3.safetensors", "net");
    let flags = "material --depth 1 --max-moves 2 --pgn games.pgn --resume";
    lab.json(&format!("match net,scale=1 {flags} --games 2"));
    let journal = lab.read("games.pgn.resume");
    assert!(!journal.lines().next().unwrap().contains("scale"), "{journal}");
    lab.assert_fails(&format!("match net {flags} --games 4"), "the key `scale` of player 1 was `none`");
    assert_eq!(lab.json(&format!("match net,scale=1 {flags} --games 4"))["games"], 4);
}
