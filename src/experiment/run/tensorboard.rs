//! A copy of a run's metrics and ratings for TensorBoard: its `Event` messages, as TFRecords.
//!
//! An open TensorBoard follows the file from where it last read, so a run's file only ever grows.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::train::run_folder::{IN_TRAINING, Metrics, Rating, RunFolder};

/// The time comes between them, so that a run which replaces another has a new name.
const NAME: (&str, &str) = ("events.out.tfevents.", ".tercet");
/// A record's length and that length's checksum; the message's checksum comes after it.
const HEADER_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;

/// The event files that Tercet has written there, the oldest first.
pub(super) fn files(folder: &RunFolder) -> Vec<PathBuf> {
    let is_own = |name: &str| name.starts_with(NAME.0) && name.ends_with(NAME.1);
    let entries = fs::read_dir(folder.path()).into_iter().flatten().flatten();
    let own = entries.filter(|entry| is_own(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = own.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Tells TensorBoard to forget what it has, and gives it all that the folder now records.
pub(super) fn restart(folder: &RunFolder) -> Result<()> {
    let metrics = folder.read_metrics()?;
    let ratings = folder.read_ratings()?;
    let now = now();
    // The lines have no dates, so they are spaced by their training time.
    let began = now - metrics.last().map_or(0.0, |line| line.seconds);
    // `file_version`, and a `session_log` whose status is START.
    let mut records =
        [record(began, 0, &nested(3, b"brain.Event:2")), record(began, 0, &nested(7, &[8, 1]))].concat();
    for line in &metrics {
        records.extend(metrics_record(line, began + line.seconds)?);
    }
    for rating in &ratings {
        let line = metrics.iter().find(|line| line.step == rating.step);
        records.extend(rating_record(rating, line.map_or(now, |line| began + line.seconds)));
    }
    let new = || folder.path().join(format!("{}{}{}", NAME.0, Timestamp::now().as_millisecond(), NAME.1));
    let path = files(folder).pop().unwrap_or_else(new);
    let write = || -> io::Result<()> {
        File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(&path)?
            .set_len(sound_length(&fs::read(&path)?))?;
        File::options().append(true).open(&path)?.write_all(&records)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a line that `metrics.jsonl` has just been given.
pub(super) fn add_metrics(folder: &RunFolder, line: &Metrics) -> Result<()> {
    append(folder, &metrics_record(line, now())?)
}

/// Likewise for `ratings.jsonl`.
pub(super) fn add_rating(folder: &RunFolder, rating: &Rating) -> Result<()> {
    append(folder, &rating_record(rating, now()))
}

fn append(folder: &RunFolder, record: &[u8]) -> Result<()> {
    let Some(path) = files(folder).pop() else { return restart(folder) };
    let written = File::options().append(true).open(&path).and_then(|mut file| file.write_all(record));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn now() -> f64 {
    Timestamp::now().as_duration().as_secs_f64()
}

fn metrics_record(line: &Metrics, time: f64) -> Result<Vec<u8>> {
    let fields = serde_json::to_value(line)?;
    let fields = fields.as_object().into_iter().flatten().filter(|(name, _)| *name != "step");
    let values = fields.filter_map(|(name, value)| Some(scalar(name, value.as_f64()?)));
    Ok(record(time, line.step, &nested(5, &values.flatten().collect::<Vec<_>>())))
}

/// Matches after training have opponents and limits of their own, so each gets its own curve.
fn rating_record(rating: &Rating, time: f64) -> Vec<u8> {
    let tag = match rating.event.as_deref() {
        None | Some(IN_TRAINING) => "elo".to_owned(),
        Some(event) => format!("elo/{event}/{}", rating.opponent),
    };
    record(time, rating.step, &nested(5, &scalar(&tag, rating.elo)))
}

/// One `value` of a `Summary`: its `tag` and its `simple_value`.
fn scalar(tag: &str, value: f64) -> Vec<u8> {
    nested(1, &[&nested(1, tag.as_bytes())[..], &[2 << 3 | 5], &(value as f32).to_le_bytes()].concat())
}

/// An `Event` with this `wall_time`, this `step` and one more field.
fn record(time: f64, step: u64, field: &[u8]) -> Vec<u8> {
    frame(&[&[1 << 3 | 1][..], &time.to_le_bytes(), &[2 << 3], &varint(step), field].concat())
}

/// A protobuf field that holds text or a message.
fn nested(number: u8, bytes: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2][..], &varint(bytes.len() as u64), bytes].concat()
}

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn frame(message: &[u8]) -> Vec<u8> {
    let checksum =
        |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let length = (message.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), message, &checksum(message)].concat()
}

/// Where the whole records end. TensorBoard reads nothing past one that a crash has torn.
fn sound_length(file: &[u8]) -> u64 {
    let first_record = |rest: &[u8]| -> Option<usize> {
        let length = usize::try_from(u64::from_le_bytes(*rest.first_chunk()?)).ok()?;
        let message = rest.get(HEADER_BYTES..)?.get(..length)?;
        rest.starts_with(&frame(message)).then_some(HEADER_BYTES + length + CHECKSUM_BYTES)
    };
    let mut end = 0;
    while let Some(length) = first_record(&file[end..]) {
        end += length;
    }
    end as u64
}

#[test]
fn a_torn_record_is_cut_off() {
    let first = record(1.0, 300, &[]);
    let second = record(2.0, 301, &nested(5, &scalar("loss", 0.5)));
    for length in 0..=second.len() {
        let whole = first.len() + if length == second.len() { length } else { 0 };
        assert_eq!(sound_length(&[&first, &second[..length]].concat()), whole as u64);
    }
    assert_eq!(sound_length(&[first.clone(), vec![0; 64]].concat()), first.len() as u64);
}
