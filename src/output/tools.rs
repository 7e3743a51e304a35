//! Finds the tools that may have printed an output, by the command and by lines that only they print.

use super::{
    Job,
    filter::{Filter, Shape},
    shape::{diff, git_log},
};
use crate::text::line::Line;
use std::ops::Range;

pub struct Tool<'c> {
    pub id: usize,
    pub filter: &'c Filter,
    /// The command names it.
    pub is_named: bool,
    /// The numbers of the lines that only it prints.
    pub signed: Vec<u32>,
    /// From each such line to the tool's totals, as positions in the sheet at the time.
    pub spans: Vec<Range<usize>>,
}

impl Tool<'_> {
    pub fn has_shape(&self, shape: Shape) -> bool {
        self.filter.spec.shapes.contains(&shape)
    }

    pub fn has_totals(&self) -> bool {
        !self.filter.spec.ends.is_empty()
    }
}

/// The candidates, in the order in which their rules apply.
pub fn find<'c>(lines: &[Line], job: &Job<'c>) -> Vec<Tool<'c>> {
    let catalog = job.catalog;
    let mut named = vec![false; catalog.len()];
    for program in &job.source.command.programs {
        catalog.each_for_command(program, |id| named[id] = true);
    }
    if let Some(id) = job.forced {
        named[id] = true;
    }

    let mut tools = Vec::new();
    for (id, signatures) in signatures(lines, job).into_iter().enumerate() {
        if !named[id] && signatures.is_empty() {
            continue;
        }
        if let Some(filter) = catalog
            .get(id)
            .filter(|filter| job.settings.allows(|name| filter.answers_to(name)))
        {
            let signed = signatures
                .iter()
                .map(|range| lines[range.start].mark.origin)
                .collect();
            tools.push(Tool {
                id,
                filter,
                is_named: named[id],
                signed,
                spans: spans(filter, signatures, lines),
            });
        }
    }
    tools
}

/// For each filter, the lines that match one of its signatures.
fn signatures(lines: &[Line], job: &Job) -> Vec<Vec<Range<usize>>> {
    let mut signed: Vec<Vec<Range<usize>>> = vec![Vec::new(); job.catalog.len()];
    let mut ids = Vec::new();
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        ids.clear();
        job.catalog.each_for_line(&line.text, |id| ids.push(id));
        ids.dedup();
        // The inside of a diff or a commit's message can look like anything.
        let is_diff = |&id: &usize| {
            job.catalog
                .get(id)
                .is_some_and(|filter| filter.spec.shapes.contains(&Shape::Diff))
        };
        let mut length = 1;
        if ids.iter().any(is_diff) {
            length = diff::length(&lines[at..])
                .max(git_log::length(&lines[at..]))
                .max(1);
        }
        for &id in &ids {
            signed[id].push(at..at + length);
        }
        at += length;
    }
    signed
}

/// Stretches each signature to the tool's totals, where those follow.
fn spans(filter: &Filter, signatures: Vec<Range<usize>>, lines: &[Line]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut totals_remain = !filter.spec.ends.is_empty();
    for mut span in signatures {
        if spans.last().is_some_and(|last| span.end <= last.end) {
            continue;
        }
        if totals_remain {
            match (span.start..lines.len()).find(|&at| filter.is_end(&lines[at].text)) {
                Some(totals) => span.end = span.end.max(totals + 1),
                None => totals_remain = false,
            }
        }
        spans.push(span);
    }
    spans
}
