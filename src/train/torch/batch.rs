//! A batch's inputs as tensors.
//!
//! Few inputs are on, so on a CPU the first layer and the skip sum rows with `embedding_bag`. Their
//! gradient is the same sum with boards and features swapped, and taking it that way is several
//! times as fast as libtorch's own backward pass.

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use crate::net::{Architecture, Encoding, FEATURES, Features, Head, MOVES};
use crate::train::sample::Sample;

const MOST_PIECES: usize = 32;

/// How the first layer is computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::train) enum FirstLayer {
    /// As sums of rows, which suits a CPU.
    Sparse,
    /// As a product with a matrix of zeros and ones, which suits a GPU.
    Dense,
}

/// A row for each board and each side that sees it.
pub(super) enum Boards {
    Sparse(Bags),
    Dense(Tensor),
}

pub(super) struct Batch {
    pub(super) boards: Boards,
    /// For a policy, each legal move's place among all the outputs.
    pub(super) moves: Option<Tensor>,
}

impl Batch {
    pub(super) fn new(
        samples: &[Sample],
        shape: &Architecture,
        first: FirstLayer,
        device: Device,
    ) -> Result<Self> {
        let queries = || samples.iter().flat_map(Sample::queries);
        let seen = queries().flat_map(|(features, _)| {
            [*features].into_iter().chain(shape.both_sides.then(|| features.opposite(shape.mirror)))
        });
        let upload = |indices: Vec<i64>| Tensor::f_from_slice(&indices)?.f_to_device(device);
        let boards = match first {
            FirstLayer::Sparse => Boards::Sparse(Bags::of_boards(seen)),
            FirstLayer::Dense => {
                let pieces = seen.flat_map(|features| {
                    let mut padded = [Features::NONE as i64; MOST_PIECES];
                    padded
                        .iter_mut()
                        .zip(features.active())
                        .for_each(|(slot, feature)| *slot = feature as i64);
                    padded
                });
                Boards::Dense(inputs(&upload(pieces.collect())?, shape.encoding)?)
            }
        };
        let moves = queries()
            .zip((0..).step_by(MOVES))
            .flat_map(|((_, moves), row)| moves.iter().map(move |&m| row + i64::from(m)));
        Ok(Self { boards, moves: (shape.head == Head::Policy).then(|| upload(moves.collect())).transpose()? })
    }
}

/// The input vectors of boards that are given as lists of features.
fn inputs(pieces: &Tensor, encoding: Encoding) -> Result<Tensor> {
    let (pieces, width) = (pieces.f_view([-1, MOST_PIECES as i64])?, FEATURES as i64);
    let mut blank = Tensor::f_zeros([pieces.size()[0], width + 1], (Kind::Float, pieces.device()))?;
    let planes = blank.f_scatter_value_(1, &pieces, 1.0)?.f_narrow(1, 0, width)?;
    Ok(match encoding {
        Encoding::Planes => planes,
        Encoding::Signed => {
            planes.f_narrow(1, 0, width / 2)?.f_sub(&planes.f_narrow(1, width / 2, width / 2)?)?
        }
    })
}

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
