//! The order in which one program's output meets the filters and the shapes.

use super::{
    Job, Wording,
    filter::{Intensity, Shape, rules},
    parts::{self, Chosen},
    shape::{self, Context},
};
use crate::document::{
    content::looks_like_log,
    line::{self, Hold, Line},
};
use crate::pattern::sets;

/// What was done to an output.
#[derive(Default)]
pub struct Record {
    pub filters: Vec<String>,
    pub techniques: Vec<&'static str>,
    /// A user's filter took part.
    pub custom: bool,
}

impl Record {
    pub fn note(&mut self, technique: &'static str, used: bool) {
        if used && !self.techniques.contains(&technique) {
            self.techniques.push(technique);
        }
    }

    pub fn name(&mut self, filter: &str) {
        if !self.filters.iter().any(|known| known == filter) {
            self.filters.push(filter.into());
        }
    }
}

pub fn filter(lines: &mut Vec<Line>, job: &Job, record: &mut Record) {
    let chosen = parts::choose(lines, job);
    if lines.iter().all(|line| line.mark.hold == Hold::Exact) {
        return;
    }
    // These delimit themselves, and their text must not be read as anything else.
    for shape in [Shape::GitLog, Shape::Diff, Shape::Blame, Shape::Search] {
        apply(shape, &chosen, lines, job, record);
    }
    let mut known_tool = false;
    for tool in chosen.iter().filter(|tool| !tool.filter.spec.rules.is_empty() || !tool.filter.spec.ends.is_empty()) {
        if rules::apply(tool.filter, lines, job) {
            known_tool |= !tool.filter.spec.ends.is_empty() || tool.expected;
            record.custom |= job.catalog.is_custom(tool.id);
            record.name(&tool.filter.name);
            record.note("filter-rules", true);
        }
    }
    for shape in [
        Shape::StackTrace,
        Shape::Diagnostics,
        Shape::CodeFrames,
        Shape::LongListing,
        Shape::Tree,
        Shape::Names,
        Shape::Paths,
        Shape::Table,
    ] {
        apply(shape, &chosen, lines, job, record);
    }
    if known_tool && job.wording != Wording::AsPrinted {
        shape::failures::merge(lines);
        shape::layout::tidy(lines);
    }
    apply(Shape::Log, &chosen, lines, job, record);
    record.note("repeats", shape::layout::count_repeats(lines));
}

fn apply(shape: Shape, chosen: &[Chosen], lines: &mut Vec<Line>, job: &Job, record: &mut Record) {
    let users = || chosen.iter().filter(|tool| tool.filter.spec.shapes.contains(&shape));
    // No one line gives these shapes away, so they are tried on any output.
    let unsigned = matches!(shape, Shape::Names | Shape::Paths | Shape::Table | Shape::Log);
    let asked = users().next().is_some();
    if !(asked || (unsigned && job.settings.enabled_filters.is_empty()))
        || (job.wording == Wording::AsPrinted && shape != Shape::Log)
    {
        return;
    }
    // A line that merely looks like a search hit says nothing of the lines around it.
    let expected = users().any(|tool| tool.expected || (unsigned && !tool.filter.spec.shapes.contains(&Shape::Search)));
    let context = Context { intensity: job.intensity, may_cut: job.may_cut, expected };
    let (technique, used) = match shape {
        Shape::GitLog => ("git-log", shape::git_log::apply(lines)),
        Shape::Diff => ("diff", shape::diff::apply(lines, context)),
        Shape::Blame => ("blame", shape::blame::apply(lines)),
        Shape::Search => ("search", shape::search::apply(lines, context)),
        Shape::StackTrace => (
            "stack-trace",
            shape::stack::apply(
                lines,
                if job.wording == Wording::Free {
                    context
                } else {
                    Context { intensity: Intensity::Minimal, ..context }
                },
            ),
        ),
        Shape::Diagnostics => ("diagnostics", shape::diagnostics::apply(lines, context)),
        Shape::CodeFrames => ("code-frames", shape::excerpt::apply(lines)),
        Shape::LongListing => ("long-listing", shape::listing::apply(lines)),
        Shape::Tree => ("tree", shape::tree::apply(lines)),
        Shape::Names => ("names", shape::paths::join_names(lines, context)),
        Shape::Paths => ("paths", shape::paths::apply(lines, context)),
        Shape::Table => ("table", shape::table::apply(lines, context)),
        Shape::Log => {
            let open = || lines.iter().filter(|line| line.mark.hold <= Hold::Kept).map(|line| &*line.text);
            // What a search found in a log is an answer, which only the budget may shorten.
            let is_answer = || job.command.spellings.iter().any(|program| sets::SEARCH_COMMAND.is_match(program));
            let is_log = || expected || (looks_like_log(open()) && (!is_answer() || line::size(lines) > job.budget));
            ("log", job.may_cut && is_log() && shape::log::fold(lines))
        }
    };
    record.note(technique, used);
    if let Some(tool) = users().next().filter(|_| {
        used && !chosen
            .iter()
            .any(|tool| record.filters.contains(&tool.filter.name) && tool.filter.spec.shapes.contains(&shape))
    }) {
        record.name(&tool.filter.name);
    }
}
