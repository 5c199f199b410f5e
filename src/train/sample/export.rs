//! Triplets as files, for people who train models of their own.

use std::io::{Cursor, Write};

use anyhow::Result;
use npyz::WriterBuilder;
use serde::Serialize;
use shakmaty::Position;
use shakmaty::san::SanPlus;
use zip::write::SimpleFileOptions;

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
        let ([p, q, r], [p_leaf, q_leaf, r_leaf]) =
            (positions.each_ref().map(fen), leaves.each_ref().map(|leaf| leaf.as_ref().map(fen)));
        let (outcome, score) = (example.triplet.outcome, *score);
        Self { p, q, r, played, other, p_leaf, q_leaf, r_leaf, outcome, score, p_value, q_value, r_value }
    }
}

pub(crate) fn csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(writer.into_inner()?)
}

/// NumPy's archive of the inputs that a net of this shape gets; `docs/training.md` lists its arrays.
pub(crate) fn npz(examples: &[Example], shape: &Architecture) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let (count, width) = (examples.len() as u64, shape.widths()[0]);
    let encoder = Encoder::new(shape.inputs);
    for (index, name) in ["p", "q", "r"].into_iter().enumerate() {
        let leaf = |example: &Example| {
            Some(Leaf::of(example.leaves[index].as_ref()?, example.positions[index].turn()))
        };
        let leaves: Vec<_> = examples.iter().map(leaf).collect();
        for (side, suffix) in ["", "_opponent"].into_iter().enumerate().take(shape.sides()) {
            let inputs = leaves.iter().flat_map(|leaf| {
                let mut inputs = vec![0_i8; width];
                let active =
                    leaf.map(|leaf| encoder.active(&leaf.placement, shape.mirror)).unwrap_or_default();
                for (row, value) in active[side].iter().map(|&input| shape.encoding.row(input)) {
                    inputs[row] = value as i8;
                }
                inputs
            });
            add(&mut archive, &format!("{name}{suffix}"), &[count, width as u64], inputs)?;
        }
        add(
            &mut archive,
            &format!("{name}_sign"),
            &[count],
            leaves.iter().map(|leaf| leaf.map_or(0.0, |leaf| leaf.sign)),
        )?;
    }
    add(&mut archive, "outcome", &[count], examples.iter().map(|it| it.triplet.outcome.unwrap_or(f32::NAN)))?;
    add(&mut archive, "score", &[count], examples.iter().map(|it| it.triplet.score.unwrap_or(f32::NAN)))?;
    Ok(archive.finish()?.into_inner())
}

fn add<T: npyz::AutoSerialize>(
    archive: &mut zip::ZipWriter<Cursor<Vec<u8>>>,
    name: &str,
    shape: &[u64],
    values: impl Iterator<Item = T>,
) -> Result<()> {
    archive.start_file(format!("{name}.npy"), SimpleFileOptions::default().compression_level(Some(1)))?;
    let mut buffered = std::io::BufWriter::new(archive);
    let mut array =
        npyz::WriteOptions::new().default_dtype().shape(shape).writer(&mut buffered).begin_nd()?;
    array.extend(values)?;
    array.finish()?;
    Ok(buffered.flush()?)
}
