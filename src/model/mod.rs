//! LLMLingua-2's token classifier: its download, ONNX Runtime, and the cache of its scores.

mod cache;
mod classifier;
pub mod install;
mod location;
mod memory;
pub mod runtime;
mod scorer;
mod windows;

pub use scorer::Model;

use std::fmt::{self, Display};

/// A failure that the user can fix.
#[derive(Debug)]
pub struct Fault {
    pub cause: String,
    pub fix: String,
}

impl Fault {
    fn error(cause: impl Display, fix: &str) -> anyhow::Error {
        anyhow::Error::msg(Self {
            cause: format!("{cause:#}"),
            fix: fix.into(),
        })
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}; {}", self.cause, self.fix)
    }
}
