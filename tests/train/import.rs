//! An engine author's own net: `tercet import`, and what can then be done with it.

use super::*;

const TABLE: &str = "0,0,1,1,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2";
const FENS: [&str; 4] = [
    QUEEN_UP,
    "r1bqk2r/pp2bppp/2n1pn2/2pp4/3P1B2/2N1PN2/PPPQ1PPP/2KR1B1R w kq - 0 8",
    "2r3k1/p3bp1p/2Bp1np1/4p3/1r6/B1R5/P1PP1P1P/R5K1 b - - 0 1",
    "8/1k3p2/8/4P3/8/8/5R2/6K1 b - - 0 50",
];

fn tercet(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(TERCET);
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// Writes `mine.bin`, in which two neurons count material for the two sides. Its output weights are as large
/// as readers allow, and its first layer has one weight beyond the usual bound.
fn write_material_net(folder: &TempDir) {
    let mut numbers: Vec<i16> = Vec::new();
    for row in 0..768 {
        let worth = [4, 12, 12, 20, 36, 0, -4, -12, -12, -20, -36, 0][row / 64];
        let spare = if row == 0 { 700 } else { 0 };
        numbers.extend([worth, -worth, spare]);
    }
    numbers.extend([128, 128, 0]);
    numbers.extend([127, -127, 0, -127, 127, 0]);
    numbers.push(400);
    let mut bytes: Vec<u8> = numbers.into_iter().flat_map(i16::to_le_bytes).collect();
    bytes.resize(bytes.len().next_multiple_of(64), b'!');
    fs::write(folder.path().join("mine.bin"), bytes).unwrap();
}

#[test]
fn a_simple_file_is_a_player_as_it_is_and_comes_back_from_an_import() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_material_net(&folder);
    let imported = json(&mut tercet(&folder, "import mine.bin -o mine.safetensors"));
    // The bias alone: 400 x 400 / (255 x 64).
    assert_eq!([&imported["hidden"], &imported["start"]], [3, 9]);
    for net in ["mine.bin", "mine.safetensors"] {
        // (2 x 127 x (140^2 - 116^2) / 255 + 400) x 400 / (255 x 64), though a lone knight cannot win.
        assert_eq!(score(&path(net), "4k3/8/8/8/8/8/8/1N2K3 w - - 0 1"), 159);
    }
    assert_eq!(json(&mut tercet(&folder, "match mine.bin random --games 2 --depth 1"))["games"], 2);
    json(&mut tercet(&folder, "export mine.safetensors -o again.bin"));
    assert!(fs::read(path("again.bin")).unwrap() == fs::read(path("mine.bin")).unwrap());

    json(&mut tercet(&folder, "import mine.bin -o large.safetensors --scale 4000"));
    assert!(score(&path("large.safetensors"), QUEEN_UP) > 2_000);
    refused(&mut tercet(&folder, "import mine.bin -o mine.safetensors"), &["--overwrite"]);
    refused(&mut tercet(&folder, "import mine.bin -o mine.bin --overwrite"), &["is an input"]);
    refused(&mut tercet(&folder, "import mine.safetensors -o other"), &["safetensors file"]);
    refused(&mut tercet(&folder, "import mine.bin -o other --output-buckets 8"), &["mine.bin", "width"]);
    refused(&mut tercet(&folder, "import mine.bin -o other --king-buckets 0,x"), &["`x`"]);
    assert!(!path("other").exists());
}

/// It is an import, with all that format 3 added. The scores are those of the manual's reader.
#[test]
fn a_stored_checkpoint_of_format_3_keeps_its_scores() {
    let net = Path::new("tests/data/imported-v3.safetensors");
    assert_eq!(FENS.map(|fen| score(net, fen)), [141, -27, -9, 107]);
}

#[test]
fn a_net_with_buckets_trains_exports_and_imports_to_the_same_scores() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    let command = format!(
        "train nnue --steps 300 --out run --set model.hidden=16 --set train.batch=512 --set train.device=cpu \
         --set model.activation=crelu --set model.mirror=true --set model.king_buckets={TABLE} \
         --set model.output_buckets=2 --games"
    );
    json(tercet(&folder, &command).arg(&*STORE));
    let exported = json(&mut tercet(&folder, "export run -o net.bin --scale 200"));
    let flags = format!("--scale 200 --activation crelu --mirror --king-buckets {TABLE} --output-buckets 2");
    json(&mut tercet(&folder, &format!("import net.bin -o net.safetensors {flags}")));
    let rounding = exported["rounding_error"]["max_centipawns"].as_f64().unwrap().ceil() as i64;
    assert!(rounding < 40, "{exported}");
    for fen in FENS {
        let difference = score(&path("net.safetensors"), fen) - score(&path("run"), fen);
        assert!(difference.abs() <= rounding + 2, "{fen}: {difference}, {exported}");
    }
    refused(&mut tercet(&folder, "eval net.bin --fen startpos"), &["tercet import"]);
}

#[test]
fn fine_tuning_starts_from_the_nets_scores_and_gives_a_file_for_the_same_engine() {
    for backend in BACKENDS {
        let folder = TempDir::new().unwrap();
        let path = |name: &str| folder.path().join(name);
        write_material_net(&folder);
        let fine_tune = |out: &str, flags: &str| {
            let command = format!(
                "train nnue --set train.init=mine.bin --out {out} --set train.batch=512 --set train.device=cpu \
                 --set train.backend={backend} {flags} --games"
            );
            json(tercet(&folder, &command).arg(&*STORE))
        };
        let first = fine_tune("first", "--steps 5");
        for fen in FENS {
            let before = score(&path("mine.bin"), fen);
            let after = score(&path("first"), fen);
            assert!((after - before).abs() <= 5 + before.abs() / 50, "{fen}: {before} became {after}");
        }
        // Its pawn is 50 centipawns, and about half a logit of the result. `outcome_scale` is a fifth.
        let centipawns_per_logit = first["scale"]["centipawns_per_logit"].as_f64().unwrap();
        assert!((10.0..35.0).contains(&centipawns_per_logit), "{first}");

        let flags = "--steps 60 --lr 0.01 --set train.checkpoint_every=30";
        assert_eq!(fine_tune("longer", flags)["scale"], first["scale"]);
        assert_eq!(json(&mut tercet(&folder, "export longer -o tuned.bin"))["scale"], 400);
        let bytes = fs::read(path("tuned.bin")).unwrap();
        let numbers: Vec<i16> = bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        assert_eq!(bytes.len() as u64, path("mine.bin").metadata().unwrap().len());
        assert!(numbers[2] > 600, "the large weight was clipped to {}", numbers[2]);
        let output = &numbers[769 * 3..771 * 3];
        assert!(output.iter().all(|weight| weight.abs() <= 127) && output[0] > 100, "{output:?}");

        // Resuming needs nothing of the engine's file.
        let unbroken = fs::read(path("longer/final.safetensors")).unwrap();
        for file in ["longer/final.safetensors", "mine.bin"] {
            fs::remove_file(path(file)).unwrap();
        }
        assert_eq!(json(&mut tercet(&folder, "train longer --resume"))["resumed_from"], 30);
        assert!(fs::read(path("longer/final.safetensors")).unwrap() == unbroken);
    }
}

#[test]
fn an_export_that_is_not_simple_names_the_flags_that_read_it_again() {
    let folder = TempDir::new().unwrap();
    let mut export = Command::new(TERCET);
    export.args(["export", "tests/data/imported-v3.safetensors", "--scale", "777", "-o"]);
    let printed = export.arg(folder.path().join("net.bin")).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(printed.contains("`tercet import` with --scale 777"), "{printed}");
}
