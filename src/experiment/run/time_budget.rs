//! Fitting a run's steps, and with them the rate's schedule, to a time budget.
//!
//! At any moment a timed run follows the schedule of a run of some number of steps. That number is
//! revised as the speed becomes known or drifts. The revisions are `train.plan`, and they are all
//! that the clock decides: a run that is given them takes the same steps.

use crate::train::config::Train;

/// What the schedule takes for the number of steps until there is a first estimate.
const ENDLESS: u64 = 1 << 40;
/// The plan is looked at after each such share of its time or of its steps.
const REVIEW_SHARE: f64 = 1.0 / 32.0;
/// A plan that would miss the budget by less than this share of it stays.
const TOLERANCE: f64 = 0.02;
/// Speed is measured over about this share of the budget.
const WINDOW_SHARE: f64 = 0.25;

/// How far a run had come, and in what training time.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Elapsed {
    pub(super) step: u64,
    pub(super) seconds: f64,
}

pub(super) enum TimeBudget {
    /// The config's own plan, which is empty for a budget of steps.
    Planned(Vec<[u64; 2]>),
    /// The reviews that this process has made.
    Timed(Vec<Elapsed>),
}

/// The number of steps that the schedule is now fitted to.
pub(super) fn horizon(train: &Train) -> u64 {
    if train.steps == 0 { ENDLESS } else { train.steps }
}

impl TimeBudget {
    /// Takes `train` back to how it stood at `now`, when its plan was `so_far`.
    pub(super) fn new(train: &mut Train, so_far: &[[u64; 2]], now: Elapsed) -> Self {
        let time_budget =
            if train.is_timed() { Self::Timed(vec![now]) } else { Self::Planned(train.plan.clone()) };
        if train.is_timed() || !train.plan.is_empty() {
            (train.plan, train.steps) = (so_far.to_vec(), so_far.last().map_or(0, |&[_, steps]| steps));
        }
        time_budget
    }

    /// Brings `train` up to date after a step, and says whether it changed.
    pub(super) fn revise(&mut self, train: &mut Train, now: Elapsed) -> bool {
        let revised = match self {
            Self::Planned(plan) => {
                plan.get(train.plan.len()).filter(|&&[after, _]| after == now.step).map(|&[_, steps]| steps)
            }
            Self::Timed(reviews) => review(reviews, train, now),
        };
        if let Some(steps) = revised {
            train.steps = steps;
            train.plan.push([now.step, steps]);
        }
        revised.is_some()
    }
}

/// The number of steps that would use up the budget, if it is time for another.
fn review(reviews: &mut Vec<Elapsed>, train: &Train, now: Elapsed) -> Option<u64> {
    let budget = train.seconds;
    let planned = horizon(train);
    let last = *reviews.last()?;
    let is_due = now.seconds - last.seconds >= REVIEW_SHARE * budget
        || (now.step - last.step) as f64 >= REVIEW_SHARE * planned as f64
        || now.step == planned;
    if !is_due {
        return None;
    }
    // The first steps are slow, so no more than the later half counts.
    let is_back =
        |mark: &&Elapsed| mark.step <= now.step / 2 || mark.seconds <= now.seconds - WINDOW_SHARE * budget;
    let since = *reviews.iter().rfind(is_back).or(reviews.first())?;
    reviews.push(now);
    let per_step = ((now.seconds - since.seconds) / (now.step - since.step) as f64).max(1e-9);
    let end = now.seconds + (planned - now.step) as f64 * per_step;
    let steps = (now.step + ((budget - now.seconds) / per_step).round() as u64).min(ENDLESS);
    ((end - budget).abs() > TOLERANCE * budget && steps != train.steps).then_some(steps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::config::Config;

    /// Runs to the end on a made-up clock. Returns the time, and each step's place in the schedule.
    fn simulate(train: &mut Train, cost: impl Fn(Elapsed) -> f64) -> (f64, Vec<f64>) {
        let mut now = Elapsed::default();
        let mut shares = Vec::new();
        let mut time_budget = TimeBudget::new(train, &[], now);
        while now.step < horizon(train) {
            shares.push(now.step as f64 / horizon(train) as f64);
            now = Elapsed { step: now.step + 1, seconds: now.seconds + cost(now) };
            time_budget.revise(train, now);
        }
        (now.seconds, shares)
    }

    #[test]
    fn the_budget_is_kept_and_the_plan_repeats_the_schedule() {
        let machines: [fn(Elapsed) -> f64; 7] = [
            |_| 0.002,
            |_| 0.7,
            |now| if now.step == 0 { 4.0 } else { 0.002 },
            |now| if now.seconds < 20.0 { 0.002 } else { 0.006 },
            |now| if now.seconds < 20.0 { 0.006 } else { 0.002 },
            |now| 0.002 * (1.0 + 0.4 * (now.seconds / 2.0).sin()),
            |now| if now.step % 64 == 0 { 0.3 } else { 0.001 },
        ];
        for (machine, cost) in machines.into_iter().enumerate() {
            let mut train = Train { steps: 0, seconds: 30.0, ..Config::default().train };
            let (seconds, shares) = simulate(&mut train, cost);
            assert!((29.0..31.0).contains(&seconds), "machine {machine}: {seconds}");
            assert!(shares[shares.len() - 1] > 0.95, "machine {machine} ends before its schedule");
            assert!(train.plan.len() < 50, "machine {machine}: {:?}", train.plan);

            let mut again = train.clone();
            assert_eq!(simulate(&mut again, |_| 1.0).1, shares, "machine {machine}");
            assert_eq!(again, train);
        }
    }

    #[test]
    fn a_steady_machine_follows_the_schedule_of_a_budget_of_steps() {
        let (_, shares) =
            simulate(&mut Train { steps: 0, seconds: 8.0, ..Config::default().train }, |_| 1.0 / 128.0);
        let even = (0..1024).map(|step| f64::from(step) / 1024.0);
        assert!(shares.iter().copied().zip(even).skip(32).all(|(a, b)| a == b) && shares.len() == 1024);
    }

    #[test]
    fn a_budget_shorter_than_a_step_takes_one() {
        let mut train = Train { steps: 0, seconds: 0.1, ..Config::default().train };
        simulate(&mut train, |_| 5.0);
        assert_eq!((train.steps, &train.plan[..]), (1, &[[1, 1]][..]));
    }
}
