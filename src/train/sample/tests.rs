use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use shakmaty::{Chess, Color, KnownOutcome, Position, Role};

use super::*;
use crate::chess::board::{BitInstructions, PackedMove, gain, see_ge};
use crate::chess::{parse_fen, parse_move};
use crate::data::{Filters, Games};
use crate::net::Placement;
use crate::support::progress::Monitor;

static BUNDLED: LazyLock<Games> = LazyLock::new(|| {
    Games::bundled(&Filters::default(), &std::env::temp_dir(), &Monitor::default()).unwrap()
});

const OPTIONS: Options = Options {
    kind: SampleKind::Triplets,
    quiet_leaves: true,
    mirror: true,
    with_p: true,
    with_outcome: true,
    with_later: false,
    lifted_pairs: 0.0,
    skip_plies: 4,
    thin_plies: 0,
    validation_fraction: 0.1,
    batch: 20_000,
    seed: 5,
};

fn batches(options: Options, threads: usize, steps: std::ops::Range<u64>) -> Vec<Vec<Sample>> {
    let mut batches = Vec::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let keep = |batch: &[Sample]| {
        batches.push(batch.to_vec());
        Ok(ControlFlow::Continue(()))
    };
    // Tests that compare numbers of threads thus compare both ways of drawing too.
    let drawing = if threads == 1 { Drawing::InTurn } else { Drawing::Meanwhile };
    pool.install(|| {
        Sampler::new(&BUNDLED, options, &SourceMix::default()).unwrap().feed(steps, drawing, keep)
    })
    .unwrap();
    batches
}

fn drawn(kind: SampleKind, fen: &str, played: &str, seed: u64) -> Option<Sample> {
    let p = parse_fen(fen).unwrap();
    let q = after(fen, played);
    let choice = Some((&p, parse_move(&p, played).unwrap()));
    let result = Some(KnownOutcome::Decisive { winner: Color::White });
    let at = plies::Ply { position: &q, choice, result, score: None, game: 0, ply: 1, progress: 0.0 };
    triplets::TripletMaker::new(Options { kind, ..OPTIONS }, Vec::new())
        .sample(&at, &mut Generator::seed_from_u64(seed))
}

fn quiet_leaf(position: &Chess) -> Option<Chess> {
    quiescence::leaf(position, BitInstructions::detect(), Chess::clone)
}

fn after(fen: &str, line: &str) -> Chess {
    let mut position = parse_fen(fen).unwrap();
    line.split_whitespace().for_each(|m| position.play_unchecked(parse_move(&position, m).unwrap()));
    position
}

#[test]
fn batches_depend_on_seed_and_step_and_not_on_threads() {
    let whole = batches(OPTIONS, 1, 0..5);
    assert_eq!(whole.len(), 5);
    assert!(whole.iter().all(|batch| batch.len() == OPTIONS.batch));
    assert!(whole[2..] == batches(OPTIONS, 3, 2..5));
    assert!(whole[0] != whole[1] && whole[0] != whole[3]);
    assert!(whole[..1] != batches(Options { seed: 6, ..OPTIONS }, 2, 0..1));
}

#[test]
fn feeding_may_start_and_end_inside_a_block() {
    let options = Options { batch: 1000, ..OPTIONS };
    let whole = batches(options, 2, 0..20);
    assert!(whole[5..19] == batches(options, 2, 5..19));
    assert!(batches(options, 2, 5..5).is_empty());

    let mut fed = 0;
    let until_ten = |_: &[Sample]| {
        fed += 1;
        Ok(if fed == 10 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    Sampler::new(&BUNDLED, options, &SourceMix::default())
        .unwrap()
        .feed(0..20, Drawing::InTurn, until_ten)
        .unwrap();
    assert_eq!(fed, 10);
}

#[test]
fn no_game_is_on_both_sides() {
    // Past ply 60, a position names its game.
    let options = Options { kind: SampleKind::Choices, skip_plies: 60, ..OPTIONS };
    let crowded = |samples: &[Sample]| -> HashSet<Placement> {
        let all = samples.iter().flat_map(Sample::queries).map(|(placement, _)| *placement);
        all.filter(|placement| placement.occupied().count() > 12).collect()
    };
    let training = crowded(&batches(options, 2, 0..9).concat());
    let validation =
        crowded(&Sampler::new(&BUNDLED, options, &SourceMix::default()).unwrap().validation(5000).unwrap());
    assert!(validation.len() > 2000);
    // A few games were published twice, with different last moves.
    assert!(validation.intersection(&training).count() < validation.len() / 100);

    let held_out = (0..100_000).filter(|&hash| is_held_out(Some(hash), 0.1)).count();
    assert!((9_700..10_300).contains(&held_out), "{held_out}");
}

#[test]
fn a_shuffle_takes_each_game_once_and_spreads_neighbours() {
    for length in [1, 2, 3, 16, 1000] {
        let mut order: Vec<u64> = (0..length).map(|index| shuffle::permute(index, length, 9)).collect();
        order.sort();
        assert!(order.into_iter().eq(0..length));
    }
    let tenths: HashSet<u64> =
        (0..100).map(|index| shuffle::permute(index, 1_000_000, 9) / 100_000).collect();
    assert_eq!(tenths.len(), 10);
}

#[test]
fn r_is_any_legal_move_but_the_one_played() {
    let fen = "7k/8/8/8/8/8/8/K7 w - - 0 1";
    let mut seen = HashSet::new();
    for seed in 0..40 {
        let Some(Sample::Triplet(triplet)) = drawn(SampleKind::Triplets, fen, "Kb2", seed) else { panic!() };
        assert_eq!(triplet.q.placement, Placement::of(&after(fen, "Kb2")));
        assert_eq!(triplet.outcome, Some(0.0), "White won, and Black moves in q");
        seen.insert(triplet.r.unwrap().placement);
    }
    assert_eq!(seen, ["Ka2", "Kb1"].map(|m| Placement::of(&after(fen, m))).into());
}

#[test]
fn forced_moves_and_mates_give_no_triplet() {
    assert_eq!(drawn(SampleKind::Triplets, "7k/8/8/8/8/8/7r/K7 w - - 0 1", "Kb1", 0), None);
    let back_rank = "3r2k1/5ppp/8/8/8/8/8/K2R4 w - - 0 1";
    assert_eq!(drawn(SampleKind::Triplets, back_rank, "Rxd8#", 0), None);
    let Some(Sample::Triplet(missed)) = drawn(SampleKind::Triplets, back_rank, "Rc1", 0) else { panic!() };
    assert_eq!(missed.p, None);
}

#[test]
fn a_leaf_with_the_other_side_to_move_flips_the_sign() {
    let fen = "7k/8/2p5/8/8/8/8/K2Q4 w - - 0 1";
    let Some(Sample::Triplet(triplet)) = drawn(SampleKind::Positions, fen, "Qd5", 0) else { panic!() };
    assert_eq!(triplet.q, Leaf { placement: Placement::of(&after(fen, "Qd5 cxd5")), sign: -1.0 });
}

#[test]
fn quiet_leaves_follow_gains_and_leave_even_trades() {
    for (fen, line) in [
        ("7k/8/2p5/3p4/4P3/8/8/K7 w - - 0 1", ""),
        ("7k/8/2p5/3n4/4P3/8/8/K7 w - - 0 1", "exd5 cxd5"),
        ("8/1P6/7k/8/8/8/8/K7 w - - 0 1", "b8=Q"),
        ("7k/8/8/3pP3/8/8/8/K7 w - d6 0 1", "exd6"),
        ("r6k/8/8/8/8/2p5/N7/K7 w - - 0 1", ""),
    ] {
        assert_eq!(quiet_leaf(&after(fen, "")), Some(after(fen, line)), "{fen}");
    }
    let fork = "7k/5Npp/3q4/8/8/8/8/K7 b - - 0 1";
    assert_eq!(quiet_leaf(&after(fork, "")), Some(after(fork, "Kg8 Nxd6")));
}

#[test]
fn quiet_leaves_equal_those_of_a_plain_search() {
    /// The material won, and where.
    fn plain(position: &Chess, plies: u32, checked: &mut bool) -> (i32, Option<Chess>) {
        let mut moves: Vec<_> = position.legal_moves().into_iter().map(PackedMove::from).collect();
        *checked |= plies > 0 && position.is_check();
        let mut best = (0, Some(position.clone()));
        if position.is_check() && (plies < 8 || moves.is_empty()) {
            best = (i32::MIN / 2 + plies as i32, None);
        } else {
            let gains = |m: &PackedMove| m.promotion().map_or(m.is_noisy(), |role| role == Role::Queen);
            moves.retain(|m| plies < 8 && gains(m) && see_ge(position, *m, 0));
        }
        moves.sort_by_key(|&m| (-gain(m), m.role(), !m.0));
        for m in moves {
            let (reply, leaf) = plain(&position.clone().play(m.into()).unwrap(), plies + 1, checked);
            let value = if leaf.is_some() { gain(m) - reply } else { -reply };
            if value > best.0 {
                best = (value, leaf);
            }
        }
        best
    }
    let mut moved = 0;
    let mut check = |position: &Chess, _| {
        let mut checked = false;
        let fast = quiet_leaf(position);
        let slow = plain(position, 0, &mut checked).1;
        // The fast search passes over a move that takes too little, though with check it may force more.
        assert!(fast == slow || checked, "{}", crate::chess::fen(position));
        moved += u32::from(fast == slow && fast.as_ref() != Some(position));
    };
    (0..300).for_each(|index| BUNDLED.get(index).unwrap().replay(&mut check).unwrap());
    assert!(moved > 4_900, "{moved}");
}

#[test]
fn a_position_that_looks_quiet_nearly_always_is_and_most_quiet_ones_look_so() {
    let mut positions = Vec::new();
    for index in 0..300 {
        BUNDLED.get(index).unwrap().replay(|position, _| positions.push(position.clone())).unwrap();
    }
    let is_quiet = |position: &&Chess| quiet_leaf(position).as_ref() == Some(position);
    let looks_quiet = |position: &&Chess| lone::looks_quiet(&Placement::of(position));
    let both = positions.iter().filter(is_quiet).filter(looks_quiet).count() as f64;
    let of_those_that_look_so = both / positions.iter().filter(looks_quiet).count() as f64;
    let of_the_quiet = both / positions.iter().filter(is_quiet).count() as f64;
    assert!(of_those_that_look_so > 0.94 && of_the_quiet > 0.88, "{of_those_that_look_so} {of_the_quiet}");
    assert!(!positions.iter().filter(looks_quiet).any(Chess::is_check));
}

#[test]
fn a_lone_position_gives_the_same_sample_quickly_as_from_its_board() {
    let mut rows = String::new();
    for index in 0..20 {
        let mut ply = 0;
        let row = |position: &Chess, _| {
            ply += 1;
            let score =
                crate::engine::eval::Material::balance(position) * position.turn().fold_wb(1, -1) + ply;
            let result = ["1.0", "0.5", "0.0"][(1 - (score / 100).signum()) as usize];
            rows += &format!("{} | {score} | {result}\n", crate::chess::fen(position));
        };
        BUNDLED.get(index).unwrap().replay(row).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lone.txt");
    std::fs::write(&path, rows).unwrap();
    let games = Games::open(&[path], &Filters::default(), folder.path(), &Monitor::default()).unwrap();

    let scale = triplets::SourceScale { end: games.len(), centipawns_per_logit: Some(150.0) };
    let maker = triplets::TripletMaker::new(OPTIONS, vec![scale]);
    let mut compared = 0;
    for number in 0..games.len() {
        let game = games.get(number).unwrap();
        let position = game.start();
        let Some(lone) = games.lone_position(number, BitInstructions::detect()) else {
            assert!(position.legal_ep_square().is_some());
            continue;
        };
        assert_eq!(lone.placement, Placement::of(&position));
        assert_eq!(lone.split_hash, games.split_hash(number, &game));
        if let plies::Quickly::Taken(quick) = maker.quick_sample(&lone, number)
            && quiet_leaf(&position).as_ref() == Some(&position)
        {
            let mut slow = None;
            let take = |at: &plies::Ply, rng: &mut Generator| slow = maker.sample(at, rng);
            plies::take_plies(&game, number, 7, &OPTIONS, &mut Generator::seed_from_u64(0), take).unwrap();
            assert_eq!(Some(quick), slow);
            compared += 1;
        }
    }
    assert!(compared > games.len() / 2);
}

#[test]
fn the_other_move_is_each_legal_one_equally_often() {
    let mut rng = Generator::seed_from_u64(1);
    let mut check = |position: &Chess, played| {
        let mut counts: HashMap<_, _> = position.legal_moves().into_iter().map(|m| (m, 0)).collect();
        counts.remove(&played);
        for _ in 0..200 * counts.len() {
            *counts.get_mut(&random_move::draw(position, played, &mut rng).unwrap()).unwrap() += 1;
        }
        assert!(counts.values().all(|count| (125..280).contains(count)), "{counts:?}");
    };
    (0..8).for_each(|index| BUNDLED.get(index).unwrap().replay(&mut check).unwrap());
}

#[test]
fn a_choice_lists_each_output_once_with_the_played_one_first() {
    let Some(Sample::Choice(choice)) = drawn(SampleKind::Choices, "8/P7/7k/8/8/8/8/7K w - - 0 1", "a8=N", 0)
    else {
        panic!()
    };
    assert_eq!((choice.moves[0], choice.moves.len()), (48 * 64 + 56, 4));
}

fn first_triplets(options: Options) -> Vec<Triplet> {
    let samples =
        Sampler::new(&BUNDLED, options, &SourceMix::default()).unwrap().first_training(20_000).unwrap();
    samples.iter().filter_map(Sample::triplet).cloned().collect()
}

#[test]
fn a_later_leaf_is_the_next_q_of_the_same_game() {
    let triplets = first_triplets(Options { with_later: true, with_p: false, ..OPTIONS });
    assert!(triplets.iter().all(|triplet| triplet.p.is_none()));
    let linked: Vec<_> = triplets.windows(2).filter(|pair| pair[0].later.is_some()).collect();
    assert!((17_000..19_000).contains(&linked.len()), "{}", linked.len());
    for pair in linked {
        assert_eq!((pair[0].later, pair[0].outcome), (Some(pair[1].q), pair[1].outcome));
        assert!(pair[0].progress < pair[1].progress);
    }
}

#[test]
fn a_lifted_pair_ranks_the_board_with_the_extra_piece_higher_for_its_owner() {
    let triplets = first_triplets(Options { lifted_pairs: 0.25, ..OPTIONS });
    let pairs: Vec<_> = triplets.iter().filter(|triplet| triplet.outcome.is_none()).collect();
    assert!((3_700..4_300).contains(&pairs.len()), "{}", pairs.len());
    let lead = |Leaf { placement, sign }: Leaf| {
        sign * (placement.occupied().count() as f32
            - 2.0 * placement.by_color(!placement.turn).count() as f32)
    };
    for pair in pairs {
        assert_eq!(lead(pair.r.unwrap()) - lead(pair.q), 1.0);
        assert_eq!((pair.q.placement.kings().count(), pair.r.unwrap().placement.kings().count()), (2, 2));
    }
}

#[test]
fn odds_are_given_only_by_a_side_that_did_not_win_and_only_of_one_piece_on_a_full_board() {
    let triplets = first_triplets(Options { lifted_pairs: 0.25, ..OPTIONS });
    let at_odds: Vec<_> = triplets.iter().filter(|triplet| triplet.gives_odds).collect();
    assert!(at_odds.len() > 200, "{}", at_odds.len());
    for pair in at_odds {
        let played = triplets.iter().find(|triplet| triplet.origin == pair.origin).unwrap();
        let whole = pair.r.unwrap();
        assert!(whole.placement == played.q.placement && whole.placement.occupied().count() >= 20);
        assert_eq!(pair.q.placement.by_role()[0], whole.placement.by_role()[0], "no pawn is lifted");
        let win_for_the_giver = if whole.sign == played.q.sign { 1.0 } else { 0.0 };
        assert_ne!(played.outcome.unwrap(), win_for_the_giver);
    }
}

#[test]
fn thinning_leaves_fewer_opening_positions() {
    let [all, thinned] = [0, 24].map(|thin_plies| {
        let triplets = first_triplets(Options { thin_plies, ..OPTIONS });
        triplets.iter().filter(|triplet| triplet.q.placement.occupied().count() == 32).count()
    });
    assert!(thinned > all / 4 && thinned < 2 * all / 3, "{thinned} of {all}");
}
