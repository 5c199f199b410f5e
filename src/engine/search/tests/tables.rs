//! Syzygy tables, with the real ones of three pieces.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::chess::parse_move;

/// An engine with those tables that `keep` accepts, after `damage` to their folder, and the notices.
fn with_tables(keep: &str, damage: impl Fn(&Path)) -> (Engine, Vec<String>, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/syzygy")).unwrap().flatten()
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
