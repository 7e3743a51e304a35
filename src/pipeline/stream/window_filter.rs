//! Filters one of the earlier windows of a long output.

use crate::{
    document::{Document, Source, account::Account},
    engine::budget,
    output::cut,
    pipeline::{call::Call, commit::Saving},
    plan::Plan,
    stats::Stats,
    text::line::{self, Hold, Line},
};
use std::{borrow::Cow, sync::Arc};

pub struct Unfiltered<'t> {
    pub text: Cow<'t, str>,
    pub first_line: u32,
}

pub struct Filtered {
    pub lines: Vec<Line<'static>>,
    pub account: Account,
    pub stats: Stats,
    pub must_save: bool,
}

pub struct WindowFilter<'f> {
    pub call: &'f Call<'f>,
    pub plan: &'f Plan,
    pub source: &'f Arc<Source>,
    /// The empty account that each window starts with.
    pub account: Account,
    /// The size that each window is cut to.
    pub max_bytes: Option<usize>,
    pub saving: Saving,
}

impl WindowFilter<'_> {
    pub fn run(&self, window: &Unfiltered) -> Filtered {
        let mut document = Document::raw(window.text.as_ref().into(), self.source.clone());
        document.segments[0].place.first_line = window.first_line;
        document.segments[0].work.account = self.account.clone();
        let stats = self.call.run_engines(self.plan, &mut document, self.saving);

        let context = self.call.context(self.plan, &document, self.saving);
        let segment = &document.segments[0];
        let job = context.job(&self.call.settings.engines.rtk, segment);
        let lines = budget::marked_lines(segment, &job);
        let account = segment.work.account.clone();
        let (lines, account) = match self.max_bytes {
            Some(max_bytes) => cut::to_size(lines, max_bytes, account),
            None => (lines, account),
        };
        let mut lines: Vec<Line> = lines.into_iter().map(Line::into_owned).collect();
        mark_open_end(&mut lines, segment.text());
        Filtered {
            lines,
            account,
            stats,
            must_save: segment.work.saves_original,
        }
    }
}

impl Filtered {
    /// A window that a panic kept from being filtered.
    pub fn unchanged(plan: &Plan, window: &Unfiltered) -> Self {
        let mut lines: Vec<Line> = line::split(&window.text, window.first_line)
            .map(Line::into_owned)
            .collect();
        for line in &mut lines {
            line.mark.hold = Hold::Exact;
        }
        mark_open_end(&mut lines, &window.text);
        Self {
            lines,
            account: Account::default(),
            stats: plan.stats_after_panic(),
            must_save: false,
        }
    }
}

/// A line that is longer than a window goes on in the next.
fn mark_open_end(lines: &mut [Line], text: &str) {
    if let Some(last) = lines.last_mut() {
        last.mark.runs_on = !text.ends_with('\n');
    }
}
