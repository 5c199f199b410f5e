//! The first layer on a CPU.
//!
//! At most 32 of the inputs are on, so the first layer and the skip sum rows with `embedding_bag`.
//! Their gradient is the same sum with boards and features swapped, and taking it that way is
//! several times as fast as libtorch's own backward pass.

use anyhow::Result;
use tch::Tensor;

use crate::net::{FEATURES, Features};

/// Lists of row numbers, end to end.
pub(super) struct Bags {
    rows: Vec<i64>,
    /// Where each list starts, and where the last one ends.
    starts: Vec<i64>,
}

impl Bags {
    /// For each board, its features.
    pub(super) fn of_boards(boards: impl Iterator<Item = Features>) -> Self {
        let mut bags = Self { rows: Vec::new(), starts: vec![0] };
        for features in boards {
            bags.rows.extend(features.active().map(|feature| feature as i64));
            bags.starts.push(bags.rows.len() as i64);
        }
        bags
    }

    /// For each feature, the boards that have it.
    pub(super) fn transposed(&self) -> Self {
        let mut starts = vec![0; FEATURES + 1];
        self.rows.iter().for_each(|&feature| starts[feature as usize + 1] += 1);
        (0..FEATURES).for_each(|feature| starts[feature + 1] += starts[feature]);
        let (mut rows, mut next) = (vec![0; self.rows.len()], starts.clone());
        for (board, bounds) in self.starts.windows(2).enumerate() {
            for &feature in &self.rows[bounds[0] as usize..bounds[1] as usize] {
                rows[next[feature as usize] as usize] = board as i64;
                next[feature as usize] += 1;
            }
        }
        Self { rows, starts }
    }

    /// For each list, the sum of its rows of `table`.
    pub(super) fn sum(&self, table: &Tensor) -> Result<Tensor> {
        const SUM: i64 = 0;
        let rows = Tensor::f_from_slice(&self.rows)?;
        let starts = Tensor::f_from_slice(&self.starts)?;
        Ok(Tensor::f_embedding_bag(
            &table.f_contiguous()?,
            &rows,
            &starts,
            false,
            SUM,
            false,
            None::<Tensor>,
            true,
        )?
        .0)
    }
}
