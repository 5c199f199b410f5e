//! Training on the CPU with no libtorch. A few dozen samples at a time go forward and back while
//! their activations are still in cache; the gradients are tested equal to autograd's.

mod activate;
mod layout;
mod matrix;
mod optimise;
mod rows;
mod soap;
mod sparse;
mod tile;

use anyhow::Result;
use rayon::prelude::*;

use super::loss::{Loss, Totals};
use super::optimiser::{self, Group, Update};
use super::trainer::{State, Trainer, shard_count};
use crate::net::simd::{F32s, Isa};
use crate::train::config::{Arithmetic, Config};
use crate::train::sample::{Drawing, Sample};
use layout::Layout;
use optimise::Step;
use soap::Preconditioner;
use tercet_engine::internal::support::memory::HugeSlice;
use tile::{Net, Pass, Tile};

pub(super) struct Fused {
    path: Isa,
    loss: Loss,
    net: Net,
    moments: Vec<Vec<F32s>>,
    groups: Vec<(Group, Option<Preconditioner>)>,
    shards: Vec<Shard>,
}

/// What one thread needs for its part of a batch.
struct Shard {
    tile: Tile,
    /// Zero between steps.
    gradient: HugeSlice<F32s>,
}

impl Fused {
    pub(super) fn new(config: &Config, state: &State, path: Isa) -> Self {
        let layout = Layout::new(config.model.clone());
        let moments = state.moments.iter().map(|moment| layout.pack(moment)).collect();
        let shard = |_| Shard { tile: Tile::new(&layout), gradient: vec![F32s::ZERO; layout.len()].into() };
        let shards = (0..shard_count(config)).map(shard).collect();
        let mut bases = state.bases.as_chunks().0.iter();
        let preconditioned = |group: Group| {
            let preconditioner = (group.bases != [None; 2])
                .then(|| Preconditioner::new(path, &layout.block(&group), group.bases, &mut bases));
            (group, preconditioner)
        };
        let groups = optimiser::groups(config).into_iter().map(preconditioned).collect();
        Self {
            path,
            loss: Loss::new(&config.objective),
            net: Net::new(layout, &state.weights, config.train.arithmetic == Arithmetic::Auto, path),
            moments,
            groups,
            shards,
        }
    }
}

impl Trainer for Fused {
    fn step(&mut self, batch: &[Sample], update: &Update) -> Result<Totals> {
        let Self { path, loss, net, moments, groups, shards } = self;
        let parts = batch.par_chunks(batch.len().div_ceil(shards.len()));
        let learn = |(samples, Shard { tile, gradient }): (&[Sample], &mut Shard)| {
            let mut totals = Totals::default();
            for samples in samples.chunks(net.samples_per_tile()) {
                path.run(Pass::Forward { net, tile, samples, is_exact: false });
                let in_logits = &loss.gradients(samples, tile.logits(), &mut totals);
                path.run(Pass::Backward { net, tile, in_logits, gradient });
            }
            totals
        };
        let mut totals = Totals::default();
        for part in parts.zip(&mut *shards).map(learn).collect::<Vec<_>>() {
            totals.merge(part);
        }
        let gradients = shards.iter_mut().map(|shard| &mut shard.gradient[..]).collect();
        let step = Step { path: *path, update, batch: batch.len() };
        step.apply(&net.layout, &mut net.parameters, moments, gradients, groups);
        net.refresh(*path);
        Ok(totals)
    }

    fn logits(&mut self, samples: &[Sample]) -> Result<Vec<f32>> {
        let Self { path, net, shards, .. } = self;
        // Parts of whole tiles round alike on any number of threads.
        let length = samples.len().div_ceil(shards.len()).max(1).next_multiple_of(net.samples_per_tile());
        let forward = |(samples, Shard { tile, .. }): (&[Sample], &mut Shard)| {
            let mut logits = Vec::new();
            for samples in samples.chunks(net.samples_per_tile()) {
                path.run(Pass::Forward { net, tile, samples, is_exact: true });
                logits.extend_from_slice(tile.logits());
            }
            logits
        };
        Ok(samples.par_chunks(length).zip(shards).flat_map_iter(forward).collect())
    }

    fn state(&self) -> Result<State> {
        let unpack = |flat: &Vec<F32s>| self.net.layout.unpack(flat);
        Ok(State {
            weights: self.net.layout.unpack(&self.net.parameters),
            moments: self.moments.iter().map(unpack).collect(),
            bases: self.groups.iter().flat_map(|group| &group.1).flat_map(Preconditioner::bases).collect(),
        })
    }

    fn drawing(&self) -> Drawing {
        Drawing::InTurn
    }

    fn describe(&self) -> String {
        format!("the fused {} kernel", self.path.name())
    }
}
