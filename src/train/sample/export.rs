//! Triplets as files, for people who train models of their own.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use npyz::WriterBuilder;
use serde::Serialize;
use shakmaty::Position;
use shakmaty::san::SanPlus;
use zip::write::SimpleFileOptions;

use super::arrays::{LEAVES, SCALARS, SIDES, scalars};
use super::triplets::Example;
use super::types::Leaf;
use crate::chess::fen;
use crate::engine::eval::{AnyEvaluator, Evaluator};
use crate::net::{Architecture, Encoder};

/// An example as text and numbers. A leaf is absent if its line ends in mate.
#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub(crate) p: String,
    pub(crate) q: String,
    pub(crate) r: String,
    pub(crate) played: String,
    pub(crate) other: String,
    p_leaf: Option<String>,
    q_leaf: Option<String>,
    r_leaf: Option<String>,
    /// For q's side to move: 1, 1/2 or 0.
    pub(crate) outcome: Option<f32>,
    /// q's, in centipawns for White.
    pub(crate) score: Option<i16>,
    /// A net's values of the leaves, in centipawns for the side to move in p, q and r.
    pub(crate) p_value: Option<i32>,
    pub(crate) q_value: Option<i32>,
    pub(crate) r_value: Option<i32>,
}

impl Row {
    pub(crate) fn new(example: &Example, mut evaluator: Option<&mut AnyEvaluator>) -> Self {
        let Example { positions, leaves, score, .. } = example;
        let [played, other] =
            [example.played, example.other].map(|m| SanPlus::from_move(positions[0].clone(), m).to_string());
        let [p_value, q_value, r_value] = [0, 1, 2].map(|index| {
            let leaf = leaves[index].as_ref()?;
            let value = evaluator.as_mut()?.evaluate(leaf).0;
            Some(if leaf.turn() == positions[index].turn() { value } else { -value })
        });
        let [p, q, r] = positions.each_ref().map(fen);
        let [p_leaf, q_leaf, r_leaf] = leaves.each_ref().map(|leaf| leaf.as_ref().map(fen));
        let outcome = example.triplet.outcome;
        let score = *score;
        Self { p, q, r, played, other, p_leaf, q_leaf, r_leaf, outcome, score, p_value, q_value, r_value }
    }
}

/// p, q or r as a net gets it.
pub(crate) struct EncodedLeaf {
    /// For the side to move and then, if the net has both sides, its opponent: each input that is
    /// not zero, with its value.
    pub(crate) inputs: Vec<Vec<(usize, i8)>>,
    /// What the net's output is multiplied by; 0 if there is no leaf.
    pub(crate) sign: f32,
}

/// p, q and r for a net of this `shape`, whose inputs the `encoder` makes.
pub(crate) fn encode(example: &Example, shape: &Architecture, encoder: &Encoder) -> [EncodedLeaf; 3] {
    [0, 1, 2].map(|index| {
        let leaf = example.leaves[index].as_ref().map(|leaf| Leaf::of(leaf, example.positions[index].turn()));
        let active = leaf.map(|leaf| encoder.active(&leaf.placement)).unwrap_or_default();
        let of_side = |side: usize| {
            active[side]
                .iter()
                .map(|&input| shape.encoding.row(input))
                .map(|(row, value)| (row, value as i8))
                .collect()
        };
        EncodedLeaf {
            inputs: (0..shape.sides()).map(of_side).collect(),
            sign: leaf.map_or(0.0, |leaf| leaf.sign),
        }
    })
}

/// Ends a row in a spool, where each input is one word.
const END_OF_ROW: u32 = u32::MAX;

/// An input's number, with its value in the low byte.
fn pack(input: usize, value: i8) -> u32 {
    (input as u32) << u8::BITS | u32::from(value as u8)
}

fn unpack(word: u32) -> (usize, i8) {
    ((word >> u8::BITS) as usize, word as i8)
}

/// NumPy's archive of the inputs that a net gets; `docs/reference/training.md` lists its arrays.
///
/// An archive holds one array after another, so each waits in a temporary file, with its rows sparse.
pub(crate) struct NpzWriter<'a> {
    shape: &'a Architecture,
    encoder: Encoder,
    /// p's sides, then q's and r's.
    inputs: Vec<BufWriter<File>>,
    scalars: Vec<BufWriter<File>>,
    count: u64,
}

impl<'a> NpzWriter<'a> {
    pub(crate) fn new(shape: &'a Architecture, scratch: &Path) -> io::Result<Self> {
        let spools = |count| -> io::Result<_> {
            (0..count).map(|_| tempfile::tempfile_in(scratch).map(BufWriter::new)).collect()
        };
        let inputs = spools(3 * shape.sides())?;
        let scalars = spools(SCALARS.len())?;
        Ok(Self { shape, encoder: shape.encoder(), inputs, scalars, count: 0 })
    }

    pub(crate) fn push(&mut self, example: &Example) -> io::Result<()> {
        let leaves = encode(example, self.shape, &self.encoder);
        for (spool, inputs) in self.inputs.iter_mut().zip(leaves.iter().flat_map(|leaf| &leaf.inputs)) {
            for &(input, value) in inputs {
                spool.write_all(&pack(input, value).to_le_bytes())?;
            }
            spool.write_all(&END_OF_ROW.to_le_bytes())?;
        }
        let values = scalars(leaves.map(|leaf| leaf.sign), &example.triplet);
        for (spool, value) in self.scalars.iter_mut().zip(values) {
            spool.write_all(&value.to_le_bytes())?;
        }
        self.count += 1;
        Ok(())
    }

    pub(crate) fn finish(self, out: impl Write) -> Result<()> {
        let mut archive = zip::ZipWriter::new_stream(BufWriter::new(out));
        let suffixes = &SIDES[..self.shape.sides()];
        let width = self.shape.widths()[0];
        let names = LEAVES.iter().flat_map(|name| suffixes.iter().map(move |end| format!("{name}{end}")));
        for (name, spool) in names.zip(self.inputs) {
            let mut next = words(spool)?;
            add(&mut archive, &name, &[self.count, width as u64], || {
                let mut row = vec![0_i8; width];
                loop {
                    let word = next()?;
                    if word == END_OF_ROW {
                        return Ok(row);
                    }
                    let (input, value) = unpack(word);
                    row[input] = value;
                }
            })?;
        }
        for (name, spool) in SCALARS.into_iter().zip(self.scalars) {
            let mut next = words(spool)?;
            add(&mut archive, name, &[self.count], || Ok(vec![f32::from_bits(next()?)]))?;
        }
        Ok(archive.finish()?.flush()?)
    }
}

/// Reads a spool back, a word at each call.
fn words(spool: BufWriter<File>) -> io::Result<impl FnMut() -> io::Result<u32>> {
    let mut reader = BufReader::new(spool.into_inner()?);
    let mut word = [0; 4];
    reader.rewind()?;
    Ok(move || reader.read_exact(&mut word).map(|()| u32::from_le_bytes(word)))
}

/// Writes one array into the archive, a row at a time.
fn add<T: npyz::AutoSerialize>(
    archive: &mut zip::ZipWriter<impl Write + Seek>,
    name: &str,
    shape: &[u64],
    mut next_row: impl FnMut() -> io::Result<Vec<T>>,
) -> Result<()> {
    let options = SimpleFileOptions::default().compression_level(Some(1)).large_file(true);
    archive.start_file(format!("{name}.npy"), options)?;
    let mut buffered = BufWriter::with_capacity(1 << 16, archive);
    let mut array =
        npyz::WriteOptions::new().default_dtype().shape(shape).writer(&mut buffered).begin_nd()?;
    (0..shape[0]).try_for_each(|_| array.extend(next_row()?))?;
    array.finish()?;
    Ok(buffered.flush()?)
}
