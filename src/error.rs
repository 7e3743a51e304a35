//! The errors that a program can match on.

use crate::text::mistakes::{did_you_mean, nearest};
use std::{fmt, io};

/// Why a call failed. Its input is never lost: the caller still holds it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options name a mode, a profile, an engine or a style that does not exist.
    #[error("unknown {kind} \"{name}\"{}", did_you_mean(nearest.as_deref()))]
    UnknownName {
        /// What the name was to stand for.
        kind: NameKind,
        /// The name as it was given.
        name: String,
        /// The known name that is most like it.
        nearest: Option<String>,
    },
    /// A setting, a step of a pipeline or a filter file is wrong. The message says which, and how.
    #[error("{0}")]
    Settings(String),
    /// The options demand a payload, and the input is not JSON or is nested too deeply.
    #[error("{0}")]
    Payload(String),
    /// The input must be read as a whole, and is too large for that.
    #[error("a payload may have {} MiB at most", limit >> 20)]
    TooLarge {
        /// The most bytes that it may have.
        limit: usize,
    },
    /// No saved original has the ID: it is mistyped, unknown or has expired.
    #[error("{0}")]
    NoOriginal(String),
    /// The compressor has no folder for originals.
    #[error("there is no home folder; set OMNICOMPRESS_HOME, or in a program call with_store")]
    NoStore,
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum NameKind {
    /// A built-in pipeline, such as `auto`.
    Mode,
    /// A pipeline that the settings name.
    Profile,
    /// An engine, such as `rtk`.
    Engine,
    /// An output style, such as `terse-prose`.
    Style,
}

impl Error {
    pub(crate) fn unknown<'n>(
        kind: NameKind,
        name: &str,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        Self::UnknownName {
            kind,
            name: name.into(),
            nearest: nearest(name, known).map(String::from),
        }
    }

    /// This error as a mistake at a place in the settings.
    pub(crate) fn in_setting(self, place: impl fmt::Display) -> Self {
        Self::Settings(format!("{place}: {self}"))
    }
}

impl fmt::Display for NameKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Mode => "mode",
            Self::Profile => "profile",
            Self::Engine => "engine",
            Self::Style => "style",
        })
    }
}
