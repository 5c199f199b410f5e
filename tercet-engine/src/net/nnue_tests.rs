//! Engines' files, made here by hand, through import and export.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use shakmaty::Chess;

use super::test_positions::random_game;
use super::*;

const WIDTH: usize = 12;

/// Every mix of activation, mirroring and buckets, and some unusual constants.
fn layouts() -> Vec<NnueLayout> {
    let mut layouts = Vec::new();
    for (activation, output_buckets) in
        [(Activation::Screlu, 1), (Activation::Crelu, 3), (Activation::Screlu, 8)]
    {
        for (mirror, squares) in [(false, 0), (true, 0), (false, 64), (true, 32)] {
            let king_buckets = (0..squares).map(|square| square % 5).collect();
            let format = match activation {
                Activation::Crelu => NnueFormat { qa: 181, qb: 50, scale: 340, padding: None },
                _ => NnueFormat::default(),
            };
            layouts.push(NnueLayout { activation, mirror, king_buckets, output_buckets, format });
        }
    }
    layouts
}

/// A file in which neuron 0 counts material, and the others add noise.
fn file(layout: &NnueLayout) -> Vec<u8> {
    let mut rng = Generator::seed_from_u64(1);
    let mut numbers: Vec<i16> = Vec::new();
    for row in 0..768 * buckets::king_bucket_count(&layout.king_buckets) {
        numbers.push([3, 9, 9, 15, 27, 0, -3, -9, -9, -15, -27, 0][row / 64 % 12]);
        numbers.extend((1..WIDTH).map(|_| rng.random_range(-20..=20)));
    }
    numbers.extend([100; WIDTH]);
    for _ in 0..layout.output_buckets {
        for material in [127, -127] {
            numbers.push(material);
            numbers.extend((1..WIDTH).map(|_| rng.random_range(-2..=2)));
        }
    }
    numbers.extend((0..layout.output_buckets).map(|_| rng.random_range(-900..900)));
    let mut bytes: Vec<u8> = numbers.into_iter().flat_map(i16::to_le_bytes).collect();
    let padding = bytes.len().next_multiple_of(64) - bytes.len();
    bytes.extend(b"bullet".iter().cycle().take(padding));
    bytes
}

fn import(bytes: &[u8], layout: &NnueLayout) -> Result<Checkpoint, String> {
    Checkpoint::import_bytes(bytes, layout).map_err(|error| format!("{error:#}"))
}

#[test]
fn exporting_an_import_gives_the_same_bytes() {
    for layout in layouts() {
        let bytes = file(&layout);
        let stored = import(&bytes, &layout).unwrap().encode(Precision::F32).unwrap();
        assert!(memchr::memmem::find(&stored, br#"format\":3"#).is_some());
        assert!(Checkpoint::decode(&stored).unwrap().export(None).unwrap().bytes() == bytes, "{layout:?}");
    }
    let simple = NnueLayout::default();
    let unpadded = &file(&simple)[..2 * (771 * WIDTH + 1)];
    assert!(import(unpadded, &simple).unwrap().export(None).unwrap().bytes() == unpadded);
}

/// The file's reader shares nothing with the encoder, so this checks the turning of rows and outputs.
#[test]
fn an_import_computes_what_its_file_does() {
    for layout in layouts() {
        let bytes = file(&layout);
        let file = NnueFile::read(&bytes, &layout).unwrap();
        let checkpoint = import(&bytes, &layout).unwrap();
        let network = Network::from_checkpoint(&checkpoint).unwrap();
        let mut accumulators = network.accumulators();
        let scale = layout.format.scale as f32;
        for (position, _) in (0..3).flat_map(random_game) {
            let exact = file.score(&position);
            let plain = scale * checkpoint.weights.forward(&Placement::of(&position))[0];
            let played = scale * network.logit(&position, &mut accumulators);
            assert!((plain - exact as f32).abs() < 1.1, "{layout:?}: {plain} is not {exact}");
            assert!((played - plain).abs() < 3.0, "{layout:?}: {played} is not {plain}");
            assert_eq!(network.original().unwrap().score(&position), exact);
        }
    }
}

#[test]
fn a_misreading_is_refused_with_what_to_check() {
    let simple = NnueLayout::default();
    let bytes = file(&simple);
    let with = |edit: &dyn Fn(&mut [[u8; 2]])| {
        let mut bytes = bytes.clone();
        edit(bytes.as_chunks_mut().0);
        import(&bytes, &simple).unwrap_err()
    };
    assert!(with(&|numbers| numbers[771 * WIDTH] = 30_000_i16.to_le_bytes()).contains("far from level"));
    assert!(with(&|numbers| numbers.fill([0; 2])).contains("a queen a worth of 0"));
    let forget_kingside = |numbers: &mut [[u8; 2]]| {
        for square in (0..64).filter(|square| square % 8 >= 4) {
            numbers[(5 * 64 + square) * WIDTH..][..WIDTH].fill([0; 2]);
        }
    };
    assert!(with(&forget_kingside).contains("with mirroring"));
    assert!(with(&|numbers| numbers[771 * WIDTH + 1..][..3].fill([0; 2])).contains("bytes of padding"));
    for size in [0, 1, 64, bytes.len() - 1] {
        assert!(import(&bytes[..size], &simple).unwrap_err().contains("fit no width"), "{size}");
    }
    let bucketed = NnueLayout { output_buckets: 8, ..simple.clone() };
    assert!(import(&file(&bucketed), &simple).unwrap_err().contains("output buckets"));
    let short_table = NnueLayout { king_buckets: vec![0; 32], ..simple };
    assert!(import(&bytes, &short_table).unwrap_err().contains("32 numbers with mirroring"));
}

#[test]
fn a_simple_file_loads_as_it_is_and_another_points_to_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.bin");
    std::fs::write(&path, file(&NnueLayout::default())).unwrap();
    let network = Network::load(&path).unwrap();
    assert!(network.original().unwrap().score(&Chess::default()).abs() < 100);

    std::fs::write(&path, file(&NnueLayout { output_buckets: 8, ..NnueLayout::default() })).unwrap();
    let message = format!("{:#}", Network::load(&path).err().unwrap());
    assert!(message.contains("mine.bin") && message.contains("tercet import"), "{message}");
}

#[test]
fn buckets_are_numbered_as_documented() {
    let outputs =
        |buckets| [2, 5, 6, 12, 13, 29, 30, 32].map(|pieces| buckets::output_bucket(buckets, pieces));
    assert_eq!(outputs(8), [0, 0, 1, 2, 2, 6, 7, 7]);
    assert_eq!(outputs(3), [0, 0, 0, 0, 1, 2, 2, 2]);
    let table: Vec<u8> = (0..32).collect();
    let kings =
        ["a1", "h1", "d2", "e2", "g8"].map(|name| buckets::king_bucket(&table, true, name.parse().unwrap()));
    assert_eq!(kings, [0, 0, 7, 7, 29]);
}
