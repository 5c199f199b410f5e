//! The fast paths against the plain forward pass, and the checkpoint reader against damage.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};

use super::simd::Isa;
use super::test_positions::{positions, random_game};
use super::*;

fn architecture(hidden: &[usize]) -> Architecture {
    Architecture {
        head: Head::Value,
        inputs: InputSets::PIECES,
        encoding: Encoding::Planes,
        mirror: true,
        hidden: hidden.to_vec(),
        activation: Activation::Elu,
        skip: true,
        both_sides: false,
        king_buckets: Vec::new(),
        output_buckets: 1,
    }
}

fn architectures() -> impl Strategy<Value = Architecture> {
    let hidden = prop::collection::vec(1_usize..70, 0..5);
    let activation =
        prop::sample::select(&[Activation::Elu, Activation::Relu, Activation::Crelu, Activation::Screlu][..]);
    (hidden, activation, any::<[bool; 7]>()).prop_map(
        |(hidden, activation, [signed, mirror, skip, both_sides, rich, by_king, by_count])| {
            let both_sides = both_sides && !hidden.is_empty();
            let shape = Architecture {
                output_buckets: if by_count && !hidden.is_empty() { 20 } else { 1 },
                inputs: if rich { InputSets::ALL } else { InputSets::PIECES },
                encoding: if signed { Encoding::Signed } else { Encoding::Planes },
                activation,
                mirror,
                skip,
                both_sides,
                ..architecture(&hidden)
            };
            if by_king && !rich {
                let king_buckets = (0..if mirror { 32 } else { 64 }).map(|square| square % 3).collect();
                return Architecture { king_buckets, encoding: Encoding::Planes, skip: false, ..shape };
            }
            shape
        },
    )
}

/// Weights of about the size that training leaves, with biases and a skip.
fn weights(architecture: &Architecture, seed: u64) -> Weights {
    let mut rng = Generator::seed_from_u64(seed);
    let mut weights = Weights::zeros(architecture);
    weights.tensors.iter_mut().for_each(|tensor| tensor.fill_with(|| rng.random_range(-0.3..0.3)));
    let facts = architecture.piece_rows() * architecture.widths()[1];
    weights.tensors[0][facts..].iter_mut().for_each(|weight| *weight /= 10.0);
    weights
}

fn position(fen: &str) -> Chess {
    fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap()
}

fn checkpoint(architecture: &Architecture) -> Checkpoint {
    let metadata =
        Metadata { scale: Scale::UNFITTED, quantisation: None, training: Provenance::default(), nnue: None };
    Checkpoint { weights: weights(architecture, 1), metadata }
}

const GAME_SEEDS: std::ops::Range<u64> = 0..12;

#[test]
fn the_random_games_hold_every_special_move() {
    let plies: Vec<_> = GAME_SEEDS.flat_map(random_game).collect();
    assert!(plies.iter().any(|(_, m)| m.is_castle()));
    assert!(plies.iter().any(|(_, m)| m.is_en_passant()));
    assert!(plies.iter().any(|(_, m)| m.is_promotion()));
    let views: std::collections::HashSet<_> =
        plies.iter().map(|(p, _)| Placement::of(p).view(p.turn(), true).index()).collect();
    assert_eq!(views.len(), View::ALL.len());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn incremental_values_equal_fresh_ones_on_every_path(shape in architectures(), seed: u64, game in GAME_SEEDS) {
        let weights = weights(&shape, seed);
        let portable = Network::new(&weights, Scale::UNFITTED, Isa::Portable).unwrap();
        for path in Isa::available() {
            let network = Network::new(&weights, Scale::UNFITTED, path).unwrap();
            let mut kept = network.accumulators();
            for (position, _) in random_game(game) {
                let fresh = portable.logit(&position, &mut portable.accumulators());
                prop_assert_eq!(network.logit(&position, &mut kept).to_bits(), fresh.to_bits(), "{}", path.name());
            }
        }
    }

    #[test]
    fn quantised_values_are_close_to_plain_ones(shape in architectures(), seed: u64, game in GAME_SEEDS) {
        let weights = weights(&shape, seed);
        let network = Network::new(&weights, Scale::UNFITTED, Isa::best()).unwrap();
        let mut accumulators = network.accumulators();
        for (position, _) in random_game(game).iter().step_by(5) {
            let plain = weights.forward(&Placement::of(position))[0];
            let tolerance = if shape.inputs == InputSets::PIECES { 0.02 } else { 0.1 };
            prop_assert!((network.logit(position, &mut accumulators) - plain).abs() < tolerance);
        }
    }

    #[test]
    fn a_position_and_its_colour_flipped_twin_score_alike(shape in architectures(), game in GAME_SEEDS) {
        let network = Network::new(&weights(&shape, game), Scale::UNFITTED, Isa::best()).unwrap();
        let mut accumulators = network.accumulators();
        for (position, _) in random_game(game) {
            let setup = position.to_setup(EnPassantMode::Legal).into_mirrored();
            let twin: Chess = setup.position(CastlingMode::Standard).unwrap();
            prop_assert_eq!(network.logit(&position, &mut accumulators), network.logit(&twin, &mut accumulators));
        }
    }

    #[test]
    fn priors_are_the_softmax_of_the_plain_outputs(shape in architectures(), game in GAME_SEEDS) {
        prop_assume!(!shape.hidden.is_empty());
        let weights = weights(&Architecture { head: Head::Policy, skip: false, both_sides: false, output_buckets: 1, ..shape.clone() }, game);
        let policies: Vec<_> = Isa::available().into_iter().map(|path| Policy::new(&weights, path).unwrap()).collect();
        for (position, _) in random_game(game).iter().step_by(25).filter(|(_, m)| !m.is_promotion()) {
            let moves = position.legal_moves();
            let view = Placement::of(position).view(position.turn(), shape.mirror);
            let outputs = weights.forward(&Placement::of(position));
            let odds: Vec<f32> = moves.iter().map(|&m| outputs[usize::from(view.move_index(m))].exp()).collect();
            let priors = policies[0].priors(position, &moves);
            prop_assert_eq!(priors.len(), moves.len());
            for (prior, odd) in priors.iter().zip(&odds) {
                prop_assert!((prior - odd / odds.iter().sum::<f32>()).abs() < 1e-4);
            }
            prop_assert!(policies.iter().all(|policy| policy.priors(position, &moves) == priors));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_checkpoint_is_refused_or_reads_the_same(at in 0_usize..1200, far: bool, flip in 1_u8.., cut: bool) {
        let whole = checkpoint(&architecture(&[2]));
        let mut bytes = whole.encode(Precision::F32).unwrap();
        let at = if far { at * 7919 % bytes.len() } else { at };
        if cut { bytes.truncate(at) } else { bytes[at] ^= flip }
        // Only the header's padding can change without harm.
        prop_assert!(Checkpoint::decode(&bytes).map_or(true, |read| !cut && read == whole));
    }

    #[test]
    fn arbitrary_bytes_are_no_checkpoint(length: u64, short: bool, tail: Vec<u8>) {
        let length = if short { length % 64 } else { length };
        let bytes = [&length.to_le_bytes()[..], b"{", &tail].concat();
        prop_assert!(Checkpoint::decode(&bytes).is_err());
    }
}

#[test]
fn weights_that_fit_a_byte_lose_nothing_to_being_packed() {
    for width in [40, 128, 192, 384] {
        let shape =
            Architecture { inputs: InputSets::ALL, activation: Activation::Relu, ..architecture(&[width]) };
        let mut weights = Weights::zeros(&shape);
        let mut rng = Generator::seed_from_u64(1);
        // With few enough of them, the sums' unit divides theirs.
        let mut byte = || if rng.random_bool(0.03) { rng.random_range(-127..=127_i8) } else { 0 };
        weights.tensors[0].fill_with(|| f32::from(byte()) / 256.0);
        weights.tensors[0][..width].fill(127.0 / 256.0);
        weights.tensors[2].fill_with(|| rng.random_range(-0.3..0.3));
        for path in Isa::available() {
            let network = Network::new(&weights, Scale::UNFITTED, path).unwrap();
            let mut accumulators = network.accumulators();
            for (position, _) in random_game(0) {
                let plain = weights.forward(&Placement::of(&position))[0];
                assert!((network.logit(&position, &mut accumulators) - plain).abs() < 5e-3, "{width}");
            }
        }
    }
}

#[test]
fn features_are_numbered_as_documented() {
    // Black moves, so ranks flip; its king is on the queenside, so files do too.
    let position = position("1k6/p7/8/8/8/8/8/4K2R b - - 0 1");
    let [mut active, _] = architecture(&[]).encoder().active(&Placement::of(&position));
    active.sort();
    assert_eq!(active, [15, 5 * 64 + 6, 9 * 64 + 56, 11 * 64 + 59]);
    assert_eq!(Encoding::Signed.row(9 * 64 + 56), (3 * 64 + 56, -1.0));
}

#[test]
fn the_fullest_board_cannot_overflow() {
    let shape = Architecture { skip: false, ..architecture(&[64]) };
    let mut weights = Weights::zeros(&shape);
    weights.tensors[0].fill(50.0);
    weights.tensors[2].fill(-3.0);
    let network = Network::new(&weights, Scale::UNFITTED, Isa::best()).unwrap();
    let logit = network.logit(&Chess::default(), &mut network.accumulators());
    assert!((logit / (32.0 * 50.0 * 64.0 * -3.0) - 1.0).abs() < 1e-3, "{logit}");

    weights.tensors[0].fill(100.0);
    let error = Network::new(&weights, Scale::UNFITTED, Isa::best()).err().unwrap();
    assert!(error.to_string().contains("overflow"), "{error}");
}

#[test]
fn no_board_overflows_when_every_input_pushes_one_way() {
    let shape = Architecture { inputs: InputSets::ALL, skip: false, ..architecture(&[]) };
    let mut weights = Weights::zeros(&shape);
    weights.tensors[0].fill(2.0);
    let network = Network::new(&weights, Scale::UNFITTED, Isa::best()).unwrap();
    for position in positions() {
        assert_eq!(
            network.logit(&position, &mut network.accumulators()),
            weights.forward(&Placement::of(&position))[0]
        );
    }
}

#[test]
fn a_checkpoint_with_another_version_of_a_set_is_refused() {
    let whole = checkpoint(&Architecture { inputs: InputSets::ALL, ..architecture(&[]) });
    let bytes = whole.encode(Precision::F32).unwrap();
    assert_eq!(Checkpoint::decode(&bytes).unwrap(), whole);
    let mut header: serde_json::Map<_, _> = tensor_file::TensorFile::decode(&bytes).unwrap().body().unwrap();
    header.retain(|key, _| key != "format" && key != "checksum");
    header["input_versions"]["pawns"] = 99.into();
    let other = tensor_file::encode(
        tensor_file::PLAIN_FORMAT,
        &header,
        tensor_file::named("", &whole.weights),
        Precision::F32,
    )
    .unwrap();
    assert!(Checkpoint::decode(&other).unwrap_err().to_string().contains("version 99 of the inputs `pawns`"));
}

#[test]
fn only_a_checkpoint_that_needs_format_3_states_it() {
    let header = |shape: Architecture| {
        let bytes = checkpoint(&shape).encode(Precision::F32).unwrap();
        tensor_file::TensorFile::decode(&bytes).unwrap().body::<serde_json::Value>().unwrap()
    };
    let plain = Architecture { skip: false, ..architecture(&[2]) };
    assert_eq!(header(plain.clone())["format"], 2);
    assert!(!header(plain.clone()).to_string().contains("buckets"));
    assert_eq!(header(Architecture { activation: Activation::Crelu, ..plain.clone() })["format"], 3);
    assert_eq!(header(Architecture { king_buckets: vec![0; 32], ..plain.clone() })["format"], 3);
    assert_eq!(header(Architecture { output_buckets: 2, ..plain })["format"], 3);
}

#[test]
fn a_stored_queen_is_passed_over() {
    let plain = checkpoint(&architecture(&[2]));
    let bytes = plain.encode(Precision::F32).unwrap();
    let mut header: serde_json::Map<_, _> = tensor_file::TensorFile::decode(&bytes).unwrap().body().unwrap();
    header.retain(|key, _| key != "format" && key != "checksum");
    for queen in [368.7.into(), serde_json::Value::Null] {
        header["scale"]["queen"] = queen;
        let tensors = tensor_file::named("", &plain.weights);
        let stored =
            tensor_file::encode(tensor_file::PLAIN_FORMAT, &header, tensors, Precision::F32).unwrap();
        assert_eq!(Checkpoint::decode(&stored).unwrap(), plain);
    }
}

#[test]
fn a_queen_gets_nearly_all_of_a_promotion() {
    let shape = Architecture { head: Head::Policy, skip: false, ..architecture(&[4]) };
    let policy = Policy::new(&Weights::zeros(&shape), Isa::best()).unwrap();
    let position = position("7k/P7/8/8/8/8/8/7K w - - 0 1");
    let moves = position.legal_moves();
    let priors = policy.priors(&position, &moves);
    assert_eq!(priors.len(), 3 + 4);
    for (m, prior) in moves.iter().zip(priors) {
        match m.promotion() {
            None => assert!((prior - 0.25).abs() < 1e-6),
            Some(role) => assert_eq!(prior > 0.2, role == shakmaty::Role::Queen),
        }
    }
}

#[test]
fn checkpoints_come_back_whole_or_as_halves() {
    let whole = checkpoint(&architecture(&[5, 3]));
    assert_eq!(Checkpoint::decode(&whole.encode(Precision::F32).unwrap()).unwrap(), whole);
    let halves = Checkpoint::decode(&whole.encode(Precision::F16).unwrap()).unwrap();
    assert_eq!(halves.weights.architecture, whole.weights.architecture);
    assert_ne!(halves.weights, whole.weights, "halves are rounded");
    let pairs = halves.weights.tensors.iter().flatten().zip(whole.weights.tensors.iter().flatten());
    assert!(pairs.into_iter().all(|(half, full)| (half - full).abs() < 2e-4));
}

#[test]
fn wrong_files_are_refused_by_name_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let value = checkpoint(&architecture(&[2])).encode(Precision::F32).unwrap();
    let policy = checkpoint(&Architecture { head: Head::Policy, skip: false, ..architecture(&[2]) });
    let mut newer = value.clone();
    newer[memchr::memmem::find(&value, br#"format\":2"#).unwrap() + 9] = b'4';
    let mut flipped = value.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let mut huge = checkpoint(&architecture(&[]));
    (huge.weights.architecture.hidden, huge.weights.tensors) = (vec![16_000; 8], Vec::new());
    let cases = [
        (Vec::new(), "empty"),
        (b"[Event \"?\"]\n1. e4 *".to_vec(), "not a Tercet checkpoint"),
        ([&2_u64.to_le_bytes()[..], b"{}"].concat(), "not a Tercet checkpoint"),
        (value[..value.len() - 1].to_vec(), "cut short"),
        (flipped, "checksum"),
        (newer, "newer"),
        (huge.encode(Precision::F32).unwrap(), "limit"),
        (policy.encode(Precision::F16).unwrap(), "policy network"),
    ];
    let path = folder.path().join("net.safetensors");
    for (bytes, cause) in cases {
        std::fs::write(&path, bytes).unwrap();
        let message = format!("{:#}", Network::load(&path).err().unwrap());
        assert!(message.contains("net.safetensors") && message.contains(cause), "{message}");
    }
    std::fs::write(&path, value).unwrap();
    assert!(format!("{:#}", Policy::load(&path).err().unwrap()).contains("not a policy"));
}
