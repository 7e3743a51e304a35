//! The one way through: bytes, document, plan, engines under the guard, bytes.

mod load;
mod raw;
pub mod stream;

pub use raw::FOOTER_BYTES;

use crate::{
    document::{Document, Source, command::Command},
    engine::{Environment, guard, rtk::filter::Catalog},
    plan::{Choice, Plan},
    settings::Settings,
    stats::Stats,
    store::{
        Home,
        originals::{Originals, Retention},
    },
};
use anyhow::Result;
use std::{borrow::Cow, time::Instant};

/// Settings, filters and the store of originals. The default has built-in filters alone and saves nothing.
#[derive(Default)]
pub struct Compressor {
    pub(crate) settings: Settings,
    pub(crate) catalog: Catalog,
    pub(crate) home: Option<Home>,
}

/// What to do with one input.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The engines to run.
    pub choice: Choice,
    /// The command that printed the input: a hint that the content must confirm.
    pub command: Option<String>,
    /// That command's exit status.
    pub exit_code: Option<i32>,
    /// How to read the input.
    pub input: Input,
    /// Give the result without saving any original.
    pub dry_run: bool,
}

/// How to read the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Input {
    /// A chat payload if it is one, otherwise text
    #[default]
    Auto,
    /// Command output or prose
    Text,
}

/// The result for one input.
pub struct Compressed<'a> {
    /// The input itself where nothing changed.
    pub output: Cow<'a, [u8]>,
    /// What was done.
    pub stats: Stats,
}

impl Compressor {
    /// Compresses `input`. Fails only on options that cannot be met.
    pub fn compress<'a>(&self, input: &'a [u8], options: &Options) -> Result<Compressed<'a>> {
        let started = Instant::now();
        let mut compressed = raw::compress(self, input, options)?;
        compressed.stats.duration_ms = (started.elapsed().as_secs_f64() * 1e6).round() / 1e3;
        compressed.stats.derive();
        Ok(compressed)
    }

    /// The store, unless nothing may be saved.
    pub(crate) fn originals(&self) -> Option<Originals> {
        let home = self.home.as_ref().filter(|_| self.settings.store.retention > Retention::Never)?;
        Some(Originals::new(home, &self.settings.store))
    }

    fn run(&self, plan: &Plan, document: &mut Document, may_cut: bool) -> Stats {
        let mut stats = Stats::of_plan(plan, document.tokens());
        for stage in &plan.stages {
            let environment = Environment { settings: &stage.settings, catalog: &self.catalog, may_cut };
            stats.add_step(guard::run(stage.engine, document, &environment));
        }
        stats.compressed_tokens = document.tokens();
        stats
    }
}

impl Options {
    fn source(&self) -> Source {
        Source { command: self.command.as_deref().map(Command::parse).unwrap_or_default(), exit_code: self.exit_code }
    }
}
