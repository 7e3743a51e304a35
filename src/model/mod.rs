//! LLMLingua-2's token classifier: its download, ONNX Runtime, and the cache of its scores.

mod cache;
mod classifier;
pub mod install;
mod location;
pub mod runtime;
mod scorer;
mod windows;

pub use scorer::Model;

/// A failure that the user can mend.
#[derive(Debug)]
pub struct Fault {
    pub cause: String,
    pub fix: String,
}

impl Fault {
    fn error(cause: impl std::fmt::Display, fix: &str) -> anyhow::Error {
        anyhow::Error::msg(Self {
            cause: format!("{cause:#}"),
            fix: fix.into(),
        })
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}; {}", self.cause, self.fix)
    }
}
