//! CI logs: GitHub Actions, Azure, GitLab, Travis and Docker BuildKit. Each step is filtered as the output that it
//! is, and when a step failed, the steps that passed give up their room to it.

mod buildkit;
mod job;

use super::{Depth, Job, Record, cut, passes, sheet::Sheet};
use crate::{
    document::{Source, content::Content},
    pattern::sets,
    text::line::{self, Hold},
};

/// The steps that passed share one part in this many of the budget, for their errors and warnings.
const PASSED_SHARE: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
}

/// A run of the sheet's lines.
struct Step {
    length: usize,
    outcome: Outcome,
}

/// Filters the sheet if it is a CI log. `raw` still has the markers that a terminal would erase.
pub fn filter(sheet: &mut Sheet, raw: &str, job: &Job, record: &mut Record) -> bool {
    let command = &job.source.command;
    if job.content == Content::Mixed || !command.selected.is_empty() {
        return false;
    }
    let steps = if job::is_log(sheet.lines(), raw) {
        job::steps(sheet)
    } else if buildkit::is_log(sheet.lines()) {
        buildkit::steps(sheet, job.depth)
    } else {
        return false;
    };
    record.knows_tool = true;
    record.note("ci-log");
    filter_steps(sheet, steps, job, record);
    true
}

fn filter_steps(sheet: &mut Sheet, mut steps: Vec<Step>, job: &Job, record: &mut Record) {
    let has_failed = steps.iter().any(|step| step.outcome == Outcome::Failed);
    let cuts_passed =
        has_failed && job.settings.fold_logs && job.depth != Depth::Triage && sheet.may_cut();
    if cuts_passed {
        steps.dedup_by(|next, step| {
            let is_joined = step.outcome == Outcome::Passed && next.outcome == Outcome::Passed;
            if is_joined {
                step.length += next.length;
            }
            is_joined
        });
    }
    let passed_lines: usize = steps
        .iter()
        .filter(|step| step.outcome == Outcome::Passed)
        .map(|step| step.length)
        .sum();
    let lengths: Vec<usize> = steps.iter().map(|step| step.length).collect();
    sheet.in_parts(&lengths, |index, sheet| {
        let step = &steps[index];
        if cuts_passed && step.outcome == Outcome::Passed {
            sheet.forget_backdrop();
            let share =
                (job.budget / PASSED_SHARE).saturating_mul(step.length) / passed_lines.max(1);
            if cut::keep_trouble(sheet, share) {
                return;
            }
        }
        filter_step(sheet, step.outcome, job, record);
    });
}

fn filter_step(sheet: &mut Sheet, outcome: Outcome, job: &Job, record: &mut Record) {
    if !job.is_known_output && buildkit::is_log(sheet.lines()) {
        let steps = buildkit::steps(sheet, job.depth);
        return filter_steps(
            sheet,
            steps,
            &Job {
                is_known_output: true,
                ..*job
            },
            record,
        );
    }
    let command = sheet
        .lines()
        .first()
        .and_then(|title| sets::CI_COMMAND.strip(&title.text));
    let source = command.map(Source::of_command).unwrap_or_default();
    // The machine that ran the step is gone, so its failure is given as it was printed.
    let is_as_printed = outcome == Outcome::Failed && job.depth == Depth::Full && sheet.may_cut();
    let depth = if is_as_printed {
        Depth::AsPrinted
    } else {
        job.depth
    };
    // A step that prints a file still belongs to the log, and the budget may cut it.
    if source.command.reads.is_empty() || line::size(sheet.lines()) > job.budget {
        passes::run(
            sheet,
            &Job {
                source: &source,
                content: Content::Output,
                depth,
                is_known_output: true,
                ..*job
            },
            record,
        );
    } else {
        for at in 0..sheet.lines().len() {
            sheet.mark(at).hold = Hold::Evidence;
        }
    }
}
