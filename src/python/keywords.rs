//! The keywords of a Python call, read one by one.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use super::values::{notation, whole};
use crate::experiment::run::Existing;
use crate::lab::player::did_you_mean;

pub(super) struct Keywords<'a, 'py> {
    given: &'a Bound<'py, PyDict>,
    /// Those that have been asked for.
    known: Vec<&'static str>,
}

impl<'a, 'py> Keywords<'a, 'py> {
    /// What `read` makes of the keywords. One that it does not ask for is an error, which starts with `subject`.
    pub(super) fn read<T>(
        given: &'a Bound<'py, PyDict>,
        subject: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut keywords = Self { given, known: Vec::new() };
        let found = read(&mut keywords)?;
        for name in given.keys() {
            let name: String = name.extract()?;
            let hint = || did_you_mean(&name, keywords.known.iter().copied());
            ensure!(keywords.known.contains(&name.as_str()), "{subject} has no `{name}`{}", hint());
        }
        Ok(found)
    }

    /// `None` and `False` count as not given.
    pub(super) fn get<T>(
        &mut self,
        name: &'static str,
        read: impl Fn(&Bound<'py, PyAny>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.known.push(name);
        let is_given =
            |value: &Bound<'_, PyAny>| !value.is_none() && !value.is(PyBool::new(value.py(), false));
        let value = self.given.get_item(name)?.filter(is_given);
        value.map(|value| read(&value).with_context(|| format!("`{name}`"))).transpose()
    }

    pub(super) fn is_set(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.get(name, |value| Ok(value.is_truthy()?))? == Some(true))
    }

    pub(super) fn whole<T: TryFrom<u64>>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.get(name, whole)
    }

    pub(super) fn milliseconds(&mut self, name: &'static str) -> Result<Option<Duration>> {
        Ok(self.whole(name)?.map(Duration::from_millis))
    }

    pub(super) fn path(&mut self, name: &'static str) -> Result<Option<PathBuf>> {
        self.get(name, |value| Ok(value.extract()?))
    }

    /// As it would be typed after the command's flag.
    pub(super) fn text(&mut self, name: &'static str) -> Result<Option<String>> {
        self.get(name, notation)
    }

    pub(super) fn parsed<T>(
        &mut self,
        name: &'static str,
        parse: fn(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(name, |value| parse(&notation(value)?))
    }

    pub(super) fn existing(&mut self) -> Result<Existing> {
        let resume = self.is_set("resume")?;
        let overwrite = self.is_set("overwrite")?;
        ensure!(!(resume && overwrite), "`resume` cannot be used with `overwrite`");
        Ok(Existing::from_flags(resume, overwrite))
    }
}
