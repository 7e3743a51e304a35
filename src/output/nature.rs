//! Decides which lines are a file, which an answer and which a tool's report.
//!
//! A file is exact. An answer may be factored, and cut to the budget. Only a report has noise.

use super::{Job, sheet::Sheet, tools::Tool};
use crate::{
    document::{
        account::Action,
        content::{Content, looks_like_file},
    },
    pattern::sets,
    text::line::{self, Hold, Line},
};
use std::ops::Range;

/// Beside what looks like a file, fewer recognised lines than this are more likely a part of that file.
const CONVINCING_LINES: usize = 3;
/// Prose is looked for in this many lines at each end of what no tool claims.
const PROSE_REACH: usize = 12;

/// Why lines are no tool's report.
#[derive(Clone, Copy)]
struct Verdict {
    hold: Hold,
    reason: &'static str,
}

const fn file(reason: &'static str) -> Verdict {
    Verdict {
        hold: Hold::Exact,
        reason,
    }
}

const fn answer(reason: &'static str) -> Verdict {
    Verdict {
        hold: Hold::Answer,
        reason,
    }
}

/// Marks the lines that are a file or an answer. The rest are a report.
pub fn decide(sheet: &mut Sheet, tools: &[Tool], job: &Job) {
    let everything = 0..sheet.lines().len();
    if is_all_file(sheet.lines(), job) {
        return protect(sheet, everything, file("a file"));
    }
    if !job.source.runs_programs() {
        protect(
            sheet,
            everything,
            answer("the result of a tool that runs no command"),
        );
    }

    let selected = selected_programs(sheet.lines(), tools, job);
    let unclaimed = if job.content == Content::Mixed {
        Some(file("a file"))
    } else if !selected.is_empty() {
        Some(answer("an answer that the command selects"))
    } else {
        None
    };
    let claimants: Vec<&Tool> = match unclaimed {
        Some(_) => claimants(tools, &selected, job),
        None => tools.iter().collect(),
    };
    let stretches = unclaimed_stretches(sheet.lines(), &claimants, job);
    for stretch in &stretches {
        if let Some(verdict) = unclaimed {
            protect(sheet, stretch.clone(), verdict);
        }
    }
    if job.is_known_output {
        return;
    }
    let is_named = claimants.iter().any(|tool| tool.is_named);
    protect_what_reads_as_file(sheet, &stretches, is_named);
    if !is_named && !claimants.is_empty() && has_prose(sheet.lines(), &stretches) {
        protect(
            sheet,
            0..sheet.lines().len(),
            answer("prose that quotes a run"),
        );
    }
}

/// Whether the command alone says so. A log file is a file until it exceeds the budget.
pub fn is_all_file(lines: &[Line], job: &Job) -> bool {
    let is_first_window = lines.first().is_none_or(|line| line.mark.origin <= 1);
    match job.content {
        Content::File => true,
        Content::Log => is_first_window && line::size(lines) <= job.budget,
        Content::Mixed | Content::Output => false,
    }
}

/// The programs whose every line was asked for. `head` and `tail` leave a report only if it still has its totals.
fn selected_programs<'j>(lines: &[Line], tools: &[Tool], job: &Job<'j>) -> Vec<&'j str> {
    let command = &job.source.command;
    let mut selected: Vec<&str> = command.selected.iter().map(String::as_str).collect();
    let has_totals =
        |tool: &Tool| tool.has_totals() && lines.iter().any(|line| tool.filter.is_end(&line.text));
    if !command.trimmed.is_empty() && !tools.iter().any(has_totals) {
        selected.extend(command.trimmed.iter().map(String::as_str));
    }
    selected
}

/// The tools whose reports may stand beside files and answers. Those may well quote a tool, so the command must vouch.
fn claimants<'t, 'c>(tools: &'t [Tool<'c>], selected: &[&str], job: &Job) -> Vec<&'t Tool<'c>> {
    let mut vouched = Vec::new();
    let mut barred = Vec::new();
    let mut may_run_anything = false;
    for program in &job.source.command.programs {
        let mut ids = Vec::new();
        job.catalog.each_for_command(program, |id| ids.push(id));
        if selected.contains(&program.as_str()) {
            barred.append(&mut ids);
        } else {
            may_run_anything |= ids.is_empty() && !sets::INSPECTOR.is_match(program);
            vouched.append(&mut ids);
        }
    }
    // Lines that were selected from a script's output could be taken for the report of another.
    let selects_from_script = selected
        .iter()
        .any(|program| !sets::ANSWERING_COMMAND.is_match(program));
    let counts = |tool: &&Tool| {
        let is_plausible = may_run_anything && !selects_from_script && tool.has_totals();
        !barred.contains(&tool.id) && (vouched.contains(&tool.id) || is_plausible)
    };
    tools.iter().filter(counts).collect()
}

fn unclaimed_stretches(lines: &[Line], claimants: &[&Tool], job: &Job) -> Vec<Range<usize>> {
    let is_alone = job.content != Content::Mixed && job.source.command.programs.len() == 1;
    let mut claimed = vec![false; lines.len()];
    for tool in claimants {
        for span in &tool.spans {
            let start = if job.content == Content::Mixed {
                past_source(lines, span, tool)
            } else {
                span.start
            };
            claimed[start..span.end].fill(true);
        }
        // The one program that ran printed what comes before its first signature, as after `tail`, and what comes
        // after its last while the totals are still to come.
        if let (Some(first), Some(last)) = (tool.spans.first(), tool.spans.last())
            && is_alone
            && tool.is_named
            && tool.has_totals()
        {
            claimed[..first.start].fill(true);
            if !tool.filter.is_end(&lines[last.end - 1].text) {
                claimed[last.end..].fill(true);
            }
        }
    }
    let mut stretches = Vec::new();
    let mut start = 0;
    for run in claimed.chunk_by(|a, b| a == b) {
        if !run[0] {
            stretches.push(start..start + run.len());
        }
        start += run.len();
    }
    stretches
}

/// Where a report begins, if the span opens at a line that a source file only quotes.
fn past_source(lines: &[Line], span: &Range<usize>, tool: &Tool) -> usize {
    let mut start = span.start;
    for at in span.start + 1..span.end {
        if tool.signed.binary_search(&lines[at].mark.origin).is_ok() {
            if looks_like_file(texts(&lines[start..at])) {
                start = at;
            } else if at > start + 1 {
                break;
            }
        }
    }
    start
}

fn protect_what_reads_as_file(sheet: &mut Sheet, stretches: &[Range<usize>], is_named: bool) {
    let total = sheet.lines().len();
    let files: Vec<&Range<usize>> = stretches
        .iter()
        .filter(|&stretch| looks_like_file(texts(&sheet.lines()[stretch.clone()])))
        .collect();
    let (Some(first), Some(last)) = (files.first(), files.last()) else {
        return;
    };
    let verdict = file("it reads as a file");
    let file_lines: usize = files.iter().map(|file| file.len()).sum();
    let claimed_lines = total - stretches.iter().map(Range::len).sum::<usize>();
    if !is_named && claimed_lines < CONVINCING_LINES {
        return protect(sheet, 0..total, verdict);
    }
    // What lies between the parts of a file is something that the file quotes.
    if !is_named && file_lines * 3 > total {
        return protect(sheet, first.start..last.end, verdict);
    }
    for file in files {
        protect(sheet, file.clone(), verdict);
    }
}

/// Whether someone wrote around the output, as in a pull request or a report.
fn has_prose(lines: &[Line], stretches: &[Range<usize>]) -> bool {
    for stretch in stretches {
        let own = &lines[stretch.clone()];
        let mut ends = own
            .iter()
            .take(PROSE_REACH)
            .chain(own.iter().rev().take(PROSE_REACH));
        if ends.any(|line| sets::PROSE.is_match(&line.text)) {
            return true;
        }
    }
    let opening = stretches
        .first()
        .filter(|stretch| stretch.start == 0 && stretch.end < lines.len());
    let introduction =
        opening.and_then(|stretch| lines[stretch.clone()].iter().rfind(|line| !line.is_blank()));
    introduction.is_some_and(|line| sets::INTRODUCTION.is_match(&line.text))
}

fn texts<'l>(lines: &'l [Line]) -> impl ExactSizeIterator<Item = &'l str> {
    lines.iter().map(|line| &*line.text)
}

fn protect(sheet: &mut Sheet, range: Range<usize>, verdict: Verdict) {
    for at in range {
        let mark = sheet.mark(at);
        if mark.hold < verdict.hold {
            mark.hold = verdict.hold;
            let origin = mark.origin;
            sheet
                .account()
                .record_range(Action::Protected, &verdict.reason, origin, origin);
        }
    }
}
