use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use super::*;
use crate::data::{Filters, Games};
use crate::net::{Activation, Weights, simd};
use crate::support::progress::Monitor;
use crate::train::config::{Config, Schedule};
use crate::train::loss::reference;
use crate::train::sample::{Sample, Sampler, SourceMix};

static BUNDLED: LazyLock<Games> = LazyLock::new(|| {
    Games::bundled(&Filters::default(), &std::env::temp_dir(), &Monitor::default()).unwrap()
});

/// A plain net under AdamW in f32, and then `settings`. `TERCET_TEST_DEVICE=cuda` takes libtorch to a GPU.
pub(super) fn config(settings: &str) -> Config {
    let device = std::env::var("TERCET_TEST_DEVICE").unwrap_or("cpu".into());
    let overrides: Vec<_> = format!("train.device={device} train.arithmetic=f32 {settings}")
        .split_whitespace()
        .map(String::from)
        .collect();
    Config::load("tests/data/plain.toml".as_ref(), &overrides).unwrap()
}

pub(super) fn start(config: &Config) -> State {
    State::new(Weights::random(&config.model, &mut Generator::seed_from_u64(3)), config)
}

#[track_caller]
pub(super) fn assert_near(actual: Option<f64>, expected: f64) {
    assert!((actual.unwrap() - expected).abs() < 1e-5, "{actual:?} is not {expected}");
}

#[test]
fn schedules_fall_as_documented() {
    let rate = |schedule, done| {
        let optimiser = crate::train::config::Optimiser {
            schedule,
            learning_rate: 1.0,
            warmup_steps: 10,
            ..Config::default().optimiser
        };
        Some(Update::new(&optimiser, done, 100).learning_rate)
    };
    assert_near(rate(Schedule::Constant, 4), 0.5);
    assert_near(rate(Schedule::Constant, 99), 1.0);
    assert_near(rate(Schedule::Linear, 25), 0.75);
    assert_near(rate(Schedule::Cosine, 25), 0.853_553);
    assert_near(rate(Schedule::Exponential, 50), 0.1);
}

/// Every kind of net and objective, with widths that do not fill their vectors.
pub(super) const VARIANTS: [&str; 18] = [
    "model.hidden=[20] model.both_sides=true model.activation=crelu model.skip=false model.output_buckets=8 objective.bootstrap=0.5 \
     model.king_buckets=[0,0,1,2,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3]",
    "model.hidden=[7,5] model.skip=false model.mirror=false model.king_buckets=[0,0,0,0,1,2,2,2,0,0,0,0,0,0,0,0,0,0,0,0,\
     0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]",
    "model.hidden=[20,6] model.both_sides=true model.activation=crelu model.output_buckets=20",
    "model.hidden=[20,8] model.both_sides=true model.inputs=[\"pieces\",\"attacks\",\"mobility\"] objective.bootstrap=0.5",
    "model.hidden=[7] model.encoding=384 model.inputs=[\"pieces\",\"near_king\",\"counts\"]",
    "model.hidden=[7] model.skip=false model.inputs=[\"states\"]",
    "model.hidden=[9] model.head=policy model.skip=false model.inputs=[\"pieces\",\"states\"]",
    "model.hidden=[128,16,8] model.both_sides=true objective.bootstrap=0.5",
    "model.hidden=[50] model.both_sides=true model.activation=screlu model.skip=false optimiser.max_weight=0.09",
    "model.hidden=[70,16,8] model.both_sides=true objective.bootstrap=0.7 objective.outcome_ramp=0.8 objective.lifted_pairs=0.2",
    "model.hidden=[21] model.both_sides=true model.encoding=384 model.mirror=false objective.kappa=0",
    "model.hidden=[200,35,20]",
    "model.hidden=[70,90] model.encoding=384 model.activation=relu objective.kappa=10 optimiser.l2=10",
    "model.hidden=[5] model.skip=false model.mirror=false objective.quiet_leaves=false objective.outcome_weight=0",
    "model.hidden=[]",
    "model.hidden=[16,16,16,16] objective.triplet_weight=0",
    "model.hidden=[40,20] model.head=policy model.skip=false",
    "model.hidden=[9] model.head=policy model.skip=false model.encoding=384",
];

pub(super) fn samples(config: &Config) -> Vec<Sample> {
    let sampler = Sampler::new(&BUNDLED, config.sampling(), &SourceMix::default()).unwrap();
    let samples = sampler.first_training(301).unwrap();
    assert_eq!(samples.len(), 301);
    samples
}

#[cfg(feature = "libtorch")]
fn libtorch_trainer(config: &Config, state: &State) -> Box<dyn Trainer> {
    Box::new(torch::Torch::new(config, state).unwrap())
}

fn fused_trainer(config: &Config, state: &State, path: simd::Isa) -> Box<dyn Trainer> {
    Box::new(fused::Fused::new(config, state, path))
}

/// Each path of the fused backend that this processor has.
fn fused_trainers(config: &Config, state: &State) -> Vec<Box<dyn Trainer>> {
    simd::Isa::available().into_iter().map(|path| fused_trainer(config, state, path)).collect()
}

/// Every trainer that this build has.
fn trainers(config: &Config, state: &State) -> Vec<Box<dyn Trainer>> {
    let mut trainers = Vec::new();
    #[cfg(feature = "libtorch")]
    trainers.push(libtorch_trainer(config, state));
    trainers.extend(fused_trainers(config, state));
    trainers
}

/// A sample's logits by the plain forward pass.
fn plain_logits(weights: &Weights, sample: &Sample) -> Vec<f32> {
    let mut logits = Vec::new();
    for (placement, outputs) in sample.queries() {
        let all = weights.forward(placement);
        logits.extend(outputs.iter().map(|&output| all[usize::from(output)]));
    }
    logits
}

#[test]
fn every_backend_computes_the_plain_forward_pass() {
    for variant in VARIANTS {
        let config = config(variant);
        let samples = samples(&config);
        for mut trainer in trainers(&config, &start(&config)) {
            // A step gives the biases and the skip values.
            trainer.step(&samples, &Update::new(&config.optimiser, 0, 1)).unwrap();
            let weights = trainer.state().unwrap().weights;
            let few = &samples[..40];
            let plain: Vec<f32> = few.iter().flat_map(|sample| plain_logits(&weights, sample)).collect();
            let logits = trainer.logits(few).unwrap();
            assert_eq!(plain.len(), logits.len());
            assert!(
                plain.iter().zip(logits).all(|(a, b)| (a - b).abs() < 1e-4),
                "{variant}: {}",
                trainer.describe()
            );
        }
    }
}

/// The largest difference, as a share of the largest value.
pub(super) fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert!(a.len() == b.len() && a.iter().chain(b).all(|value| value.is_finite()));
    let largest = a.iter().fold(1e-4_f32, |largest, value| largest.max(value.abs()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max) / largest
}

/// SGD's moment is the gradient itself, plus a share of the one before.
fn with_sgd(variant: &str) -> Config {
    config(&format!("{variant} optimiser.method=sgd optimiser.learning_rate=0.1"))
}

/// The weights' tensors and then their moments, after two steps of SGD.
fn after_two_steps(mut trainer: Box<dyn Trainer>, config: &Config, samples: &[Sample]) -> Vec<Vec<f32>> {
    for step in 0..2 {
        trainer.step(samples, &Update::new(&config.optimiser, step, 10)).unwrap();
    }
    let State { weights, mut moments, .. } = trainer.state().unwrap();
    [weights.tensors, moments.remove(0).tensors].concat()
}

/// The other trainers must learn what the first does, in every variant.
fn assert_learn_alike(trainers: impl Fn(&Config, &State) -> Vec<Box<dyn Trainer>>) {
    for variant in VARIANTS {
        let config = with_sgd(variant);
        let samples = samples(&config);
        let mut trainers = trainers(&config, &start(&config));
        let expected = after_two_steps(trainers.remove(0), &config, &samples);
        assert!(expected.iter().all(|tensor| tensor.iter().any(|&part| part != 0.0)), "{variant}");
        for trainer in trainers {
            let name = trainer.describe();
            let actual = after_two_steps(trainer, &config, &samples);
            assert_eq!(actual.len(), expected.len());
            for (index, (a, b)) in expected.iter().zip(&actual).enumerate() {
                let distance = distance(a, b);
                assert!(distance < 1e-3, "{variant}, {name}: tensor {index} is off by {distance}");
            }
        }
    }
}

#[test]
#[cfg(feature = "libtorch")]
fn fused_gradients_equal_autograds() {
    assert_learn_alike(trainers);
}

/// With libtorch, the test above holds every path to autograd.
#[test]
#[cfg(not(feature = "libtorch"))]
fn the_fused_paths_have_the_same_gradients() {
    assert_learn_alike(fused_trainers);
}

/// The mean reference loss of the plain forward pass at `weights`. A later position is a target, so
/// its value stays what it was at `start`.
fn plain_loss(config: &Config, samples: &[Sample], weights: &Weights, start: &Weights) -> f64 {
    let mut sum = 0.0;
    for sample in samples {
        let mut logits = plain_logits(weights, sample);
        if let Some(later) = sample.triplet().and_then(|triplet| triplet.later) {
            *logits.last_mut().unwrap() = start.forward(&later.placement)[0];
        }
        let logits: Vec<f64> = logits.into_iter().map(f64::from).collect();
        sum += reference::loss(&config.objective, sample, &logits);
    }
    sum / samples.len() as f64
}

/// This needs no autograd, so it holds the gradients to something independent in every build.
#[test]
fn fused_gradients_equal_the_slopes_of_the_reference_loss() {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut rng = Generator::seed_from_u64(4);
    for variant in VARIANTS {
        let mut config = with_sgd(variant);
        config.optimiser.l2 = 0.0;
        let samples = &samples(&config)[..48];
        // A step takes a few sums over the corners of clipped ReLU, where the slope jumps.
        let tolerance = if config.model.activation == Activation::Crelu { 0.05 } else { 0.01 };
        let state = start(&config);
        let mut trainer = fused_trainer(&config, &state, simd::Isa::Portable);
        trainer.step(samples, &Update::new(&config.optimiser, 0, 1)).unwrap();

        for (index, gradient) in trainer.state().unwrap().moments[0].tensors.iter().enumerate() {
            let length = dot(gradient, gradient).sqrt();
            assert!(length > 0.0, "{variant}: tensor {index} has no gradient");
            // The slope along the gradient checks its size. One in a random direction finds parts that it lacks.
            let along: Vec<f32> = gradient.iter().map(|part| part / length).collect();
            let random: Vec<f32> = gradient.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
            for (direction, step) in [(along, 2e-3), (random, 2e-4)] {
                let loss_at = |distance: f32| {
                    let mut moved = state.weights.clone();
                    for (weight, part) in moved.tensors[index].iter_mut().zip(&direction) {
                        *weight += distance * part;
                    }
                    plain_loss(&config, samples, &moved, &state.weights)
                };
                let slope = (loss_at(step) - loss_at(-step)) as f32 / (2.0 * step);
                let error = (slope - dot(gradient, &direction)).abs() / length;
                assert!(error < tolerance, "{variant}: tensor {index} is off by {error}");
            }
        }
    }
}

#[test]
#[cfg(feature = "libtorch")]
fn bf16_gradients_are_near_f32_ones_and_used_where_the_processor_has_them() {
    let [exact, fast] = ["f32", "auto"].map(|arithmetic| {
        let config = config(&format!(
            "model.hidden=[128,128,8] optimiser.method=sgd train.backend=libtorch train.device=cpu train.arithmetic={arithmetic}"
        ));
        let mut trainer = trainer(&config, &start(&config)).unwrap();
        trainer.step(&samples(&config), &Update::new(&config.optimiser, 0, 1)).unwrap();
        trainer.state().unwrap().moments.remove(0).tensors
    });
    assert_eq!(exact != fast, torch::has_bf16());
    assert!(exact.iter().zip(&fast).all(|(a, b)| distance(a, b) < 0.03));
}

#[test]
fn fused_gradients_from_rows_in_bf16_are_near_exact_ones() {
    // Between them, these widths take every size of a run of columns.
    for width in [7, 50, 112, 200, 330] {
        for path in simd::Isa::available() {
            let [exact, fast] = ["f32", "auto"].map(|arithmetic| {
                let config = with_sgd(&format!("model.hidden=[{width},8] train.arithmetic={arithmetic}"));
                after_two_steps(fused_trainer(&config, &start(&config), path), &config, &samples(&config))
            });
            assert!(exact != fast);
            assert!(exact.iter().zip(&fast).all(|(a, b)| distance(a, b) < 0.02), "{width}, {}", path.name());
        }
    }
}

#[test]
fn a_step_is_the_same_on_any_number_of_threads_but_for_rounding() {
    let config = with_sgd("model.hidden=[20,8] model.inputs=[\"pieces\",\"attacks\"]");
    let samples = samples(&config);
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let learn = |mut trainer: Box<dyn Trainer>| {
            trainer.step(&samples, &Update::new(&config.optimiser, 0, 10)).unwrap();
            trainer.logits(&samples).unwrap()
        };
        pool.install(|| trainers(&config, &start(&config)).into_iter().map(learn).collect::<Vec<_>>())
    };
    assert!(on(1).iter().zip(on(5)).all(|(one, five)| distance(one, &five) < 1e-4));
}

#[test]
fn adamw_follows_its_definition_on_every_backend() {
    let config = config("model.hidden=[8] optimiser.schedule=constant optimiser.weight_decay=5");
    let samples = samples(&config);
    for mut trainer in trainers(&config, &start(&config)) {
        let mut before = trainer.state().unwrap();
        for step in 1..=3 {
            trainer.step(&samples, &Update::new(&config.optimiser, step as u64 - 1, 10)).unwrap();
            let after = trainer.state().unwrap();
            let bias = |state: &State| {
                [&state.weights, &state.moments[0], &state.moments[1]].map(|set| set.tensors[1][0])
            };
            let [old_weight, old_mean, old_squares] = bias(&before);
            let [weight, mean, squares] = bias(&after);
            let gradient = (mean - 0.9 * old_mean) / 0.1;
            assert!(gradient.abs() > 1e-6, "with no gradient, any rule would pass");
            assert!(
                distance(&[squares * 1e9], &[(0.999 * old_squares + 0.001 * gradient * gradient) * 1e9])
                    < 1e-3
            );
            let direction =
                mean / (1.0 - 0.9_f32.powi(step)) / ((squares / (1.0 - 0.999_f32.powi(step))).sqrt() + 1e-8);
            assert!((weight - (old_weight * (1.0 - 0.002 * 5.0) - 0.002 * direction)).abs() < 1e-6);
            before = after;
        }
    }
}

#[test]
fn soap_learns_alike_on_every_backend_and_keeps_its_bases_orthonormal() {
    let config = config(
        "model.hidden=[20,6] model.encoding=384 model.both_sides=true optimiser.method=soap optimiser.l2=1",
    );
    let samples = samples(&config);
    let run = |mut trainer: Box<dyn Trainer>| {
        for step in 0..10 {
            trainer.step(&samples, &Update::new(&config.optimiser, step, 100)).unwrap();
        }
        (trainer.logits(&samples).unwrap(), trainer.state().unwrap())
    };
    let results: Vec<_> = trainers(&config, &start(&config)).into_iter().map(run).collect();
    let untrained = fused_trainer(&config, &start(&config), simd::Isa::Portable).logits(&samples).unwrap();
    for (logits, state) in &results {
        assert!(distance(logits, &untrained) > 0.2, "trainers that learn nothing would agree too");
        assert!(distance(logits, &results[0].0) < 0.02, "{}", distance(logits, &results[0].0));
        assert_eq!(
            state.bases.iter().map(|matrix| matrix.side).collect::<Vec<_>>(),
            [384, 384, 20, 20, 40, 40, 6, 6]
        );
        for [mean, basis] in state.bases.as_chunks().0 {
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let rows: Vec<_> = basis.values.chunks(basis.side).collect();
            for (index, row) in rows.iter().enumerate() {
                assert!(
                    (dot(row, row) - 1.0).abs() < 1e-3
                        && dot(row, rows[(index + 1) % rows.len()]).abs() < 1e-3
                );
            }
            // Some direction of the basis holds more of the gradient than any single input does.
            let held = |row: &&[f32]| {
                dot(row, &mean.values.chunks(mean.side).map(|line| dot(line, row)).collect::<Vec<_>>())
            };
            let largest = mean.values.iter().copied().fold(0.0, f32::max);
            assert!(rows.iter().map(held).any(|held| held > largest));
        }
    }
}

#[test]
fn a_trainer_that_takes_up_a_state_goes_on_to_the_same_bits() {
    for method in ["adamw", "soap"] {
        let config = config(&format!(
            "model.hidden=[20,6] model.encoding=384 model.both_sides=true optimiser.method={method}"
        ));
        let samples = samples(&config);
        let learn = |trainer: &mut Box<dyn Trainer>, steps: std::ops::Range<u64>| {
            for step in steps {
                trainer.step(&samples, &Update::new(&config.optimiser, step, 100)).unwrap();
            }
            trainer.state().unwrap()
        };
        for (index, mut trainer) in trainers(&config, &start(&config)).into_iter().enumerate() {
            let middle = learn(&mut trainer, 0..5);
            let resumed = learn(&mut trainers(&config, &middle).swap_remove(index), 5..9);
            assert!(resumed.weights != middle.weights, "{method} {index} learns nothing");
            assert!(
                resumed == learn(&mut trainer, 5..9) || trainer.describe().contains("Cuda"),
                "{method} {index}"
            );
        }
    }
}
