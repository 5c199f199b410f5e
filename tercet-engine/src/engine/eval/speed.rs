//! How many positions a net evaluates in a second, on each vector path.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;
use shakmaty::{Chess, Position};

use super::{Evaluator, Net};
use crate::net::{Checkpoint, Network, simd};

const TIME_PER_PATH: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize)]
pub struct PathSpeed {
    pub path: &'static str,
    pub evaluations_per_second: f64,
}

/// One thread's speed on each path that the processor has, the portable one first.
pub fn measure(checkpoint: &Checkpoint) -> Result<Vec<PathSpeed>> {
    let positions = search_order();
    let time = |path: simd::Isa| {
        let mut evaluator =
            Net::new(Arc::new(Network::new(&checkpoint.weights, checkpoint.metadata.scale, path)?));
        let start = Instant::now();
        let mut count = 0;
        for chunk in positions.chunks(64).cycle().take_while(|_| start.elapsed() < TIME_PER_PATH) {
            for position in chunk {
                black_box(evaluator.evaluate(position));
            }
            count += chunk.len();
        }
        Ok(PathSpeed {
            path: path.name(),
            evaluations_per_second: count as f64 / start.elapsed().as_secs_f64(),
        })
    };
    simd::Isa::available().into_iter().map(time).collect()
}

/// Positions as a search meets them: a few siblings, then down a ply.
fn search_order() -> Vec<Chess> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut positions = Vec::new();
    for _ in 0..20 {
        let mut position = Chess::default();
        for _ in 0..80 {
            let moves = position.legal_moves();
            for &m in (0..4).filter_map(|_| moves.choose(&mut rng)) {
                let mut child = position.clone();
                child.play_unchecked(m);
                positions.push(child);
            }
            position = positions.last().cloned().unwrap_or_default();
        }
    }
    positions
}
