//! The output budget, as a last step after the engines of a plan. No plan names it, so it is in no list.

use super::{Context, Engine, Rewrite, Traits, guard};
use crate::{
    document::{Document, Segment},
    output::{self, Job, Text, cut},
    stats::EngineStats,
    text::line::Line,
};

pub const ID: &str = "output-budget";

pub struct Budget<'s> {
    pub max_bytes: usize,
    pub filtering: &'s output::Settings,
}

impl Budget<'_> {
    pub fn apply(&self, document: &mut Document, context: &Context) -> EngineStats {
        guard::run(ID, &Traits::TOOL_RESULTS, self, document, context)
    }
}

impl Engine for Budget<'_> {
    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let room = self.max_bytes.saturating_sub(cut::FOOTER_BYTES);
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            let lines = marked_lines(segment, &context.job(self.filtering, segment));
            let (lines, account) = cut::to_size(lines, room, segment.work.account.fresh());
            rewrites.push(Rewrite {
                techniques: vec!["budget"],
                account,
                ..Rewrite::of_lines(index, &lines, segment.text())
            });
        }
        rewrites
    }
}

/// The segment's lines, with those of files marked even if no engine has looked at them.
pub fn marked_lines<'s>(segment: &'s Segment, job: &Job) -> Vec<Line<'s>> {
    if !segment.work.marks.is_empty() {
        return segment.lines();
    }
    let mut lines = output::read(Text::of(segment), job);
    segment.forget_stale_numbers(&mut lines);
    lines
}
