//! The one way through: bytes, document, plan, engines under the guard, bytes.

mod dial;
pub mod lines;
mod load;
mod payload;
pub mod preview;
mod raw;
mod recall;
pub mod stream;
mod usage;

pub use payload::LARGEST_PAYLOAD;

use crate::{
    document::{Document, Source, encoding},
    engine::{Environment, guard, rtk::filter::Catalog, styles},
    plan::{Choice, Plan},
    settings::Settings,
    stats::{Stats, StyleReport},
    store::{
        Home,
        originals::{Originals, Retention},
    },
};
use anyhow::Result;
use std::{borrow::Cow, sync::Arc, time::Instant};

/// Settings, filters and the store of originals. The default has built-in filters alone and saves nothing.
#[derive(Default)]
pub struct Compressor {
    pub(crate) settings: Settings,
    pub(crate) catalog: Catalog,
    pub(crate) home: Option<Home>,
    recall: Option<recall::Recall>,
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
    /// The model, for a payload that does not name it.
    pub model: Option<String>,
    /// Go on to lossy steps until the output has at most this many tokens.
    pub budget: Option<usize>,
    /// Output styles, each as `ID` or `ID:LEVEL`, in place of those of the settings.
    pub styles: Vec<String>,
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
    /// A chat payload of any format
    Payload,
    /// OpenAI Chat Completions, or an array of messages
    #[value(alias = "openai", alias = "messages")]
    Chat,
    /// OpenAI Responses
    Responses,
    /// Anthropic Messages
    Anthropic,
    /// Gemini generateContent
    Gemini,
    /// An MCP tool result
    Mcp,
}

/// The result for one input.
pub struct Compressed<'a> {
    /// The input itself where nothing changed.
    pub output: Cow<'a, [u8]>,
    /// What was done.
    pub stats: Stats,
}

impl Compressor {
    /// Compresses `input`. Fails on options that cannot be met, and on broken JSON where a payload is demanded.
    pub fn compress<'a>(&self, input: &'a [u8], options: &Options) -> Result<Compressed<'a>> {
        self.examine(input, options, |_| ()).map(|(compressed, ())| compressed)
    }

    /// Spends up to 64 MiB on not repeating work, for a process that sees conversations grow. No output changes.
    pub fn remember(&mut self) {
        self.recall = Some(Default::default());
        crate::tokens::remember();
    }

    /// Compresses `input`, and lets `look` see each segment before and after.
    pub(crate) fn examine<'a, T>(
        &self,
        input: &'a [u8],
        options: &Options,
        look: impl FnOnce(&Document) -> T,
    ) -> Result<(Compressed<'a>, T)> {
        let started = Instant::now();
        let utf16 = encoding::from_utf16(input);
        let is_binary = utf16.is_none() && !options.demands_payload() && encoding::is_binary(input);
        let text = utf16.map_or_else(|| encoding::decode(if is_binary { &[] } else { input }), Cow::Owned);
        let json = text.trim_start_matches('\u{feff}');
        let mut document =
            payload::read(json, options)?.unwrap_or_else(|| Document::raw(text.as_ref().into(), options.source()));
        let mut compressed = match document.request {
            Some(_) => payload::compress(self, input, json, &mut document, options)?,
            None => raw::compress(self, input, &mut document, options)?,
        };
        if !options.dry_run && self.settings.store.retention > Retention::Never {
            self.catalog.scorer.save();
        }
        compressed.stats.duration_ms = (started.elapsed().as_secs_f64() * 1e6).round() / 1e3;
        (compressed.stats.original_bytes, compressed.stats.compressed_bytes) = (input.len(), compressed.output.len());
        compressed.stats.is_payload = document.request.is_some();
        compressed.stats.derive();
        Ok((compressed, look(&document)))
    }

    /// Reports a wrong name in `options` before any input is read.
    pub(crate) fn check(&self, options: &Options) -> Result<()> {
        options.styles.iter().try_for_each(|style| style.parse::<styles::Chosen>().map(drop))?;
        Plan::choose(&self.settings, &options.choice, &crate::plan::Subject::default()).map(drop)
    }

    /// The store, unless nothing may be saved.
    pub(crate) fn originals(&self) -> Option<Originals> {
        let home = self.home.as_ref().filter(|_| self.settings.store.retention > Retention::Never)?;
        Some(Originals::new(home, &self.settings.store))
    }

    fn add_styles(&self, plan: &Plan, document: &mut Document, options: &Options) -> Result<Option<StyleReport>> {
        let mut chosen: Vec<styles::Chosen> =
            options.styles.iter().map(|style| style.parse()).collect::<Result<_>>()?;
        if chosen.is_empty() && document.request.is_some() && !plan.is_bypassed() {
            let of_profile = plan.profile.as_ref().map(|name| &self.settings.profiles[name].output_styles);
            chosen.clone_from(of_profile.filter(|styles| !styles.is_empty()).unwrap_or(&self.settings.output_styles));
        }
        Ok((!chosen.is_empty() && !plan.is_switched_off()).then(|| styles::apply(document, &chosen, &self.settings)))
    }

    /// With `may_save`, the reader of raw output can fetch what is cut. A payload's reader may have no way to.
    fn run(&self, plan: &Plan, document: &mut Document, may_save: bool) -> Stats {
        let may_cut = may_save && document.request.is_none();
        let mut stats = Stats::of_plan(plan, document.tokens());
        let run = |stage: &crate::plan::Stage, document: &mut Document| {
            let environment =
                Environment { plan, settings: &stage.settings, catalog: &self.catalog, may_cut, may_save };
            guard::run(stage.engine, document, &environment)
        };
        let done = self.recall.as_ref().map_or(0, |recall| recall.run(plan, document, may_save, &mut stats, run));
        plan.stages[done..].iter().for_each(|stage| stats.add_step(run(stage, document)));
        stats.compressed_tokens = document.tokens();
        stats
    }
}

impl Options {
    fn source(&self) -> Arc<Source> {
        self.command.as_deref().map(Source::of_command).unwrap_or_default().into()
    }

    fn demands_payload(&self) -> bool {
        !matches!(self.input, Input::Auto | Input::Text)
    }

    /// What a command printed is its output, whatever it looks like.
    fn may_be_payload(&self) -> bool {
        self.input == Input::Auto && self.command.as_ref().is_none_or(|command| command.trim().is_empty())
    }
}
