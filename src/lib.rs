//! Shrinks command output and chat payloads for language models, with the facts intact.
//!
//! ```
//! use omnicompress::{Compressor, Options};
//!
//! let output = "\x1b[1;32mbuild finished\x1b[0m\n";
//! let compressed = Compressor::default().compress(output.as_bytes(), &Options::default())?;
//! assert_eq!(*compressed.output, *b"build finished\n");
//! assert!(compressed.stats.compressed_tokens < compressed.stats.original_tokens);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod agent;
#[doc(hidden)]
pub mod cli;
mod compress;
mod document;
mod engine;
mod eval;
mod mcp;
mod memo;
mod output;
mod pattern;
mod plan;
#[cfg(feature = "serve")]
mod serve;
mod settings;
mod stats;
mod store;
pub mod tokens;

pub use compress::{Compressed, Compressor, Input, Options};
pub use plan::Choice;
pub use stats::{BudgetReport, EngineStats, Outcome, Pointer, Stats, StyleReport, Undone};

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
