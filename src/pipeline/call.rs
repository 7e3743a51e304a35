//! One call: a compressor, the caller's options, and the settings that result from the two.

use super::{
    Compressed, Compressor, Options, commit::Saving, explain, payload, raw, recall::Recall,
    window::Window,
};
use crate::{
    document::{Document, Subject},
    engine::{Context, Store},
    error::Error,
    plan::Plan,
    prose::styles,
    settings::Settings,
    stats::{Stats, StyleReport},
    store::originals::{Originals, Retention},
    text::{encoding, line},
};
use std::{
    borrow::Cow,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Instant,
};

pub struct Call<'c> {
    pub compressor: &'c Compressor,
    pub options: &'c Options,
    pub settings: Cow<'c, Settings>,
}

impl<'c> Call<'c> {
    pub fn new(compressor: &'c Compressor, options: &'c Options) -> Self {
        Self {
            compressor,
            options,
            settings: options.applied_to(compressor.settings()),
        }
    }

    pub fn compress<'a>(&self, input: &'a [u8], window: &Window) -> Result<Compressed<'a>, Error> {
        self.or_unchanged(input, window, || {
            let (compressed, ()) = self.examine(input, window, |_| ())?;
            Ok(compressed)
        })
    }

    /// Gives the input back if `work` panics.
    fn or_unchanged<'a>(
        &self,
        input: &'a [u8],
        window: &Window,
        work: impl FnOnce() -> Result<Compressed<'a>, Error>,
    ) -> Result<Compressed<'a>, Error> {
        if let Ok(result) = catch_unwind(AssertUnwindSafe(work)) {
            return result;
        }
        let mut stats = self.plan(&Subject::default())?.stats_after_panic();
        if let Some(pointer) = &window.earlier.original {
            stats.rtk_raw_output_pointers.push(pointer.clone());
        }
        stats.derive();
        let earlier = encoding::into_bytes(line::join(&window.earlier.lines));
        let output = if earlier.is_empty() {
            input.into()
        } else {
            [&earlier, input].concat().into()
        };
        Ok(Compressed { output, stats })
    }

    /// Compresses `input`, and lets `look` see each segment before and after.
    pub fn examine<'a, T>(
        &self,
        input: &'a [u8],
        window: &Window,
        look: impl FnOnce(&Document) -> T,
    ) -> Result<(Compressed<'a>, T), Error> {
        let started = Instant::now();
        let _counts = self.compressor.recall.as_ref().map(Recall::remember_counts);
        let options = self.options;
        let text = if window.starts_input() {
            text_of(input, options)
        } else {
            encoding::decode(input)
        };
        let json = text.trim_start_matches('\u{feff}');
        let mut document = if window.starts_input()
            && let Some(payload) = payload::read(json, options)?
        {
            payload
        } else {
            Document::raw(text.as_ref().into(), options.source())
        };
        for segment in &mut document.segments {
            segment.work.account = options.account();
            segment.place.first_line = window.earlier.input_lines.saturating_add(1);
            segment.place.backdrop.clone_from(&window.backdrop);
        }
        let mut compressed = match document.request {
            Some(_) => payload::compress(self, input, json, &mut document)?,
            None => raw::compress(self, input, &mut document, window)?,
        };
        self.save_scores();

        let stats = &mut compressed.stats;
        if options.explain && stats.explanation.is_empty() {
            stats.explanation = explain::of(&document);
        }
        stats.duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
        stats.original_bytes = input.len();
        stats.compressed_bytes = compressed.output.len();
        stats.is_payload = document.request.is_some();
        stats.derive();
        Ok((compressed, look(&document)))
    }

    fn save_scores(&self) {
        if let Some(scorer) = &self.compressor.resources.scorer
            && !self.options.dry_run
            && self.settings.store.retention > Retention::Never
        {
            scorer.save();
        }
    }

    pub fn plan(&self, subject: &Subject) -> Result<Plan, Error> {
        self.settings
            .planner()
            .choose(&self.options.choice, subject)
    }

    pub fn has_home(&self) -> bool {
        self.compressor.home().is_some()
    }

    /// The store, unless nothing may be saved.
    pub fn store(&self) -> Option<Originals> {
        if self.settings.store.retention == Retention::Never {
            return None;
        }
        self.compressor.originals().ok()
    }

    /// The size that the settings give to raw output, if `plan` cuts.
    pub fn output_limit(&self, plan: &Plan) -> Option<usize> {
        if !plan.cuts() {
            return None;
        }
        self.settings.output.budget()
    }

    pub fn context<'e>(
        &'e self,
        plan: &'e Plan,
        document: &Document,
        saving: Saving,
    ) -> Context<'e> {
        let store = match saving {
            Saving::Impossible => Store::Absent,
            Saving::Possible if document.request.is_some() => Store::SavesOnly,
            Saving::Possible => Store::Fetchable,
        };
        Context {
            resources: &self.compressor.resources,
            subject: &plan.subject,
            reach: plan.reach,
            history: plan.history,
            prose: &plan.prose,
            store,
            max_bytes: self.settings.output.budget(),
        }
    }

    pub fn run_engines(&self, plan: &Plan, document: &mut Document, saving: Saving) -> Stats {
        let mut stats = plan.stats(document.tokens());
        let context = self.context(plan, document, saving);
        let recalled_stages = match &self.compressor.recall {
            Some(recall) => recall.run(plan, self.options, &context, document, &mut stats),
            None => 0,
        };
        for stage in &plan.stages[recalled_stages..] {
            stats.add_step(stage.run(document, &context));
        }
        document.unwrap_shared_envelopes();
        stats.compressed_tokens = document.tokens();
        stats
    }

    pub fn add_styles(
        &self,
        plan: &Plan,
        document: &mut Document,
    ) -> Result<Option<StyleReport>, Error> {
        let mut chosen = self.options.chosen_styles()?;
        if chosen.is_empty() && document.request.is_some() && !plan.is_bypassed() {
            chosen = self.configured_styles(plan).to_vec();
        }
        if chosen.is_empty() || plan.is_switched_off() {
            return Ok(None);
        }
        let languages = &self.settings.engines.language_config;
        let auto_clarity = self.settings.plan.auto_clarity;
        Ok(Some(styles::apply(
            document,
            &chosen,
            languages,
            auto_clarity,
        )))
    }

    /// A profile's styles outrank the general ones.
    fn configured_styles(&self, plan: &Plan) -> &[styles::Chosen] {
        let settings = &self.settings.plan;
        if let Some(name) = &plan.profile
            && !settings.profiles[name].output_styles.is_empty()
        {
            return &settings.profiles[name].output_styles;
        }
        &settings.output_styles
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_gives_back_the_input_after_what_came_before_it() {
        let mut window = Window::default();
        window.earlier.lines = line::split("earlier\n", 1).collect();
        let result = Call::new(&Compressor::default(), &Options::default()).or_unchanged(
            b"now\n",
            &window,
            || panic!("a fault"),
        );
        let compressed = result.unwrap();
        assert_eq!(*compressed.output, *b"earlier\nnow\n");
        assert!(compressed.stats.notes[0].contains("internal error"));
    }
}
