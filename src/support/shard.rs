//! One machine's part of a job.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};

/// The `I/N` of `--shard`. It takes every Nth task, since neighbouring ones are often alike.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shard {
    /// The first of its tasks, which count from 0.
    first: usize,
    count: usize,
}

impl Shard {
    pub(crate) fn has(self, task: usize) -> bool {
        task % self.count == self.first
    }

    /// Its own among so many tasks.
    pub(crate) fn of(self, tasks: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        (self.first..tasks).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(index, count): (&str, &str)| index.trim().parse().ok().zip(count.trim().parse().ok());
        let numbers =
            text.split_once('/').and_then(parse).filter(|&(index, count)| count > 0 && index <= count);
        let (index, count): (usize, usize) =
            numbers.context("write I/N, such as 2/8, with I from 1 to N or from 0 to N-1")?;
        // Schedulers count from 0 or from 1, so shard 0 is shard N.
        Ok(Self { first: index.checked_sub(1).unwrap_or(count - 1), count })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.first + 1, self.count)
    }
}
