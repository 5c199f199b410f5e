//! `tercet play` over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{TERCET, finish, unfinished_run};

const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

struct Server {
    process: Child,
    host: String,
}

impl Server {
    fn start(players: &[&str]) -> Self {
        let mut command = Command::new(TERCET);
        let mut process = command
            .args(["play", "--port", "0", "--json"])
            .args(players)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().to_owned();
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self { process, host: url["http://".len()..].trim_end_matches('/').to_owned() }
    }

    fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn exchange(&self, request: &str) -> (u16, String) {
        let mut answer = String::new();
        self.send(request).read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.exchange(&format!("GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.host))
    }

    fn request(&self, route: &str, body: &Value) -> String {
        let host = &self.host;
        let body = body.to_string();
        let headers =
            format!("Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        format!("POST /api/{route} HTTP/1.1\r\n{headers}\r\n\r\n{body}")
    }

    /// The last line of the answer, which is all of it unless an engine thinks aloud.
    fn ask(&self, route: &str, body: Value) -> Value {
        let (status, text) = self.exchange(&self.request(route, &body));
        let answer: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
        assert_eq!(status == 200, answer.get("error").is_none(), "{status}: {answer}");
        answer
    }

    /// The saved form of `text`, and the remark on loading it.
    fn load_and_save(&self, text: &str) -> [String; 2] {
        let loaded = self.ask("load", json!({ "text": text }));
        let remark = loaded["remark"].as_str().unwrap_or_else(|| panic!("{text}: {loaded}")).to_owned();
        [self.ask("save", loaded)["pgn"].as_str().unwrap().to_owned(), remark]
    }

    fn error(&self, route: &str, body: Value) -> String {
        self.ask(route, body)["error"].as_str().unwrap().to_owned()
    }
}

/// A loaded game without variations, as the page sends the line on its board.
fn line(loaded: &Value) -> Value {
    let moves: Vec<_> = loaded["nodes"].as_array().unwrap()[1..].iter().map(|node| &node["move"]).collect();
    json!({ "fen": loaded["fen"], "moves": moves, "tags": loaded["tags"] })
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn every_kind_of_end_is_announced() {
    let server = Server::start(&[]);
    for (fen, moves, result, reason) in [
        (MATE_IN_ONE, "Ra8", "1-0", "checkmate"),
        ("startpos", "f3 e5 g4 d8h4", "0-1", "checkmate"),
        ("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "Qg6", "1/2-1/2", "stalemate"),
        ("7k/8/8/8/8/8/1r6/KN6 w - - 0 1", "Kxb2", "1/2-1/2", "insufficient material"),
        ("7k/8/8/8/8/8/8/KR6 w - - 99 80", "Rb2", "1/2-1/2", "fifty-move rule"),
        ("startpos", "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "1/2-1/2", "threefold repetition"),
    ] {
        let mut moves: Vec<_> = moves.split(' ').collect();
        let end = |moves: &[&str]| {
            let mut answer = server.ask("game", json!({ "fen": fen, "moves": moves }));
            assert!(answer["positions"].is_array(), "{answer}");
            answer["end"].take()
        };
        assert_eq!(end(&moves), json!({ "result": result, "reason": reason }));
        moves.pop();
        assert_eq!(end(&moves), Value::Null);
    }
}

#[test]
fn bad_games_get_a_reason() {
    let server = Server::start(&[]);
    assert!(server.error("game", json!({ "moves": ["e4", "Ke7"] })).contains("Ke7"));
    assert!(server.error("game", json!({ "moves": vec!["Nf3"; 5000] })).contains("longer than the limit"));
    assert!(
        server
            .error("load", json!({ "text": "8/8/8/8/8/8/8/K7 w - - 0 1" }))
            .contains("Black's king is missing")
    );
    assert!(server.error("load", json!({ "text": "1. e4 e5 2. Ke3" })).contains("Ke3"));
    assert!(
        server
            .error("think", json!({ "moves": ["f3", "e5", "g4", "Qh4"], "player": "random" }))
            .contains("the game is over")
    );
}

#[test]
fn a_saved_game_loads_as_it_was() {
    let server = Server::start(&[]);
    let tags = [["White", "A \"B\" \\ Réti"], ["ECO", "A00"]];
    let saved =
        server.ask("save", json!({ "fen": MATE_IN_ONE, "nodes": [{}, { "move": "Ra8" }], "tags": tags }));
    assert!(saved["pgn"].as_str().unwrap().contains("1. Ra8# 1-0"), "{saved}");
    let loaded = server.ask("load", json!({ "text": saved["pgn"] }));
    assert_eq!((&loaded["fen"], &line(&loaded)["moves"]), (&json!(MATE_IN_ONE), &json!(["a1a8"])));
    assert_eq!(loaded["tags"][4], json!(tags[0]));
    assert_eq!(server.ask("save", loaded), saved);
}

#[test]
fn annotations_are_saved_as_they_were_written() {
    let server = Server::start(&[]);
    for movetext in [
        "{Before} 1. e4!? $14 {a} {b} 1... e5 $1 (1... c5 2. Nf3 (2. c3) 2... d6) *",
        "1. e4 ({Or} 1. d4?! d5) (1. c4) 1... e5 *",
        "1. e4 {“½ – ♘” <p>&nbsp; ❤\u{fe0f}} 1... e5 {it's\n\n[White \"x\"]\n% 1-0 ( ;} *",
        "1. e4 e5 (1... c5 2. -- Qa5 3. c3) 2. Nf3 {[%clk 0:03:00]} *",
        "1. e4 e5 (1... e5 2. Nf3) 0-1",
        "{No moves} *",
    ] {
        let tags = "[Event \"“A” – B\"]\n[Site \"O’Kelly \\\"C\\\" (1. d4) {x}\"]\n";
        let [saved, remark] = server.load_and_save(&format!("{tags}\n{movetext}").replace('\n', "\r\n"));
        assert!(saved.starts_with(tags) && saved.ends_with(&format!("\"]\n\n{movetext}\n\n")), "{saved}");
        assert_eq!(remark, "");
    }
}

#[test]
fn other_forms_of_annotation_are_saved_in_the_standard_one() {
    let server = Server::start(&[]);
    for (text, movetext, remark) in [
        ("1.e4± f5?? +- 2.Qh5+! N", "1. e4 $16 f5?? $18 2. Qh5+! $146 *", ""),
        ("1. e4 ; a } 1-0\ne5 {b {c} d}", "1. e4 { a ) 1-0} 1... e5 {b (c) d} *", ""),
        ("1. e4 e5 1-0 {Black resigns}", "1. e4 e5 {Black resigns} 1-0", ""),
        ("1. e4 e5 1-0\n\n{Black’s flag}\n; fell\n", "1. e4 e5 {Black’s flag} { fell} 1-0", ""),
        ("1. e4 e5 1-0\n{On time}\n\n[White \"B\"]\n1. d4 *", "1. e4 e5 {On time} 1-0", "first game"),
        ("1. e4 e5 1-0 {On time}\nWhat a game", "1. e4 e5 {On time} 1-0", "left out: \"What a game\""),
        ("{From a book}\n[White \"A\"]\n1. e4 *", "1. e4 *", "left out: \"{From a book}\""),
        ("[FEN \"4k3/p7/8/8/8/8/8/4K3 w - e6 0 1\"]\n1. Kd1 *", "1. Kd1 *", "passed e6"),
        ("[FEN \"4k3/p7/8/8/8/8/8/4K3 w K - 0 1\"]\n1. Kd1 *", "1. Kd1 *", "Castling rights"),
        ("4k3/8/8/4p3/8/8/8/4K3 w - e6 0 1 Kd1", "1. Kd1 *", ""),
        ("1. Sf3 [1. Sc3 d5] Sf6", "1. Nf3 (1. Nc3 d5) 1... Nf6 *", ""),
        ("1. e4 (1. d4 (1. c4)) e5", "1. e4 (1. d4) (1. c4) 1... e5 *", ""),
        ("My game:\n1. e4 (see below) e5 ({hm})", "1. e4 {see below} 1... e5 {hm} *", "My game:"),
        ("1. e4 (1. d4 d5 2. Ke3 (2. c4) e6) e5", "1. e4 (1. d4 d5 {2. Ke3 (2. c4) e6}) 1... e5 *", "Ke3"),
        ("4k3/8/8/8/8/8/4P3/4K3 w – – 0 1 1. e4 {it’s 'so'}\n", "1. e4 {it’s 'so'} *", ""),
    ] {
        let [saved, told] = server.load_and_save(text);
        assert!(saved.ends_with(&format!("\n\n{movetext}\n\n")), "{text}: {saved}");
        assert!(told.contains(remark) && told.is_empty() == remark.is_empty(), "{text}: {told}");
    }
}

#[test]
fn a_tree_past_the_limits_or_out_of_shape_is_refused() {
    let server = Server::start(&[]);
    let deep = format!("1. e4 {}{} *", "(1. d4 ".repeat(101), ")".repeat(101));
    let wide = format!("1. e4 {} *", "(1. d4) ".repeat(10_000));
    for (text, cause) in [(deep, "nested deeper"), (wide, "plies in all")] {
        assert!(server.error("load", json!({ "text": text })).contains(cause), "{cause}");
    }
    for (nodes, cause) in [
        (json!([]), "root"),
        (json!([{}, { "move": "e4", "parent": 1 }]), "comes before"),
        (json!([{}, { "move": "e4", "marks": ["1-0"] }]), "no mark"),
    ] {
        assert!(server.error("save", json!({ "nodes": nodes })).contains(cause), "{cause}");
    }
}

#[test]
fn an_engine_plays_on_after_a_null_move() {
    let server = Server::start(&[]);
    let body = json!({ "moves": ["f3", "e5", "g4", "0000", "0000"], "player": "material", "depth": 2 });
    assert_eq!(server.ask("think", body)["move"], "d8h4");
}

#[test]
fn a_result_after_the_moves_counts_without_its_tag() {
    let server = Server::start(&[]);
    let loaded = server.ask("load", json!({ "text": "1. e4 e5 0-1" }));
    assert_eq!(server.ask("game", line(&loaded))["end"]["result"], "0-1");
}

#[test]
fn a_loaded_game_keeps_its_result() {
    let server = Server::start(&[]);
    let repetition = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8";
    for (text, result, remark) in [
        ("[White \"A\"] [Black \"B\"] 1. e4 e5 2. Nf3 1-0", "1-0", ""),
        ("[Event \"[x] 0-1\"]\n[Result \"*\"]\n1. e4 ½–½\n", "1/2-1/2", ""),
        ("1. e4 {not 1-0} (1. d4 1-0) e5 ; 1-0\n0-1", "0-1", ""),
        ("[White \"A\"]\n1. e4 0-1\n\n[White \"B\"]\n1. d4 1-0", "0-1", "first game"),
        ("[White \"A\"]\n1. e4 *\n\n1. d4 1-0", "*", "first game"),
        ("[Result \"1-0\"]\n1. e4 0-1", "1-0", "the tag's 1-0 counts"),
        ("[Result \"*\"]\n1. f3 e5 2. g4 Qh4# *", "*", ""),
        (&format!("{repetition} 0-1"), "0-1", ""),
        (&format!("[Result \"*\"]\n{repetition} *"), "*", ""),
    ] {
        let loaded = server.ask("load", json!({ "text": text }));
        let told = loaded["remark"].as_str().unwrap();
        assert!(told.contains(remark) && told.is_empty() == remark.is_empty(), "{text}: {told}");
        let saved = server.ask("save", loaded)["pgn"].take();
        assert!(saved.as_str().unwrap().trim_end().ends_with(&format!(" {result}")), "{text}: {saved}");
    }
}

#[test]
fn nothing_beside_a_fen_is_dropped_in_silence() {
    let server = Server::start(&[]);
    let board = "r3k2r/8/8/8/8/8/8/R3K3";
    for (form, fields, moves, remark) in [
        ("@\r\nb Qkq\n- 3 9", "b Qkq - 3 9", "", ""),
        ("FEN: “@_b_Qkq_-_3_9”", "b Qkq - 3 9", "", ""),
        ("@ b Qkq - 3 9\n\n9... O-O 10. Kd2", "b Qkq - 3 9", "e8g8 e1d2", ""),
        ("position fen @ b Qkq - 3 9 moves e8g8 e1d2", "b Qkq - 3 9", "e8g8 e1d2", ""),
        ("@ b Qkq - Kd7", "b Qkq - 0 1", "e8d7", ""),
        ("@", "w - - 0 1", "", "nobody may castle"),
        ("@ b KQkq -", "b Qkq - 0 1", "", "Castling rights"),
        ("@ b Qkq e3 0 1", "b Qkq - 0 1", "", "passed e3"),
        ("@ b Qkq E5 0 1 Kd7", "b Qkq - 0 1", "e8d7", "passed e5"),
        ("@ b Qkq - ce 12; bm Kd7;", "b Qkq - 0 1", "", "left out: ce 12"),
        ("@ b - - 0 1\n8/8/8/8/8/8/8/K1k5 w", "b - - 0 1", "", "left out: 8/8"),
        ("@ b - - 0 1\nBlack to win", "b - - 0 1", "", "left out: Black"),
    ] {
        let loaded = server.ask("load", json!({ "text": form.replace('@', board) }));
        assert_eq!(loaded["fen"], format!("{board} {fields}"), "{form}");
        assert_eq!(line(&loaded)["moves"], json!(moves.split_whitespace().collect::<Vec<_>>()), "{form}");
        let told = loaded["remark"].as_str().unwrap();
        assert!(told.contains(remark) && told.is_empty() == remark.is_empty(), "{form}: {told}");
    }
    for (form, cause) in [
        ("rnbqkbnr/ppp", "cut short"),
        ("rnbqk", "eight ranks"),
        (r"8\8\k7\8\8\8\8\K7 w", r"ranks, not \"),
        ("@ b - - 0 1\nKe6", "line 2"),
    ] {
        let message = server.error("load", json!({ "text": form.replace('@', board) }));
        assert!(message.contains(cause), "{form}: {message}");
    }
}

#[test]
fn chess960_castling_is_told_from_a_step_of_the_king() {
    let server = Server::start(&[]);
    let fen = "r4k1r/8/8/8/8/8/8/R4K1R w HAha - 0 1";
    let typed =
        ["O-O", "f1h1", "Kg1", "f1g1"].map(|text| server.ask("move", json!({ "fen": fen, "text": text })));
    assert_eq!(typed.map(|mut answer| answer["move"].take()), ["f1h1", "f1h1", "f1g1", "f1g1"]);
    let saved = server.ask("save", json!({ "fen": fen, "nodes": [{}, { "move": "f1h1" }] }))["pgn"].take();
    assert!(saved.as_str().unwrap().contains("[Variant \"fischerandom\"]"), "{saved}");
    let loaded = server.ask("load", json!({ "text": saved }));
    assert_eq!((&loaded["fen"], &line(&loaded)["moves"]), (&json!(fen), &json!(["f1h1"])));
}

#[test]
fn a_net_is_labelled_by_its_run() {
    let scratch = tempfile::tempdir().unwrap();
    let runs = ["a/seed", "b/seed", "runs/default"].map(|name| unfinished_run(scratch.path().join(name)));
    runs.iter().for_each(|run| finish(run, "default.safetensors"));
    let [a, b, default] = runs.map(|run| run.display().to_string());
    let given = [format!("{a}/"), format!("{b}/final.safetensors,depth=2"), default, format!("{a},name=x/y")];
    let offers = Server::start(&given.each_ref().map(String::as_str)).get("/api/players").1;
    let offers: Value = serde_json::from_str(&offers).unwrap();
    let labels =
        [4, 5, 6, 7].map(|index| offers["players"][index]["label"].as_str().unwrap().replace('\\', "/"));
    assert_eq!(labels, ["a/seed", "b/seed/final,depth=2", "runs/default", "x/y"]);
    assert_eq!(offers["players"][4]["name"], given[0]);
}

#[test]
fn the_lens_scores_for_white_and_ranks_for_the_mover() {
    let server = Server::start(&[]);
    let game = server.ask("game", json!({ "moves": ["e4", "d5", "exd5"] }));
    let last = &game["positions"][3];
    assert_eq!(
        (&last["scores"]["material"]["text"], &last["quiet_scores"]["material"]["text"]),
        (&json!("+1.00"), &json!("+0.00"))
    );
    let lens = server.ask("lens", json!({ "fen": last["fen"] }));
    assert_eq!(lens["ranking"]["material"][0]["san"], "Qxd5");
    assert_eq!(lens["ranking"]["learned"].as_array().unwrap().len(), last["legal"].as_array().unwrap().len());
    assert_eq!(lens["worth"].as_object().unwrap().len(), 29);
}

#[test]
fn captures_without_end_give_a_score_marked_as_rough() {
    let server = Server::start(&[]);
    let lens = server.ask("lens", json!({ "fen": "rnbqkbnr/qqqqqqqq/8/8/8/8/QQQQQQQQ/RNBQKBNR w - - 0 1" }));
    let ranked = lens["ranking"]["material"].as_array().unwrap();
    assert!(ranked.iter().any(|entry| entry["score"]["text"].as_str().unwrap().starts_with('≈')));
    assert!(ranked.iter().all(|entry| entry["score"]["centipawns"].as_i64().unwrap().abs() < 10_000));
}

#[test]
fn every_player_and_search_moves() {
    let engine = format!("uci:'{}',name=outside,depth=2", env!("CARGO_BIN_EXE_tercet-uci"));
    let server = Server::start(&[&engine, "material,depth=2,name=default"]);
    let think = |player: &str, search: Option<&str>| {
        let body = json!({ "fen": MATE_IN_ONE, "player": player, "search": search, "depth": 2 });
        server.ask("think", body)["move"].as_str().unwrap().to_owned()
    };
    for player in ["default", "heuristic", "material", "outside", "default (2)"] {
        assert_eq!(think(player, None), "a1a8", "{player}");
    }
    for search in ["full", "basic", "alphabeta", "minimax"] {
        assert_eq!(think("material", Some(search)), "a1a8", "{search}");
    }
    let legal = server.ask("game", json!({ "fen": MATE_IN_ONE }))["positions"][0]["legal"].take();
    let chosen = ["policy", "topk", "mcts"].map(|search| think("heuristic", Some(search)));
    for chosen in chosen.into_iter().chain([think("random", None)]) {
        assert!(legal.as_array().unwrap().contains(&json!(chosen)), "{chosen}");
    }
}

#[test]
fn a_request_chooses_only_among_what_is_offered() {
    let server = Server::start(&[]);
    for player in ["checkpoints/default.safetensors", "uci:tercet-uci", "material,depth=1"] {
        assert!(server.error("think", json!({ "player": player })).contains("on offer"));
        assert!(server.error("game", json!({ "net": player })).contains("on offer"));
    }
    assert!(
        server
            .error("think", json!({ "player": "material", "search": "full,k=2" }))
            .contains("unknown search")
    );
    assert!(
        server.error("think", json!({ "player": "material", "movetime": 60_000 })).contains("10 seconds")
    );
    assert_eq!([server.get("/").0, server.get("/app.js").0, server.get("/../Cargo.toml").0], [200, 200, 404]);
}

#[test]
fn other_sites_are_refused() {
    let server = Server::start(&[]);
    let request = server.request("game", &json!({}));
    let status = |from: &str, to: &str| server.exchange(&request.replace(from, to)).0;
    let origin = |origin: &str| status("Content-Type", &format!("Origin: {origin}\r\nContent-Type"));
    assert_eq!(origin(&format!("http://{}", server.host)), 200);
    assert_eq!(["http://site.example", "http://127.0.0.1:1", "null"].map(origin), [403; 3]);
    assert_eq!(status("127.0.0.1", "localhost"), 200);
    assert_eq!(status("127.0.0.1", "127.0.0.1.site.example"), 403);
    assert_eq!(status("Host", "Other"), 403);
    assert_eq!(status("application/json", "text/plain"), 415);
}

#[test]
fn slow_and_huge_requests_hold_up_no_others() {
    let server = Server::start(&[]);
    let request = server.request("game", &json!({}));
    let stalled: Vec<_> = (0..20).map(|cut| server.send(&request[..request.len() - 1 - cut])).collect();
    let thinking =
        server.send(&server.request("think", &json!({ "player": "material", "movetime": 10_000 })));
    assert_eq!(server.exchange(&request.replace("Length: 2", "Length: 99999999999999")).0, 413);
    assert_eq!(server.exchange(&server.request("load", &json!({ "text": " ".repeat(2 << 20) }))).0, 413);
    assert_eq!(server.get(&"/x".repeat(50_000)).0, 431);
    assert_eq!(server.exchange("hello\r\n\r\n").0, 400);
    assert_eq!(
        server.exchange(&request.replace("Host", &format!("{}Host", "A: b\r\n".repeat(9_000)))).0,
        200
    );
    assert_eq!(server.exchange(&request).0, 200);
    drop((stalled, thinking));
}

#[test]
fn a_search_stops_with_its_page() {
    let server = Server::start(&[]);
    let request = server.request("think", &json!({ "player": "material", "movetime": 10_000 }));
    // More than may run at once: each gets its turn only because an earlier one has stopped.
    for _ in 0..6 {
        let mut status = String::new();
        BufReader::new(server.send(&request)).read_line(&mut status).unwrap();
        assert!(status.contains("200"), "{status}");
    }
}
