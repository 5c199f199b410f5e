//! Triplets and nets for other programs: `tercet sample` and `tercet export NET`.

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Color, Position};

use super::*;

fn sample(arguments: &str) -> Command {
    let mut command = Command::new(TERCET);
    command.args(["sample", SMALL, "--games"]).arg(&*STORE).args(arguments.split_whitespace());
    command
}

fn position(fen: &Value) -> Chess {
    fen.as_str().unwrap().parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap()
}

fn export(net: &Path, out: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(TERCET);
    command.arg("export").arg(net).arg("-o").arg(out).arg("--overwrite").args(flags);
    command
}

/// A reader of the exported net, from `docs/reference/formats.md`. It gives centipawns for White.
fn read_as_an_engine(bytes: &[u8], width: usize, scale: i64, position: &Chess) -> i64 {
    let numbers: Vec<i16> = bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
    let (rows, rest) = numbers.split_at(768 * width);
    let mut sum = 0;
    for (half, side) in [position.turn(), !position.turn()].into_iter().enumerate() {
        let mut sums = rest[..width].to_vec();
        for (square, piece) in position.board().clone() {
            let square = square as usize ^ if side == Color::Black { 56 } else { 0 };
            let feature = 384 * usize::from(piece.color != side) + 64 * (piece.role as usize - 1) + square;
            sums.iter_mut().zip(&rows[feature * width..]).for_each(|(sum, weight)| *sum += weight);
        }
        for (a, weight) in sums.iter().map(|sum| *sum.clamp(&0, &255)).zip(&rest[(1 + half) * width..]) {
            sum += i64::from(a.checked_mul(*weight).unwrap()) * i64::from(a);
        }
    }
    (sum / 255 + i64::from(rest[3 * width])) * scale / (255 * 64) * position.turn().fold_wb(1, -1)
}

#[test]
fn q_and_r_follow_from_p_by_two_different_moves() {
    let printed = json(&mut sample("-n 200 --net material"));
    let rows = printed["samples"].as_array().unwrap();
    assert_eq!(rows.len(), 200);
    for row in rows {
        let p = position(&row["p"]);
        for (step, board) in [("played", "q"), ("other", "r")] {
            let step = row[step].as_str().unwrap().parse::<SanPlus>().unwrap().san.to_move(&p).unwrap();
            assert_eq!(p.clone().play(step).unwrap(), position(&row[board]));
        }
        assert!(row["played"] != row["other"] && row["q_value"].is_i64(), "{row}");
    }
    let shown = sample("-n 20 --net default").output().unwrap();
    assert_fits_80_columns(&shown);
    assert!(String::from_utf8_lossy(&shown.stdout).contains("its quiet leaf"));
}

#[test]
fn samples_go_to_a_csv_and_mistakes_are_named() {
    let folder = TempDir::new().unwrap();
    json(sample("-n 7 -o").arg(folder.path().join("rows.csv")));
    let text = fs::read_to_string(folder.path().join("rows.csv")).unwrap();
    assert!(text.starts_with("p,q,r,played,other,") && text.lines().count() == 8, "{text}");
    refused(sample("-o").arg(folder.path().join("rows.csv")), &["--overwrite"]);
    assert_eq!(String::from_utf8(sample("-n 7 -o -").output().unwrap().stdout).unwrap(), text);
    refused(sample("-o").arg(folder.path().join("rows.txt")), &[".csv or .npz"]);
    refused(&mut sample("--set objective.triplet_weight=0"), &["does not train on triplets"]);
}

#[test]
fn an_exported_net_reads_as_it_evaluates() {
    let samples = json(&mut sample("-n 12"));
    for backend in BACKENDS {
        let folder = TempDir::new().unwrap();
        let run = folder.path().join("run");
        let out = folder.path().join("net.bin");
        let mut command = Command::new(TERCET);
        command.args(["train", "nnue", "--steps", "300", "--games"]).arg(&*STORE).arg("--out").arg(&run);
        for key in
            ["model.hidden=[32]", "train.batch=512", "train.device=cpu", &format!("train.backend={backend}")]
        {
            command.args(["--set", key]);
        }
        json(&mut command);
        for (flags, tolerance) in [(&[][..], 15), (&["--scale", "100"], 6)] {
            let layout = json(&mut export(&run, &out, flags));
            assert_eq!([&layout["hidden"], &layout["qa"], &layout["qb"]], [32, 255, 64]);
            assert_eq!(layout["scale"], if flags.is_empty() { 400 } else { 100 });
            let stated = layout["rounding_error"]["mean_centipawns"].as_f64().unwrap();
            assert!(stated > 0.0 && stated < f64::from(tolerance as i32), "{layout}");
            let bytes = fs::read(&out).unwrap();
            assert_eq!(bytes.len(), (2 * (771 * 32 + 1_usize)).next_multiple_of(64));
            let mut errors = 0;
            for fen in samples["samples"].as_array().unwrap().iter().map(|row| &row["q_leaf"]) {
                let read = read_as_an_engine(&bytes, 32, layout["scale"].as_i64().unwrap(), &position(fen));
                errors += (read - score(&run, fen.as_str().unwrap())).abs();
            }
            assert!(errors <= 12 * tolerance, "{errors} centipawns in 12 positions");
            for fen in [QUEEN_UP, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR b KQkq - 0 1"] {
                let read =
                    read_as_an_engine(&bytes, 32, layout["scale"].as_i64().unwrap(), &position(&fen.into()));
                let evaluated = score(&run, fen);
                let rounding = layout["rounding_error"]["max_centipawns"].as_f64().unwrap().ceil() as i64;
                assert!(evaluated.abs() > 200, "{fen}: {evaluated}");
                assert!((read - evaluated).abs() <= rounding + 2, "{fen}: {read} and {evaluated}, {layout}");
            }
        }
        refused(&mut export(&run, &out, &["--scale", "1"]), &["need a scale"]);
        refused(&mut export(&run, &run.join("final.safetensors"), &[]), &["is an input"]);
    }
}

#[test]
fn eval_leaves_out_the_games_that_the_net_trained_on() {
    let run = TempDir::new().unwrap();
    json(&mut train(run.path(), "data.validation_fraction=0.1"));
    let eval = |games: &Path, flags: &[&str]| {
        let mut command = Command::new(TERCET);
        let result = json(
            command.arg("eval").arg(run.path()).args(["--positions", "9", "--games"]).arg(games).args(flags),
        );
        ["games", "left_out"].map(|key| result[key].as_u64().unwrap())
    };
    let [kept, left_out] = eval(&STORE, &[]);
    let renamed = run.path().join("renamed");
    assert!((8 * kept..10 * kept).contains(&left_out), "{kept} and {left_out}");
    fs::copy(&*STORE, &renamed).unwrap();
    assert_eq!(eval(&renamed, &[]), [kept, left_out]);
    assert_eq!(eval(&STORE, &["--all-games"]), [kept + left_out, 0]);
    assert_eq!(eval(THREE_GAMES.as_ref(), &[]), [3, 0]);
}

#[test]
fn another_shape_is_refused_with_the_config_that_would_do() {
    let out = TempDir::new().unwrap().path().join("net.bin");
    refused(&mut export("tests/data/run-v1".as_ref(), &out, &[]), &["configs/nnue.toml", "screlu"]);
    refused(&mut export("default".as_ref(), &out, &[]), &["configs/nnue.toml"]);
    refused(&mut export(THREE_GAMES.as_ref(), &out, &[]), &["tercet prepare"]);
}
