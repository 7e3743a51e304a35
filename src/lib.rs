//! Shrinks command output and chat payloads for language models, with the facts intact.
//!
//! ```
//! use omnicompress::{Compressor, Options};
//!
//! let output = "\x1b[1;32mbuild finished\x1b[0m\n";
//! let compressed = Compressor::default().compress(output.as_bytes(), &Options::default())?;
//! assert_eq!(*compressed.output, *b"build finished\n");
//! assert!(compressed.stats.compressed_tokens < compressed.stats.original_tokens);
//! # Ok::<(), omnicompress::Error>(())
//! ```
//!
//! [`Settings`] configure a [`Compressor`], [`Options`] describe one input, and a [`Stream`] takes input in pieces.
//! The features `cli`, `serve` and `model` add the command line, the proxy and the `llmlingua` engine's model.
//! All are on by default, and a program that only compresses needs none of them.

#![deny(missing_docs)]
// The lower layers also hold what only the interfaces call.
#![cfg_attr(not(feature = "serve"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod agent;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compat;
mod document;
mod engine;
mod error;
#[cfg(feature = "cli")]
mod eval;
mod history;
#[cfg(feature = "cli")]
mod mcp;
mod memo;
#[cfg(feature = "model")]
mod model;
mod output;
mod pattern;
mod pipeline;
mod plan;
mod prose;
#[cfg(feature = "serve")]
mod serve;
mod session;
mod settings;
mod stats;
mod store;
mod text;
pub mod tokens;

pub use error::{Error, NameKind};
pub use output::filter::Intensity as FilterIntensity;
pub use pipeline::{Compressed, Compressor, Input, Options, stream::Stream};
pub use plan::Choice;
pub use prose::Intensity as ProseIntensity;
pub use settings::Settings;
pub use stats::{BudgetReport, EngineStats, Outcome, Pointer, Stats, StyleReport, Undone};
pub use store::originals::Retention;

#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed};

    pub fn seeded(cases: u32) -> Config {
        Config {
            cases,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        }
    }
}
