//! CI logs: GitHub Actions, Azure, GitLab, Travis and Docker BuildKit. Each step is filtered as the output that it
//! is, and when a step failed, the steps that passed give up their room to it.

mod buildkit;
mod service;
mod verdict;

use super::{Depth, Job, Record, cut, passes, sheet::Sheet};
use crate::{
    document::{Source, content::Content},
    pattern::sets,
    text::line::{self, Hold, Line, Mark, Part, Rank},
};

/// The steps that passed share one part in this many of the budget, for their errors and warnings.
const PASSED_SHARE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Passed,
    Failed,
}

/// A run of the sheet's lines.
struct CiStep {
    length: usize,
    outcome: Outcome,
}

/// Filters the sheet if it is a CI log. `raw` still has the markers that a terminal would erase.
pub fn filter(sheet: &mut Sheet, raw: &str, job: &Job, record: &mut Record) -> bool {
    let command = &job.source.command;
    if job.content == Content::Mixed || !command.selected.is_empty() {
        return false;
    }
    let steps = if service::is_log(sheet.lines(), raw) {
        log::debug!("the output is taken for the log of a CI job");
        service::steps(sheet)
    } else if buildkit::is_log(sheet.lines()) {
        log::debug!("the output is taken for a log of BuildKit");
        buildkit::steps(sheet, job.depth)
    } else {
        return false;
    };
    record.knows_tool = true;
    record.add_technique("ci-log");
    filter_steps(sheet, steps, job, record);
    true
}

fn filter_steps(sheet: &mut Sheet, mut steps: Vec<CiStep>, job: &Job, record: &mut Record) {
    let failed = steps
        .iter()
        .filter(|step| step.outcome == Outcome::Failed)
        .count();
    log::debug!("{failed} of {} steps failed", steps.len());
    let cuts_passed =
        failed > 0 && job.settings.fold_logs && job.depth != Depth::Triage && sheet.may_cut();
    if cuts_passed {
        steps = join_passed(steps);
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
            if cut::keep_trouble(sheet, room_of_passed(step.length, passed_lines, job.budget)) {
                return;
            }
        }
        filter_step(sheet, step.outcome, job, record);
    });
}

/// The bytes for a step that has `length` of all the lines that passed.
fn room_of_passed(length: usize, passed_lines: usize, budget: usize) -> usize {
    (budget / PASSED_SHARE).saturating_mul(length) / passed_lines.max(1)
}

/// Makes one step of each run that passed, so that one marker can stand for it.
fn join_passed(steps: Vec<CiStep>) -> Vec<CiStep> {
    let mut joined: Vec<CiStep> = Vec::new();
    for step in steps {
        if let Some(last) = joined.last_mut()
            && last.outcome == Outcome::Passed
            && step.outcome == Outcome::Passed
        {
            last.length += step.length;
        } else {
            joined.push(step);
        }
    }
    joined
}

fn filter_step(sheet: &mut Sheet, outcome: Outcome, job: &Job, record: &mut Record) {
    let within_log = Job {
        is_known_output: true,
        ..*job
    };
    if !job.is_known_output && buildkit::is_log(sheet.lines()) {
        let steps = buildkit::steps(sheet, job.depth);
        filter_steps(sheet, steps, &within_log, record);
        return;
    }
    let title = sheet.lines().first();
    let command = title.and_then(|title| sets::CI_COMMAND.strip(&title.text));
    let source = command.map(Source::of_command).unwrap_or_default();
    // A step that prints a file still belongs to the log, and the budget may cut it.
    if !source.command.reads.is_empty() && line::size(sheet.lines()) <= job.budget {
        for at in 0..sheet.lines().len() {
            sheet.mark(at).hold = Hold::Evidence;
        }
        return;
    }
    let mut step_job = Job {
        source: &source,
        content: Content::Output,
        ..within_log
    };
    // The machine that ran the step is gone, so its failure is given as it was printed.
    if outcome == Outcome::Failed && job.depth == Depth::Full && sheet.may_cut() {
        step_job.depth = Depth::AsPrinted;
    }
    passes::run(sheet, &step_job, record);
}

/// A step's title stays, and ends the details of any failure before it.
fn mark_title(mark: &mut Mark) {
    mark.hold = Hold::Kept;
    mark.part = Part::Close;
    mark.rank = Rank::Plain;
}

/// `line` with only the `suffix` of its text, still borrowed if it was.
fn only_suffix<'a>(line: &Line<'a>, suffix: &str) -> Line<'a> {
    line.with(line.from(line.text.len() - suffix.len()))
}

#[cfg(test)]
mod tests {
    use crate::output::tests::{filtered, record};

    const LOG: &str = "\
2025-01-29T17:56:02.1234567Z ##[group]Run ./deploy.sh
2025-01-29T17:56:03.1234567Z uploading the site
2025-01-29T17:56:04.1234567Z ##[error]Process completed with exit code 1.
";

    #[test]
    fn times_and_markup_go() {
        let expected =
            "Run ./deploy.sh\nuploading the site\n##[error]Process completed with exit code 1.\n";
        assert_eq!(filtered("gh run view --log", LOG), expected);
    }

    #[test]
    fn lines_that_were_selected_from_a_log_are_no_log() {
        assert!(
            record("gh run view --log | grep 2025", LOG)
                .techniques
                .is_empty()
        );
    }

    #[test]
    fn steps_that_passed_share_a_twentieth_of_the_budget() {
        assert_eq!(super::room_of_passed(10, 10, 2000), 100);
        assert_eq!(super::room_of_passed(3, 10, 2000), 30);
    }
}
