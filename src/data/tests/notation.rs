//! Each way to write a move, a result or a tag reads as the standard way does.

use shakmaty::{Color, KnownOutcome};

use super::{Reason, clean_pgn, outline, read};
use crate::chess::{parse_fen, parse_move};
use crate::data::pgn::parse_pgn;
use crate::data::store::Metadata;

/// Checks that the clean games read the same with `old` written in each of the `new` ways.
fn assert_same(cases: &[(&str, &[&str])]) {
    let clean = clean_pgn();
    let mut wrong = Vec::<&&str>::new();
    let expected = read(&clean);
    for &(old, news) in cases {
        assert!(clean.contains(old), "{old}");
        wrong.extend(news.iter().filter(|new| read(clean.replace(old, new)) != expected));
    }
    assert_eq!(wrong, Vec::<&&str>::new());
}

#[test]
fn moves_in_any_spelling() {
    assert_same(&[
        (
            "cxb8=Q",
            &["cxb8Q", "cxb8(Q)", "cxb8/Q", "cxb8=q", "cxb8 = Q", "cxb8 =Q", "cxb8 Q", "cb8Q", "c7xb8=Q"],
        ),
        ("cxb8=Q", &["cxb8=♕", "cxb8♕", "c7b8q", "c7-b8Q", "cxb8=Q!?", "c:b8Q", "c7×b8=Q", "cxb8 (Q)"]),
        (
            "3. exd6",
            &["3. exd6ep", "3. exd6 e.p.", "3. exd6e.p.", "3. exd6 ep", "3. exd6 (e.p.)", "3. exd6 e. p."],
        ),
        (
            "3. exd6",
            &[
                "3. ed",
                "3. ed6",
                "3. exd",
                "3. e5d6",
                "3. Pxd6",
                "3. e:d6",
                "3. ed6:",
                "3. ♙xd6",
                "3. exd6 e.p",
            ],
        ),
        (
            "O-O-O",
            &["0-0-0", "o-o-o", "OOO", "000", "O–O–O", "0—0—0", "O - O - O", "O‑O‑O", "О-О-О", "O-O-\nO"],
        ),
        (
            "6. O-O ",
            &["6. 0-0 ", "6.0-0 ", "6.OO ", "6. e1g1 ", "6. e1h1 ", "6. Ke1-g1 ", "6. O-O! ", "6 0-0 "],
        ),
        (
            "Qxh7+",
            &[
                "Qxh7", "Qh7+", "Q:h7†", "Qxh7 +", "Qxh7ch", "Qxh7 ch", "Qd3xh7+", "Q x h7+", "qxh7+",
                "Qxh7+‼",
            ],
        ),
        (
            "Qxh7+",
            &["Qxh7+ +-", "Qxh7+±", "Qxh7+$18", "Qxh7+ +/-", "♛xh7+", "♕\u{fe0e}xh7+", "Qxh7+ (!)", "♕ xh7+"],
        ),
        ("Qxh7+", &["Qd3xPh7+", "Qxh7+ ⩲", "Qxh7+ ∞", "Qxh7+N", "Qxh7+ [#]", "Qxh7+ <good>", "Qxh7+ +--"]),
        (
            "Qh8# 1-0",
            &[
                "Qh8#1-0",
                "Qh81-0",
                "Qh8++ 1-0",
                "Qh8 mate 1-0",
                "Qh8‡ 1-0",
                "Qh8X 1-0",
                "Qh8# Black resigns 1-0",
            ],
        ),
        (
            "8. Nge2",
            &[
                "8. Ng1e2",
                "8. Ng1-e2",
                "8. N1e2",
                "8. g1e2",
                "8. Ng1 - e2",
                "8. Nge2N",
                "8. Nge2 TN",
                "8. N ge2",
                "8. Nge2 N 8...",
                "8. Ng-e2",
            ],
        ),
        (
            "1. e4 Nf6 2. e5",
            &["1.e4 Nf6 2.e5", "1 e4 Nf6 2 e5", "e4 Nf6 e5", "1) e4 Nf6 2) e5", "1.e4Nf62.e5"],
        ),
        (
            "1. e4 Nf6 2. e5",
            &["1. e4 1... Nf6 2. e5", "1. e4 1. ... Nf6 2. e5", "1. e4 1…Nf6 2. e5", "1. e4, Nf6, 2. e5"],
        ),
        (
            "1. e4 Nf6 2. e5",
            &[
                "1.\u{a0}e4\u{2009}Nf6\t2.\ne5",
                "01. e4 Nf6 02. e5",
                "1. e4\n1. Nf6 2. e5",
                "１． ｅ４ Ｎｆ６ 2. e5",
            ],
        ),
    ]);
}

#[test]
fn results_in_any_spelling() {
    assert_same(&[
        ("1-0", &["1–0", "1 - 0", "1:0", "1—0", "1-O", "1−0"]),
        ("0-1", &["0–1", "0 - 1", "0:1", "O-1"]),
        ("1/2-1/2", &["½-½", "½–½", "1/2", "½", "0.5-0.5", "1/2 - 1/2", "½:½", "1/2:1/2", "=-="]),
        (
            " 1/2-1/2\n",
            &["1/2-1/2\n", " *\n", " (1/2-1/2) *\n", " 1/2-1/2 1/2-1/2\n", " 1/2-\n1/2\n", " 14. 1/2-1/2\n"],
        ),
        (" 0-1\n", &["0-1\n", " 0-1.\n", " {0-1}\n", " 0-1 {White resigns}\n", "\n", " (0-1)\n"]),
        ("[Result \"1-0\"]\n", &["", "[Result \"*\"]\n", "[Result \"?\"]\n"]),
    ]);
}

#[test]
fn odd_tags() {
    let long = format!("[Site \"{}\"]", "x".repeat(70_000));
    assert_same(&[
        (
            "[WhiteElo \"2450\"]",
            &["[whiteelo \"2450\"]", "[WHITEELO 2450]", "[ WhiteElo  \"2450\" ]", "[WhiteElo '2450']"],
        ),
        (
            "[WhiteElo \"2450\"]",
            &["[WhiteElo\"2450\"]", "[WhiteElo “2450”]", "[WhiteElo \"2450\"", "[WhiteElo \"2450]"],
        ),
        (
            "[WhiteElo \"2450\"]",
            &[
                "[WhiteElo \" 2450 \"]",
                "[WhiteElo \"2450?\"]",
                "[WhiteElo \"2,450\"]",
                "[WhiteElo\n\"2450\"]",
            ],
        ),
        (
            "[Site \"Nowhere\"]",
            &[&long, "[Site \"C:\\\"]", "[Site \"The \"Inn\"\"]", "[Site \"a [\"b\"] c\"]", "[Site]"],
        ),
        (
            "[Site \"Nowhere\"]",
            &["[Site \"two\nlines\"]", "[Site \"\"]", "[Site \"a\"] ; note", "[Site \"a\"]\n% note"],
        ),
        (
            "[Site \"Nowhere\"]",
            &["[Site \"a\"]\n[Site \"b\"]", "[Site \"a\"] {note}", "[Côté \"a\"]", "[Site \"a\"]]", "[]"],
        ),
        (
            "[Site \"Nowhere\"]",
            &["[FEN \"\"]", "[Variant \"standard\"]", "[Black Team \"a\"]", "[Site \"O'Neil\"];"],
        ),
        ("\"]\n[", &["\"][", "\"] [", "\"]\n\n[", "\"]  \n\t["]),
        ("[Event \"Form Test\"]\n", &["", "[Event Form Test]\n", "[event \"1. e4 1-0\"]\n"]),
    ]);
}

#[test]
fn comments_that_look_like_anything() {
    let deep = format!("{}e4{} Nbd7", "(".repeat(100_000), ")".repeat(100_000));
    assert_same(&[
        (
            " Nbd7",
            &[" {1-0} Nbd7", " {)(} Nbd7", " {a\n\nb} Nbd7", " {;} Nbd7", " {\n% x} Nbd7", "{}Nbd7", &deep],
        ),
        (
            " Nbd7",
            &[" {see\n[Event \"x\"]\n[Site \"y\"]\n\n1. e4 e5 1-0\n} Nbd7", " {a\n[%clk 0:01:00]} Nbd7"],
        ),
        (
            " Nbd7",
            &[
                " {so 1-0\n\n[Event \"x\"]\n\n1. e4 *\n\n1. d4 *\n} Nbd7",
                " {a {nested e4} one} Nbd7",
                " {:-{ } Nbd7",
            ],
        ),
        (
            " Nbd7",
            &[" ; { ( [Event \"x\"] 1-0\nNbd7", "\n% { 1-0\nNbd7", " [%clk 0:01:00] Nbd7", " {\"} Nbd7"],
        ),
        (
            " Nbd7",
            &[
                " Nbd7 (5... O-O 1-0)",
                " Nbd7 (5... -- {)} 6. Z0\n\n)",
                " Nbd7 [5... O-O (5... c6)]",
                " Nbd7 ()",
            ],
        ),
        ("\n\n1. ", &["\n\n{Before the moves} 1. ", "\n{a}\n\n{b}\n1. ", " 1. ", "\n\n; c\n1. "]),
    ]);
}

#[test]
fn whole_games_in_another_case_or_language() {
    let english = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 bxc6 5. Qe2 Rb8 6. O-O Ke7 *";
    let translate = |letters: &str| -> String {
        english.chars().map(|c| "NBRQK".find(c).map_or(c, |at| letters.as_bytes()[at].into())).collect()
    };
    let mut forms = vec![english.to_lowercase(), english.to_uppercase()];
    forms.extend(["SLTDK", "CFTDR", "CATDR", "CBTDR", "PLTDK"].map(translate));
    assert_eq!(outline(english), [Ok(12)]);
    for form in forms {
        assert_eq!(read(&form), read(english), "{form}");
    }
}

#[test]
fn no_word_of_a_main_line_is_dropped() {
    let cases = [
        ("1. e4 e5 2. Nf9 Nc9 3. d4", Reason::UnreadableMove),
        ("1. e4 e5 2. Кf3 Кc6 3. d4", Reason::UnreadableMove),
        ("1. e4 e5 2. ?? ?? 3. d4", Reason::UnreadableMove),
        ("1. e4 e5 2. ... Nc6", Reason::IllegalMove),
        ("1. e4 e5 2. 7163 2836 3. d4", Reason::UnreadableMove),
        ("1. P-K4 P-K4", Reason::UnreadableMove),
        ("1. e4 e5 2. -- -- 3. d4", Reason::NullMove),
        ("1. e4 e5 2. 0000 Z0 3. d4", Reason::NullMove),
        ("1. e4 d5 2. d5", Reason::IllegalMove),
        ("1. e4 e5 2. Nf3 a6 3. bc4", Reason::IllegalMove),
        ("1. e4 e5 2. Re2", Reason::IllegalMove),
        ("1. e4 e5 2. Nc3 a6 3. Ne2", Reason::AmbiguousMove),
        ("1. e4 e5 {open 2. Nf3 Nc6 {shut} 3. d4", Reason::UnclosedComment),
        ("1. e4 e5 {open 2. Nf3 Nc6 {resigns}", Reason::UnclosedComment),
        ("1. e4 e5 2. Nf3) Nc6", Reason::UnreadableMove),
    ];
    let outlines = cases.map(|(moves, _)| (moves, outline(format!("[Event \"?\"]\n{moves} *"))));
    assert_eq!(outlines, cases.map(|(moves, reason)| (moves, vec![Err(reason)])));
    assert_eq!(outline("1. e4 e5 1-0 2. Nf3 * Nc6 1-0"), [Ok(4)]);
}

fn metadata(tags: &str, ending: &str) -> Metadata {
    read(format!("{tags}\n1. e4 e5 {ending}")).remove(0).unwrap().1
}

#[test]
fn a_loss_on_time_a_forfeit_or_a_contradiction_gives_no_outcome() {
    let white = Some(KnownOutcome::Decisive { winner: Color::White });
    assert_eq!(metadata("[Termination \"Normal\"]", "1-0").outcome, white);
    assert_eq!(metadata("[Termination \"ontime won by resignation\"]", "{lost time} 1-0").outcome, white);
    assert_eq!(metadata("[Termination \"timeout7 won by checkmate\"]", "1-0").outcome, white);
    assert_eq!(metadata("[Termination \"disconnected7 a gagné par abandon\"]", "1-0").outcome, white);
    assert_eq!(metadata("", "{Black abandoned all hope} 1-0").outcome, white);
    assert_eq!(metadata("[Termination \"Time forfeit\"]", "1/2-1/2").outcome, Some(KnownOutcome::Draw));
    for (tags, ending) in [
        ("[Termination \"Time forfeit\"]", "1-0"),
        ("[Termination \"a won on time\"]", "1-0"),
        ("", "{Black forfeits on\ntime} 1-0"),
        ("", "1-0 {White wins on time.}"),
        ("[Termination \"a won - game abandoned\"]", "1-0"),
        ("[Termination \"stalled connection\"]", "1-0"),
        ("[Termination \"Abandoned\"]", "1/2-1/2"),
        ("", "{+0.31/15 1s, Black's connection stalls} 1-0"),
        ("", "{Black makes an illegal move: e5e4} 1-0"),
        ("", "{guest forfeits by\ndisconnection} 1-0"),
        ("[Result \"0-1\"]", "1-0"),
        ("[Result \"0-0\"]", "0-0"),
    ] {
        assert_eq!(metadata(tags, ending).outcome, None, "{tags} {ending}");
    }
}

#[test]
fn base_times_and_bots() {
    let base = |control: &str| metadata(&format!("[TimeControl \"{control}\"]"), "*").base_seconds;
    assert_eq!(
        ["60+0", "180", "40/7200:3600", "*30", "1/86400"].map(base),
        [60, 180, 7200, 30, 86400].map(Some)
    );
    assert_eq!(["-", "?", "G/90", "90m+30s", "1:30:00"].map(base), [None; 5]);
    let timed =
        |tags: &str, clock: &str| metadata(tags, &format!("{{[%clk {clock}]}} *")).base_seconds.unwrap();
    for (control, clock, seconds) in [
        ("90+30", "1:30:25", 5400),
        ("40/90+30:30+30", "1:29:01", 5400),
        ("3+2", "0:03:01.5", 180),
        ("90+30", "0:02:00", 90),
        ("1+30", "0:00:31", 1),
        ("180+2", "0:03:00", 180),
    ] {
        assert_eq!(timed(&format!("[TimeControl \"{control}\"]"), clock), seconds, "{control} {clock}");
    }
    assert_eq!(timed("[WhiteTimeControl \"10\"] [BlackTimeControl \"7\"]", "0:07:00"), 420);
    let has_bot = |tag| metadata(tag, "*").has_bot;
    let tags =
        ["[BlackTitle \"BOT\"]", "[WhiteIsComp \"Yes\"]", "[WhiteType \"program\"]", "[WhiteTitle \"GM\"]"];
    assert_eq!(tags.map(has_bot), [true, true, true, false]);
}

#[test]
fn single_moves() {
    let position = parse_fen("r3k3/1P6/8/8/2p5/1P6/8/R3KB2 w Q -").unwrap();
    let uci = |text| {
        parse_move(&position, text).map(|played| played.to_uci(shakmaty::CastlingMode::Standard).to_string())
    };
    let cases =
        [("bxc4", "b3c4"), ("Bxc4", "f1c4"), ("12. ♗e2!", "f1e2"), ("be2", "f1e2"), ("0-0-0+", "e1c1")];
    for (text, expected) in
        cases.into_iter().chain([("B7A8N", "b7a8n"), ("b8=R", "b7b8r"), ("b7b8b", "b7b8b")])
    {
        assert_eq!(uci(text).as_deref(), Some(expected), "{text}");
    }
    assert_eq!(["", "b8", "Bb4", "Kc1", "O-O", "b4 Kd7", "--", "c4"].map(uci), [const { None }; 8]);
}

#[test]
fn a_pasted_game_needs_no_tags_result_or_moves() {
    let plies = |text| parse_pgn(text).unwrap().first.game.moves.len();
    assert_eq!(
        ["1. e4 e5 2. Nf3", "e2e4 e7e5", "e4", "1. e4", "[FEN \"8/8/8/8/8/k7/8/K6R w\"]"].map(plies),
        [3, 2, 1, 1, 0]
    );
    assert_eq!(super::message(parse_pgn("1. e4\ne5 2. Ke3")), "illegal move on line 2: 2. Ke3");
}
