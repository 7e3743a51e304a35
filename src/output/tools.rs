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
    let mut named = vec![false; job.catalog.len()];
    for program in &job.source.command.programs {
        job.catalog.each_for_command(program, |id| named[id] = true);
    }
    if let Some(id) = job.forced {
        named[id] = true;
    }

    let mut tools = Vec::new();
    for (id, signatures) in signatures(lines, job).into_iter().enumerate() {
        let is_named = named[id];
        if !is_named && signatures.is_empty() {
            continue;
        }
        let Some(filter) = job.catalog.get(id) else {
            continue;
        };
        if !job.settings.allows(|name| filter.answers_to(name)) {
            log::debug!(
                "{}: not tried, because the settings turn it off",
                filter.name
            );
            continue;
        }
        log::debug!(
            "{}: a candidate (named by the command: {is_named}, signatures: {})",
            filter.name,
            signatures.len()
        );
        let signed = signatures
            .iter()
            .map(|range| lines[range.start].mark.origin)
            .collect();
        tools.push(Tool {
            id,
            filter,
            is_named,
            signed,
            spans: spans(filter, signatures, lines),
        });
    }
    if tools.is_empty() {
        log::debug!("no filter fits the command or any line");
    }
    tools
}

/// The IDs of the filters for one program of a command.
pub fn named_by(program: &str, job: &Job) -> Vec<usize> {
    let mut ids = Vec::new();
    job.catalog.each_for_command(program, |id| ids.push(id));
    ids
}

/// For each filter, the lines that match one of its signatures.
fn signatures(lines: &[Line], job: &Job) -> Vec<Vec<Range<usize>>> {
    let prints_diffs = |&id: &usize| {
        let filter = job.catalog.get(id);
        filter.is_some_and(|filter| filter.spec.shapes.contains(&Shape::Diff))
    };
    let mut signatures = vec![Vec::new(); job.catalog.len()];
    let mut ids = Vec::new();
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        ids.clear();
        job.catalog.each_for_line(&line.text, |id| ids.push(id));
        ids.dedup();
        // The inside of a diff or a commit's message can look like anything, so it is passed over.
        let length = if ids.iter().any(prints_diffs) {
            let rest = &lines[at..];
            diff::length(rest).max(git_log::length(rest)).max(1)
        } else {
            1
        };
        for &id in &ids {
            signatures[id].push(at..at + length);
        }
        at += length;
    }
    signatures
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
