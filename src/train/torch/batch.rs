//! A batch as tensors. All of it reaches the device in one copy, since each copy stalls a GPU.

use std::ops::Range;

use anyhow::Result;
use tch::{Device, Kind, Tensor};

use super::bags::Bags;
use crate::net::{Architecture, Encoding, FEATURES, Features, MOVES};
use crate::train::sample::{Sample, Triplet};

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

/// One of [`Triplet::leaves`], for each triplet.
pub(super) struct Leaves {
    /// Its place among the logits.
    pub(super) rows: Tensor,
    /// 0 where it is absent.
    pub(super) signs: Tensor,
}

/// A number that a triplet may have: its value or 0, and 1 or 0 for whether it is there.
pub(super) struct Optional {
    pub(super) values: Tensor,
    pub(super) present: Tensor,
}

pub(super) enum Targets {
    Triplets {
        leaves: [Leaves; Triplet::LEAVES],
        outcomes: Optional,
        scores: Optional,
        progress: Tensor,
    },
    Choices {
        /// Each legal move's place among all outputs, and in a table with a row for each sample.
        outputs: Tensor,
        places: Tensor,
        table: [i64; 2],
    },
}

pub(super) struct Batch {
    pub(super) boards: Boards,
    pub(super) targets: Targets,
}

impl Batch {
    /// `samples` are all of one kind.
    pub(super) fn new(
        samples: &[Sample],
        shape: &Architecture,
        first: FirstLayer,
        device: Device,
    ) -> Result<Self> {
        let seen = samples.iter().flat_map(Sample::queries).flat_map(|(features, _)| {
            [*features].into_iter().chain(shape.both_sides.then(|| features.opposite(shape.mirror)))
        });
        let mut parcel = Parcel::default();
        let targets = match samples.first() {
            Some(Sample::Choice(_)) => pack_choices(samples, &mut parcel),
            _ => pack_triplets(samples, &mut parcel),
        };
        if first == FirstLayer::Sparse {
            return Ok(Self {
                boards: Boards::Sparse(Bags::of_boards(seen)),
                targets: targets(&parcel.send(device)?)?,
            });
        }
        let pieces = parcel.integers(seen.flat_map(|features| {
            let mut padded = [Features::NONE; MOST_PIECES];
            padded.iter_mut().zip(features.active()).for_each(|(slot, feature)| *slot = feature);
            padded
        }));
        let sent = parcel.send(device)?;
        let boards = Boards::Dense(inputs(&sent.integers(&pieces)?, shape.encoding)?);
        Ok(Self { boards, targets: targets(&sent)? })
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

/// Makes the targets, once their parcel has arrived.
type Unpack = Box<dyn Fn(&Sent) -> Result<Targets>>;

fn pack_triplets(samples: &[Sample], parcel: &mut Parcel) -> Unpack {
    let triplets: Vec<&Triplet> = samples.iter().filter_map(Sample::triplet).collect();
    let (mut columns, mut next) = (<[(Vec<usize>, Vec<f32>); Triplet::LEAVES]>::default(), 0);
    for triplet in &triplets {
        for ((rows, signs), leaf) in columns.iter_mut().zip(triplet.leaves()) {
            rows.push(if leaf.is_some() { next } else { 0 });
            signs.push(leaf.map_or(0.0, |leaf| leaf.sign));
            next += usize::from(leaf.is_some());
        }
    }
    let [p, q, r, later] = columns.map(|(rows, signs)| (parcel.integers(rows), parcel.floats(signs)));
    let mut column =
        |value: fn(&Triplet) -> f32| parcel.floats(triplets.iter().map(|triplet| value(triplet)));
    let outcomes = [column(|it| it.outcome.unwrap_or(0.0)), column(|it| it.outcome.is_some().into())];
    let scores = [column(|it| it.score.unwrap_or(0.0)), column(|it| it.score.is_some().into())];
    let progress = column(|triplet| triplet.progress);
    Box::new(move |sent| {
        let leaves = |(rows, signs): &(_, _)| -> Result<_> {
            Ok(Leaves { rows: sent.integers(rows)?, signs: sent.floats(signs)? })
        };
        let optional = |[values, present]: &[_; 2]| -> Result<_> {
            Ok(Optional { values: sent.floats(values)?, present: sent.floats(present)? })
        };
        Ok(Targets::Triplets {
            leaves: [leaves(&p)?, leaves(&q)?, leaves(&r)?, leaves(&later)?],
            outcomes: optional(&outcomes)?,
            scores: optional(&scores)?,
            progress: sent.floats(&progress)?,
        })
    })
}

fn pack_choices(samples: &[Sample], parcel: &mut Parcel) -> Unpack {
    let widest = samples.iter().map(Sample::logit_count).max().unwrap_or(1);
    let rows = || samples.iter().flat_map(Sample::queries).map(|(_, moves)| moves).enumerate();
    let outputs = parcel
        .integers(rows().flat_map(|(row, moves)| moves.iter().map(move |&m| row * MOVES + usize::from(m))));
    let places = parcel.integers(rows().flat_map(|(row, moves)| (row * widest..).take(moves.len())));
    let table = [samples.len() as i64, widest as i64];
    Box::new(move |sent| {
        Ok(Targets::Choices { outputs: sent.integers(&outputs)?, places: sent.integers(&places)?, table })
    })
}

/// Columns of 32-bit numbers, end to end. A config's limit on activations keeps every index in range.
#[derive(Default)]
struct Parcel(Vec<i32>);

impl Parcel {
    fn add(&mut self, words: impl Iterator<Item = i32>) -> Range<usize> {
        let start = self.0.len();
        self.0.extend(words);
        start..self.0.len()
    }

    fn integers(&mut self, values: impl IntoIterator<Item = usize>) -> Range<usize> {
        self.add(values.into_iter().map(|value| value as i32))
    }

    fn floats(&mut self, values: impl IntoIterator<Item = f32>) -> Range<usize> {
        self.add(values.into_iter().map(|value| value.to_bits() as i32))
    }

    fn send(self, device: Device) -> Result<Sent> {
        Ok(Sent(Tensor::f_from_slice(&self.0)?.f_to_device(device)?))
    }
}

struct Sent(Tensor);

impl Sent {
    fn words(&self, column: &Range<usize>) -> Result<Tensor> {
        Ok(self.0.f_narrow(0, column.start as i64, column.len() as i64)?)
    }

    fn integers(&self, column: &Range<usize>) -> Result<Tensor> {
        Ok(self.words(column)?.f_to_kind(Kind::Int64)?)
    }

    fn floats(&self, column: &Range<usize>) -> Result<Tensor> {
        Ok(self.words(column)?.f_view_dtype(Kind::Float)?)
    }
}
