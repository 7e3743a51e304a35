//! The log of a CI job: where its steps begin, which failed, and what the service added to each line.

use super::{Outcome, Step};
use crate::{
    output::{
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use memchr::memmem;

/// Steps that clean up or upload may come between a failure and the verdict.
const CLOSING_STEPS: usize = 4;
/// A log that breaks off has its trouble among this many last lines.
const CLOSING_LINES: usize = 3;
/// Every line has a time to lose, and the edits for all at once would take more memory than the log.
const BATCH_LINES: usize = 1024;
const SAMPLE_LINES: usize = 40;
const SAMPLE_BYTES: usize = 32 << 10;
/// A marker that a terminal erases is followed by a carriage return within this many bytes.
const LONGEST_MARKER: usize = 120;

/// Times alone prove nothing, since .NET writes them as GitHub does. It takes one of the service's markers too.
pub fn is_log(lines: &[Line], raw: &str) -> bool {
    let sample = || {
        lines
            .iter()
            .filter(|line| !line.is_blank())
            .take(SAMPLE_LINES)
    };
    let stamped = sample()
        .filter(|line| without_timestamp(&line.text).is_some())
        .count();
    if stamped > 2 && stamped * 2 > sample().count() {
        return ["Z ##[", "section_start:"]
            .iter()
            .any(|marker| memmem::find(raw.as_bytes(), marker.as_bytes()).is_some());
    }
    let head = &raw.as_bytes()[..raw.len().min(SAMPLE_BYTES)];
    ["travis_fold:", "travis_time:", "section_start:"]
        .iter()
        .any(|marker| {
            memmem::find_iter(head, marker).any(|at| {
                head[at..]
                    .iter()
                    .take(LONGEST_MARKER)
                    .any(|&byte| byte == b'\r')
            })
        })
}

pub fn steps(sheet: &mut Sheet) -> Vec<Step> {
    let batches: Vec<usize> = sheet
        .lines()
        .chunks(BATCH_LINES)
        .map(<[Line]>::len)
        .collect();
    let mut current_job = String::new();
    sheet.in_parts(&batches, |_, sheet| {
        strip_timestamps(sheet, &mut current_job);
    });

    let mut steps = vec![Step {
        length: 0,
        outcome: Outcome::Passed,
    }];
    let mut markup = Vec::new();
    let mut is_over = false;
    // Package managers print `$ command` too, so it begins a step only on services that have no better sign.
    let has_groups = sheet
        .lines()
        .iter()
        .any(|line| line.text.starts_with("##["));
    for at in 0..sheet.lines().len() {
        let line = &sheet.lines()[at];
        let mut mark = line.mark;
        let is_title =
            sets::CI_STEP.is_match(&line.text) || (!has_groups && line.text.starts_with("$ "));
        let is_failure = sets::CI_FAILURE.is_match(&line.text);
        if is_title || (is_over && !line.is_blank() && !is_failure) {
            steps.push(Step {
                length: 0,
                outcome: Outcome::Passed,
            });
        }
        is_over =
            !is_title && (sets::CI_STEP_END.is_match(&line.text) || (is_over && line.is_blank()));
        let last = steps.len() - 1;
        steps[last].length += 1;
        if is_failure {
            steps[last].outcome = Outcome::Failed;
            mark.rank = Rank::Failure;
        }
        if is_title {
            mark.hold = Hold::Kept;
            mark.part = Part::Close;
            mark.rank = Rank::Plain;
        }
        if sets::CI_SUMMARY.is_match(&line.text) {
            mark.rank = Rank::Summary;
        }
        if let Some(text) = sets::CI_MARKUP.strip(&line.text) {
            let bare = Line {
                text: line.from(line.text.len() - text.len()),
                mark,
            };
            markup.push(Edit::noise(
                "CI markup",
                Gist::Words,
                at..at + 1,
                vec![bare],
            ));
        }
        *sheet.mark(at) = mark;
    }
    sheet.apply(markup);
    find_unmarked_failure(&mut steps, sheet.lines());
    steps
}

fn strip_timestamps(sheet: &mut Sheet, current_job: &mut String) {
    let mut edits = Vec::new();
    for (at, line) in sheet.lines().iter().enumerate() {
        let Some((job, text)) = without_timestamp(&line.text) else {
            continue;
        };
        let mut bare = line.with(line.from(line.text.len() - text.len()));
        // `gh run view` spells out the escape character.
        if text.contains("^[[") {
            bare.text = anstream::adapter::strip_str(&text.replace("^[[", "\x1b["))
                .to_string()
                .into();
        }
        let mut with = vec![bare];
        if job != current_job {
            with.insert(
                0,
                line.settled(format!("[job: {job}]"), Rank::Summary, Part::Close),
            );
            job.clone_into(current_job);
        }
        edits.push(Edit::noise("CI timestamp", Gist::Trouble, at..at + 1, with));
    }
    sheet.apply(edits);
}

/// The job's name, which `gh run view --log` puts before the step's and the time, and the text.
fn without_timestamp(line: &str) -> Option<(&str, &str)> {
    if let Some(text) = sets::CI_TIMESTAMP.strip(line) {
        return Some(("", text));
    }
    let (job, rest) = line.split_once('\t')?;
    Some((job, sets::CI_TIMESTAMP.strip(rest.split_once('\t')?.1)?))
}

/// Some services give a verdict only on the whole job, and a log that breaks off has none.
fn find_unmarked_failure(steps: &mut [Step], mut lines: &[Line]) {
    let mut own: Vec<&[Line]> = Vec::new();
    for step in steps.iter() {
        own.push(lines.split_off(..step.length).unwrap_or_default());
    }
    for index in 0..steps.len() {
        if let Some(start) = own[index]
            .iter()
            .find_map(|line| failed_command(&own[..=index], line))
        {
            steps[start..=index]
                .iter_mut()
                .for_each(|step| step.outcome = Outcome::Failed);
        }
    }
    let is_failure =
        |line: &Line| line.mark.rank != Rank::Summary && Rank::of(&line.text) == Rank::Failure;
    let is_verdict =
        |line: &Line| line.mark.rank == Rank::Summary && sets::CI_JOB_FAILURE.is_match(&line.text);
    if steps.iter().all(|step| step.outcome == Outcome::Passed)
        && let Some(verdict) = own.iter().position(|lines| lines.iter().any(is_verdict))
    {
        let distance = own[..=verdict]
            .iter()
            .rev()
            .take(CLOSING_STEPS)
            .rposition(|lines| lines.iter().any(is_failure));
        for step in &mut steps[verdict.saturating_sub(distance.unwrap_or(1))..=verdict] {
            step.outcome = Outcome::Failed;
        }
    }
    let last = steps.len() - 1;
    if own[last]
        .iter()
        .rev()
        .filter(|line| !line.is_blank())
        .take(CLOSING_LINES)
        .any(is_failure)
    {
        steps[last].outcome = Outcome::Failed;
    }
}

/// If `line` is Travis's report of a failed command, the step in which that command began.
fn failed_command(steps: &[&[Line]], line: &Line) -> Option<usize> {
    if line.mark.rank != Rank::Failure {
        return None;
    }
    let report = line.text.strip_prefix("The command \"")?;
    let is_title = |title: &Line| {
        title
            .text
            .strip_prefix("$ ")
            .is_some_and(|command| report.starts_with(command))
    };
    steps
        .iter()
        .rposition(|lines| lines.first().is_some_and(is_title))
}
