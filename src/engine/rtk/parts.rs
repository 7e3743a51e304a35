//! Finds which tools printed an output, and protects the parts of it that are file contents.

use super::{
    Job,
    filter::{Filter, Shape},
    imported::{self, Imported},
    shape::{diff, git_log},
};
use crate::document::{
    content,
    line::{self, Hold, Line},
};
use std::ops::Range;

/// Beside file contents, fewer recognised lines than this are more likely a part of the file.
const CONVINCING_LINES: usize = 3;

pub struct Chosen<'c> {
    pub id: usize,
    pub filter: &'c Filter,
    /// The command names the tool.
    pub expected: bool,
    /// The lines that are the tool's.
    spans: Vec<Range<usize>>,
}

/// The filters to apply, in order. Lines that are file contents are marked exact.
pub fn choose<'c>(lines: &mut [Line], job: &Job<'c>) -> Vec<Chosen<'c>> {
    let mut chosen = recognise(lines, job);
    let reads_files = job.reads_files();
    if reads_files {
        // The file may well quote a tool, so only a whole report or an expected tool counts.
        chosen.retain(|tool| {
            tool.expected
                || (!tool.filter.spec.ends.is_empty()
                    && job.command.programs.iter().any(|program| !crate::pattern::sets::INSPECTOR.is_match(program)))
        });
    }
    let mut claimed = vec![false; lines.len()];
    for tool in &chosen {
        // A report whose start was lost to `tail` still runs up to its totals.
        let headless =
            tool.expected && !reads_files && !tool.filter.spec.ends.is_empty() && job.command.programs.len() == 1;
        for (span, nth) in tool.spans.iter().zip(0..) {
            claimed[if headless && nth == 0 { 0 } else { span.start }..span.end].fill(true);
        }
    }

    let mut stretches: Vec<(Range<usize>, bool)> = Vec::new();
    for run in claimed.chunk_by(|a, b| a == b) {
        let start = stretches.last().map_or(0, |(range, _)| range.end);
        let range = start..start + run.len();
        let is_file =
            !run[0] && (reads_files || content::looks_like_file(lines[range.clone()].iter().map(|line| &*line.text)));
        stretches.push((range, is_file));
    }
    let quotable = !chosen.iter().any(|tool| tool.expected);
    let files: Vec<usize> = (0..stretches.len()).filter(|&at| stretches[at].1).collect();
    let (first_file, last_file) = (files.first().copied().unwrap_or(usize::MAX), files.last().copied().unwrap_or(0));
    let file_lines: usize = files.iter().map(|&at| stretches[at].0.len()).sum();
    let few = claimed.iter().filter(|&&claimed| claimed).count() < CONVINCING_LINES;
    for (at, (range, is_file)) in stretches.into_iter().enumerate() {
        let quoted =
            quotable && file_lines > 0 && (few || (first_file < at && at < last_file && file_lines * 3 > lines.len()));
        if is_file || quoted {
            lines[range].iter_mut().for_each(|line| line.mark.hold = Hold::Exact);
        }
    }
    chosen
}

/// The filter written for another tool that takes this output, unless a nearer one of ours does.
pub fn imported<'c>(text: &str, job: &Job<'c>) -> Option<&'c Imported> {
    job.catalog.imported.first()?;
    let tools = recognise(&line::split(text, 1).collect::<Vec<_>>(), job);
    let is_type = |name: &str| match name {
        "unknown" => tools.is_empty() && !job.reads_files() && job.content != content::Content::File,
        _ => tools.iter().any(|tool| tool.filter.answers_to(name)),
    };
    let nearest = tools.iter().filter_map(|tool| job.catalog.custom.get(tool.id)).map(|custom| custom.scope).min();
    imported::choose(text, job, is_type).filter(|filter| nearest.is_none_or(|nearest| filter.origin.scope <= nearest))
}

fn recognise<'c>(lines: &[Line], job: &Job<'c>) -> Vec<Chosen<'c>> {
    let catalog = job.catalog;
    let mut expected = vec![false; catalog.len()];
    job.command.programs.iter().for_each(|program| catalog.each_for_command(program, |id| expected[id] = true));
    job.forced.into_iter().for_each(|id| expected[id] = true);

    let mut signed: Vec<Vec<Range<usize>>> = vec![Vec::new(); catalog.len()];
    let (mut at, mut fenced, mut ids) = (0, false, Vec::new());
    while let Some(line) = lines.get(at) {
        fenced ^= job.may_be_file && line.text.starts_with("```");
        ids.clear();
        if !fenced {
            catalog.each_for_line(&line.text, |id| ids.push(id));
        }
        ids.dedup();
        // The inside of a diff or a commit message can look like anything.
        let extent = |id: &usize| match catalog.get(*id).map_or(&[][..], |filter| &filter.spec.shapes) {
            shapes if shapes.contains(&Shape::Diff) => diff::length(&lines[at..]).max(git_log::length(&lines[at..])),
            _ => 1,
        };
        let length = ids.iter().map(extent).max().unwrap_or(1).max(1);
        ids.iter().for_each(|&id| signed[id].push(at..at + length));
        at += length;
    }

    let candidates =
        signed.into_iter().zip(expected).enumerate().filter(|(_, (spans, expected))| *expected || !spans.is_empty());
    candidates
        .filter_map(|(id, (signatures, expected))| {
            let filter = catalog.get(id).filter(|filter| job.settings.allows(|name| filter.answers_to(name)))?;
            Some(Chosen { id, filter, expected, spans: spans(filter, signatures, lines) })
        })
        .collect()
}

/// Stretches each signature to the tool's totals, where those follow.
fn spans(filter: &Filter, signatures: Vec<Range<usize>>, lines: &[Line]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut ends_remain = !filter.spec.ends.is_empty();
    for signature in signatures {
        if spans.last().is_some_and(|span| signature.end <= span.end) {
            continue;
        }
        let end = (signature.start..lines.len()).take_while(|_| ends_remain).find(|&at| filter.is_end(&lines[at].text));
        ends_remain = end.is_some();
        spans.push(signature.start..end.map_or(0, |end| end + 1).max(signature.end));
    }
    spans
}
