//! The output budget, as a last step after the engines of a plan.

use super::{Engine, Environment, Rewrite};
use crate::{
    document::{Document, Segment, line::Line},
    output::{self, Text, cut},
};

/// Cuts to this many bytes.
pub struct Budget(pub usize);

impl Engine for Budget {
    fn id(&self) -> &'static str {
        "output-budget"
    }

    fn summary(&self) -> &'static str {
        "Cuts long command output by priority"
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            let limit = self.0.saturating_sub(cut::FOOTER_BYTES);
            let (lines, account) = cut::to_size(
                marked_lines(segment, environment),
                limit,
                segment.account.fresh(),
            );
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
pub fn marked_lines<'s>(segment: &'s Segment, environment: &Environment) -> Vec<Line<'s>> {
    if !segment.marks.is_empty() {
        return segment.lines();
    }
    let mut lines = output::read(Text::of(segment), &environment.job(segment));
    if segment.rewritten.is_some() {
        lines.iter_mut().for_each(|line| line.mark.origin = 0);
    }
    lines
}
