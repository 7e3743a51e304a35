//! The one way through: bytes, document, plan, engines under the guard, bytes.

mod commit;
mod dial;
mod explain;
mod footer;
pub mod lines;
mod load;
mod payload;
pub mod preview;
mod raw;
mod recall;
pub mod stream;
mod usage;
mod window;

pub use payload::LARGEST_PAYLOAD;

use crate::{
    document::{Document, Source, account::Account, encoding, line},
    engine::{Environment, guard, styles},
    output::filter::Catalog,
    plan::{Choice, Plan, Stage, Subject},
    settings::Settings,
    stats::{Stats, StyleReport},
    store::{
        Home,
        originals::{Originals, Retention},
    },
};
use anyhow::Result;
use commit::Store;
use std::{
    borrow::Cow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Instant,
};
use window::Window;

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
    /// The input is the contents of a file, which stay exact.
    pub is_file: bool,
    /// Say in [`Stats::explanation`] what was done to each range of lines.
    pub explain: bool,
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
        self.compress_window(input, options, &Window::default())
    }

    fn compress_window<'a>(
        &self,
        input: &'a [u8],
        options: &Options,
        window: &Window,
    ) -> Result<Compressed<'a>> {
        self.or_unchanged(input, options, window, || {
            Ok(self.examine_window(input, options, window, |_| ())?.0)
        })
    }

    /// Gives the input back if `work` panics.
    fn or_unchanged<'a>(
        &self,
        input: &'a [u8],
        options: &Options,
        window: &Window,
        work: impl FnOnce() -> Result<Compressed<'a>>,
    ) -> Result<Compressed<'a>> {
        if let Ok(result) = catch_unwind(AssertUnwindSafe(work)) {
            return result;
        }
        let mut stats = Stats::after_panic(&Plan::choose(
            &self.settings,
            &options.choice,
            &Subject::default(),
        )?);
        stats
            .rtk_raw_output_pointers
            .extend(window.earlier.original.clone());
        stats.derive();
        let earlier = encoding::into_bytes(line::join(&window.earlier.lines));
        let output = if earlier.is_empty() {
            input.into()
        } else {
            [&earlier, input].concat().into()
        };
        Ok(Compressed { output, stats })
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
        self.examine_window(input, options, &Window::default(), look)
    }

    fn examine_window<'a, T>(
        &self,
        input: &'a [u8],
        options: &Options,
        window: &Window,
        look: impl FnOnce(&Document) -> T,
    ) -> Result<(Compressed<'a>, T)> {
        let started = Instant::now();
        // Only the start of a stream says how it is encoded and whether it is a payload.
        let is_start = window.earlier.input_tokens == 0 && window.backdrop.is_none();
        let text = if is_start {
            text_of(input, options)
        } else {
            encoding::decode(input)
        };
        let json = text.trim_start_matches('\u{feff}');
        let payload = if is_start {
            payload::read(json, options)?
        } else {
            None
        };
        let mut document =
            payload.unwrap_or_else(|| Document::raw(text.as_ref().into(), options.source()));
        for segment in &mut document.segments {
            segment.account = options.account();
            segment.first_line = window.earlier.input_lines.saturating_add(1);
            segment.backdrop.clone_from(&window.backdrop);
        }
        let mut compressed = match document.request {
            Some(_) => payload::compress(self, input, json, &mut document, options)?,
            None => raw::compress(self, input, &mut document, options, window)?,
        };
        if options.explain {
            compressed.stats.explanation = explain::of(&document);
        }
        if !options.dry_run && self.settings.store.retention > Retention::Never {
            self.catalog.scorer.save();
        }
        compressed.stats.duration_ms = (started.elapsed().as_secs_f64() * 1e6).round() / 1e3;
        (
            compressed.stats.original_bytes,
            compressed.stats.compressed_bytes,
        ) = (input.len(), compressed.output.len());
        compressed.stats.is_payload = document.request.is_some();
        compressed.stats.derive();
        Ok((compressed, look(&document)))
    }

    /// Reports a wrong name in `options` before any input is read.
    pub(crate) fn check(&self, options: &Options) -> Result<()> {
        options
            .styles
            .iter()
            .try_for_each(|style| style.parse::<styles::Chosen>().map(drop))?;
        Plan::choose(&self.settings, &options.choice, &Subject::default()).map(drop)
    }

    /// The store, unless nothing may be saved.
    pub(crate) fn originals(&self) -> Option<Originals> {
        let home = self
            .home
            .as_ref()
            .filter(|_| self.settings.store.retention > Retention::Never)?;
        Some(Originals::new(home, &self.settings.store))
    }

    fn add_styles(
        &self,
        plan: &Plan,
        document: &mut Document,
        options: &Options,
    ) -> Result<Option<StyleReport>> {
        let mut chosen: Vec<styles::Chosen> = options
            .styles
            .iter()
            .map(|style| style.parse())
            .collect::<Result<_>>()?;
        if chosen.is_empty() && document.request.is_some() && !plan.is_bypassed() {
            let of_profile = plan
                .profile
                .as_ref()
                .map(|name| &self.settings.profiles[name].output_styles);
            chosen.clone_from(
                of_profile
                    .filter(|styles| !styles.is_empty())
                    .unwrap_or(&self.settings.output_styles),
            );
        }
        Ok((!chosen.is_empty() && !plan.is_switched_off())
            .then(|| styles::apply(document, &chosen, &self.settings)))
    }

    /// The reader of raw output can fetch what is cut from the store. A payload's reader may have no way to.
    fn environment<'e>(
        &'e self,
        plan: &'e Plan,
        settings: &'e Settings,
        document: &Document,
        store: Store,
    ) -> Environment<'e> {
        let may_save = store == Store::Usable;
        Environment {
            plan,
            settings,
            catalog: &self.catalog,
            may_cut: may_save && document.request.is_none(),
            may_save,
        }
    }

    fn run(&self, plan: &Plan, document: &mut Document, store: Store) -> Stats {
        let mut stats = Stats::of_plan(plan, document.tokens());
        let run = |stage: &Stage, document: &mut Document| {
            let environment = self.environment(plan, &stage.settings, document, store);
            guard::run(stage.engine, document, &environment)
        };
        let may_save = store == Store::Usable;
        let done = self.recall.as_ref().map_or(0, |recall| {
            recall.run(plan, document, may_save, &mut stats, run)
        });
        plan.stages[done..]
            .iter()
            .for_each(|stage| stats.add_step(run(stage, document)));
        stats.compressed_tokens = document.tokens();
        stats
    }
}

/// The text of a whole input, which is empty for binary data.
fn text_of<'a>(input: &'a [u8], options: &Options) -> Cow<'a, str> {
    if let Some(text) = encoding::from_utf16(input) {
        return text.into();
    }
    if !options.demands_payload() && encoding::is_binary(input) {
        "".into()
    } else {
        encoding::decode(input)
    }
}

impl Options {
    fn source(&self) -> Arc<Source> {
        let source = self
            .command
            .as_deref()
            .map(Source::of_command)
            .unwrap_or_default();
        Source {
            shows_file: self.is_file,
            ..source
        }
        .into()
    }

    fn account(&self) -> Account {
        if self.explain {
            Account::detailed()
        } else {
            Account::default()
        }
    }

    fn demands_payload(&self) -> bool {
        !matches!(self.input, Input::Auto | Input::Text)
    }

    /// What a command printed is its output, whatever it looks like.
    fn may_be_payload(&self) -> bool {
        self.input == Input::Auto
            && !self.is_file
            && self
                .command
                .as_ref()
                .is_none_or(|command| command.trim().is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_gives_back_the_input_after_what_came_before_it() {
        let mut window = Window::default();
        window.earlier.lines = line::split("earlier\n", 1).collect();
        let result =
            Compressor::default()
                .or_unchanged(b"now\n", &Options::default(), &window, || panic!("a fault"));
        let compressed = result.unwrap();
        assert_eq!(*compressed.output, *b"earlier\nnow\n");
        assert!(compressed.stats.notes[0].contains("internal error"));
    }
}
