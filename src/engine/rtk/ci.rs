//! CI logs: GitHub Actions, GitLab, Travis and Docker BuildKit. Each step is filtered as the output that it is,
//! and when a step failed, the steps that passed give up their room to it.

use super::{Job, Wording, filter::Intensity, output, output::Record, shape};
use crate::{
    document::{
        command::Command,
        content::Content,
        line::{self, Hold, Line, Part, Rank},
    },
    engine::budget,
    pattern::sets,
};
use indexmap::IndexMap;
use memchr::memmem;

/// What the steps that passed may keep between them, for their errors and warnings, of the output budget.
const PASSED_SHARE: usize = 20;

/// A failed step that must be cut even when reworded is cut as it was printed, up to this many budgets.
const PRINTED_BUDGETS: usize = 4;

/// Steps that clean up or upload may come between a failure and the verdict.
const CLOSING_STEPS: usize = 4;

#[derive(Default)]
struct Step<'a> {
    lines: Vec<Line<'a>>,
    failed: bool,
}

/// Filters the lines if they are a CI log. `raw` still has the markers that a terminal would erase.
pub fn filter(lines: &mut Vec<Line>, raw: &str, job: &Job, record: &mut Record) -> bool {
    let head = &raw.as_bytes()[..raw.len().min(32 << 10)];
    let mostly = |is_marked: &dyn Fn(&str) -> bool| {
        let sample = || lines.iter().filter(|line| !line.is_blank()).take(40);
        sample().filter(|line| is_marked(&line.text)).count() * 2 > sample().count().max(4)
    };
    let has_marker = |marker: &[u8]| {
        memmem::find_iter(head, marker).any(|at| head[at..].iter().take(120).any(|&byte| byte == b'\r'))
    };
    let steps = if job.reads_files() {
        return false;
    } else if mostly(&|text| without_timestamp(text).is_some())
        || has_marker(b"travis_fold:")
        || has_marker(b"travis_time:")
        || has_marker(b"section_start:")
    {
        job_steps(std::mem::take(lines))
    } else if mostly(&|text| sets::BUILDKIT_LINE.is_match(text)) {
        build_steps(std::mem::take(lines))
    } else {
        return false;
    };
    *lines = filter_steps(steps, job, record);
    record.note("ci-log", true);
    true
}

fn filter_steps<'a>(steps: Vec<Step<'a>>, job: &Job, record: &mut Record) -> Vec<Line<'a>> {
    let any_failed = steps.iter().any(|step| step.failed);
    let steps = steps.into_iter().map(|step| Step { failed: step.failed || !(any_failed && job.may_cut), ..step });
    let mut steps: Vec<Step> = steps.collect();
    let total: usize = steps.iter().filter(|step| !step.failed).map(|step| step.lines.len()).sum();
    let mut out = Vec::new();
    for run in steps.chunk_by_mut(|a, b| !a.failed && !b.failed) {
        let mut lines: Vec<Line> = run.iter_mut().flat_map(|step| std::mem::take(&mut step.lines)).collect();
        if run[0].failed {
            filter_step(&mut lines, any_failed, job, record);
        } else {
            let share = (job.budget / PASSED_SHARE).saturating_mul(lines.len()) / total.max(1);
            budget::keep_trouble(&mut lines, share);
        }
        out.append(&mut lines);
    }
    out
}

fn filter_step(lines: &mut Vec<Line>, failed: bool, job: &Job, record: &mut Record) {
    let build = lines.iter().filter(|line| sets::BUILDKIT_LINE.is_match(&line.text)).count();
    if build > 10 && build * 3 > lines.len() {
        *lines = filter_steps(build_steps(std::mem::take(lines)), job, record);
        return;
    }
    let command =
        lines.first().and_then(|title| sets::CI_COMMAND.strip(&title.text)).map(Command::parse).unwrap_or_default();
    let job = Job { command: &command, content: Content::Output, may_be_file: false, ..*job };
    if failed && job.may_cut && job.intensity < Intensity::Aggressive {
        // The machine that ran the step is gone, so the reader gets the failure as it was printed if there is room.
        let mut printed = lines.clone();
        shrink(
            &mut printed,
            failed,
            &Job { intensity: Intensity::Minimal, wording: Wording::AsPrinted, ..job },
            record,
        );
        let room = job.budget - job.budget / PASSED_SHARE;
        if line::size(&printed) > room {
            shrink(lines, failed, &Job { wording: Wording::NamesAsPrinted, ..job }, record);
        }
        let is_whole = line::size(&printed) > room && line::size(lines) <= room;
        if !is_whole && line::size(&printed) / PRINTED_BUDGETS <= room {
            *lines = printed;
        }
    } else {
        shrink(lines, failed, &job, record);
    }
}

fn shrink(lines: &mut Vec<Line>, failed: bool, job: &Job, record: &mut Record) {
    output::filter(lines, job, record);
    lines.iter_mut().filter(|line| line.mark.hold == Hold::Exact).for_each(|line| line.mark.hold = Hold::Kept);
    if job.wording == Wording::AsPrinted {
        lines.retain(|line| !line.is_blank())
    } else {
        shape::layout::tidy(lines)
    }
    if job.may_cut {
        record.note("log", shape::log::fold(lines));
        if failed && line::size(lines) > job.budget / 4 {
            budget::keep_near_trouble(lines);
        }
    }
}

/// Splits a job's log where a step begins, and takes off what the service added to each line.
fn job_steps(lines: Vec<Line<'_>>) -> Vec<Step<'_>> {
    let mut steps = vec![Step::default()];
    let mut over = false;
    for mut line in lines {
        if let Some(text) = without_timestamp(&line.text) {
            line.text = line.from(line.text.len() - text.len());
        }
        if line.text.contains("^[[") {
            line.text = anstream::adapter::strip_str(&line.text.replace("^[[", "\x1b[")).to_string().into();
        }
        let starts_step = sets::CI_STEP.is_match(&line.text);
        if starts_step || (over && !line.is_blank() && !sets::CI_FAILURE.is_match(&line.text)) {
            steps.push(Step::default());
        }
        over = !starts_step && (sets::CI_STEP_END.is_match(&line.text) || (over && line.is_blank()));
        let Some(step) = steps.last_mut() else { continue };
        if sets::CI_FAILURE.is_match(&line.text) {
            (step.failed, line.mark.rank) = (true, Rank::Failure);
        }
        if starts_step {
            (line.mark.hold, line.mark.part, line.mark.rank) = (Hold::Settled, Part::Close, Rank::Plain);
        }
        if sets::CI_SUMMARY.is_match(&line.text) {
            line.mark.rank = Rank::Summary;
        }
        if let Some(text) = sets::CI_MARKUP.strip(&line.text) {
            line.text = line.from(line.text.len() - text.len());
        }
        step.lines.push(line);
    }
    // A verdict on the whole job comes after the step that caused it.
    if let (false, Some(verdict)) = (steps.iter().any(|step| step.failed), steps.iter().position(has_job_verdict)) {
        let is_failure = |line: &Line| line.mark.rank != Rank::Summary && Rank::of(&line.text) == Rank::Failure;
        let cause =
            steps[..=verdict].iter().rev().take(CLOSING_STEPS).position(|step| step.lines.iter().any(is_failure));
        steps[verdict.saturating_sub(cause.unwrap_or(1))..=verdict].iter_mut().for_each(|step| step.failed = true);
    }
    // A log that breaks off in trouble has no verdict.
    let ends_badly = |step: &&mut Step| {
        step.lines
            .iter()
            .rev()
            .filter(|line| !line.is_blank())
            .take(3)
            .any(|line| Rank::of(&line.text) == Rank::Failure)
    };
    steps.last_mut().filter(ends_badly).into_iter().for_each(|step| step.failed = true);
    steps
}

/// `gh run view --log` puts the job's and the step's name before the time.
fn without_timestamp(text: &str) -> Option<&str> {
    let after_names = || text.get(memchr::memchr_iter(b'\t', text.as_bytes()).nth(1)? + 1..);
    sets::CI_TIMESTAMP.strip(text).or_else(|| sets::CI_TIMESTAMP.strip(after_names()?))
}

fn has_job_verdict(step: &Step) -> bool {
    step.lines.iter().any(|line| line.mark.rank == Rank::Summary && sets::CI_JOB_FAILURE.is_match(&line.text))
}

/// Gathers the interleaved lines of each BuildKit step, less their step numbers and times.
fn build_steps(lines: Vec<Line<'_>>) -> Vec<Step<'_>> {
    let mut steps: IndexMap<(usize, String), Step> = IndexMap::new();
    // Lines of no step part one build from the next, whose numbers start again.
    let mut stretch = 0;
    for mut line in lines.into_iter().filter(|line| !line.is_blank()) {
        let Some(text) = sets::BUILDKIT_LINE.strip(&line.text) else {
            stretch += usize::from(steps.last().is_none_or(|((_, number), _)| !number.is_empty()));
            let step = steps.entry((stretch, String::new())).or_default();
            step.failed |= line.rank() >= Rank::Failure;
            step.lines.push(line);
            continue;
        };
        let (number, start) =
            (line.text.split(' ').next().unwrap_or_default().to_string(), line.text.len() - text.len());
        let step = steps.entry((stretch, number)).or_default();
        step.failed |= text.starts_with("ERROR") && !line.text[..start].contains('.');
        match step.lines.first() {
            None => (line.mark.hold, line.mark.part) = (Hold::Settled, Part::Close),
            Some(title) if title.text == line.text || sets::BUILDKIT_PROGRESS.is_match(&line.text) => continue,
            Some(_) => line.text = line.from(start),
        }
        step.lines.push(line);
    }
    steps.into_values().collect()
}
