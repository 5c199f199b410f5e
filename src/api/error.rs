//! What can go wrong.

use std::{fmt, io};

use crate::support::progress::Interrupted;

/// A failure. Its text is the message that the `tercet` command would give, and names the place and the cause.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: anyhow::Error,
}

/// What failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A config cannot be read, or its keys do not go together.
    Config,
    /// Games cannot be read, or give nothing to learn from.
    Games,
    /// A player is written wrongly, or cannot be loaded.
    Player,
    /// An option is out of range, or rules out another.
    Options,
    /// A run could not start or go on.
    Training,
    /// A match could not start or go on.
    Match,
    /// The work was stopped through its [`Monitor`](crate::Monitor). The text says what was saved.
    Interrupted,
}

impl Error {
    /// What failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The operating system's error, if one was the cause.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.cause.chain().find_map(|cause| cause.downcast_ref())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.cause)
    }
}

impl std::error::Error for Error {}

impl ErrorKind {
    /// An error of this kind, unless the work was only interrupted.
    pub(super) fn because(self, cause: anyhow::Error) -> Error {
        let kind = if cause.is::<Interrupted>() { Self::Interrupted } else { self };
        Error { kind, cause }
    }
}

/// Gives the crate's own errors their kind as they leave it.
pub(super) trait OrKind<T> {
    fn or_kind(self, kind: ErrorKind) -> Result<T, Error>;
}

impl<T> OrKind<T> for anyhow::Result<T> {
    fn or_kind(self, kind: ErrorKind) -> Result<T, Error> {
        self.map_err(|cause| kind.because(cause))
    }
}

/// The cause as it was inside the crate, for the command line and Python, which also call the inside.
pub(crate) fn original(error: anyhow::Error) -> anyhow::Error {
    error.downcast::<Error>().map_or_else(|other| other, |error| error.cause)
}
