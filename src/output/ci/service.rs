//! The log of a CI service: where its steps begin, and what the service added to each line.

use super::{CiStep, Outcome, mark_title, only_suffix, verdict};
use crate::{
    output::{
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    pattern::sets,
    text::line::{Line, Part, Rank},
};
use memchr::memmem;

/// Every line has a time to lose, and the edits for all at once would take more memory than the log.
const BATCH_LINES: usize = 1024;
/// Every output is tested, so only this much of its start is read.
const SAMPLE_LINES: usize = 40;
const SAMPLE_BYTES: usize = 32 << 10;
/// Fewer lines with a time than this may be a quotation from a log.
const FEWEST_STAMPED: usize = 3;
/// A marker that a terminal erases is followed by a carriage return within this many bytes.
const LONGEST_MARKER: usize = 120;

/// Times alone prove nothing, since .NET writes them as GitHub does. It takes one of the service's markers too.
pub fn is_log(lines: &[Line], raw: &str) -> bool {
    let raw = raw.as_bytes();
    if is_mostly_stamped(lines) {
        let is_present = |marker: &&str| memmem::find(raw, marker.as_bytes()).is_some();
        return ["Z ##[", "section_start:"].iter().any(is_present);
    }
    has_erased_marker(&raw[..raw.len().min(SAMPLE_BYTES)])
}

fn is_mostly_stamped(lines: &[Line]) -> bool {
    let sample = lines
        .iter()
        .filter(|line| !line.is_blank())
        .take(SAMPLE_LINES);
    let stamped = sample
        .clone()
        .filter(|line| Stamped::parse(&line.text).is_some())
        .count();
    stamped >= FEWEST_STAMPED && stamped * 2 > sample.count()
}

fn has_erased_marker(raw: &[u8]) -> bool {
    for marker in ["travis_fold:", "travis_time:", "section_start:"] {
        for at in memmem::find_iter(raw, marker) {
            if raw[at..]
                .iter()
                .take(LONGEST_MARKER)
                .any(|&byte| byte == b'\r')
            {
                return true;
            }
        }
    }
    false
}

pub fn steps(sheet: &mut Sheet) -> Vec<CiStep> {
    let batches: Vec<usize> = sheet
        .lines()
        .chunks(BATCH_LINES)
        .map(<[Line]>::len)
        .collect();
    let mut current_job = String::new();
    sheet.in_parts(&batches, |_, sheet| {
        strip_timestamps(sheet, &mut current_job);
    });
    let mut steps = mark_steps(sheet);
    strip_markup(sheet);
    verdict::find_unmarked_failures(&mut steps, sheet.lines());
    steps
}

/// Splits the log into steps, and marks the titles, failures and summaries that the service wrote.
fn mark_steps(sheet: &mut Sheet) -> Vec<CiStep> {
    const EMPTY: CiStep = CiStep {
        length: 0,
        outcome: Outcome::Passed,
    };
    // Package managers print `$ command` too, so it begins a step only on services that have no better sign.
    let has_groups = sheet
        .lines()
        .iter()
        .any(|line| line.text.starts_with("##["));
    let mut steps = Vec::new();
    let mut step = EMPTY;
    let mut has_ended = false;
    for at in 0..sheet.lines().len() {
        let line = &sheet.lines()[at];
        let is_title =
            sets::CI_STEP.is_match(&line.text) || (!has_groups && line.text.starts_with("$ "));
        let is_failure = sets::CI_FAILURE.is_match(&line.text);
        let is_summary = sets::CI_SUMMARY.is_match(&line.text);
        if is_title || (has_ended && !line.is_blank() && !is_failure) {
            steps.push(step);
            step = EMPTY;
        }
        has_ended =
            !is_title && (sets::CI_STEP_END.is_match(&line.text) || (has_ended && line.is_blank()));
        step.length += 1;

        let mark = sheet.mark(at);
        if is_failure {
            step.outcome = Outcome::Failed;
            mark.rank = Rank::Failure;
        }
        if is_title {
            mark_title(mark);
        }
        if is_summary {
            mark.rank = Rank::Summary;
        }
    }
    steps.push(step);
    steps
}

fn strip_markup(sheet: &mut Sheet) {
    let mut edits = Vec::new();
    for (at, line) in sheet.lines().iter().enumerate() {
        if let Some(text) = sets::CI_MARKUP.strip(&line.text) {
            edits.push(Edit::reword_line("CI markup", at, only_suffix(line, text)));
        }
    }
    sheet.apply(edits);
}

fn strip_timestamps(sheet: &mut Sheet, current_job: &mut String) {
    let mut edits = Vec::new();
    for (at, line) in sheet.lines().iter().enumerate() {
        let Some(Stamped { job, text }) = Stamped::parse(&line.text) else {
            continue;
        };
        let mut bare = only_suffix(line, text);
        // `gh run view` spells out the escape character.
        if text.contains("^[[") {
            let escaped = text.replace("^[[", "\x1b[");
            bare.text = anstream::adapter::strip_str(&escaped).to_string().into();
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

/// A line with the service's time on it.
struct Stamped<'t> {
    /// `gh run view --log` puts the names of the job and the step before the time. Elsewhere this is empty.
    job: &'t str,
    text: &'t str,
}

impl<'t> Stamped<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        if let Some(text) = sets::CI_TIMESTAMP.strip(line) {
            return Some(Self { job: "", text });
        }
        let (job, rest) = line.split_once('\t')?;
        let (_step, rest) = rest.split_once('\t')?;
        let text = sets::CI_TIMESTAMP.strip(rest)?;
        Some(Self { job, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::{filtered, lines};

    const TIME: &str = "2025-01-29T17:56:02.1234567Z";

    fn detects(text: &str) -> bool {
        is_log(&lines(text), text)
    }

    fn stamped(count: usize) -> String {
        format!("{TIME} ##[debug]working\n").repeat(count)
    }

    #[test]
    fn times_without_a_marker_are_no_ci_log() {
        assert!(!detects(&format!("{TIME} info: listening\n").repeat(9)));
    }

    #[test]
    fn it_takes_three_lines_with_a_time() {
        assert!(!detects(&stamped(2)));
        assert!(detects(&stamped(3)));
    }

    #[test]
    fn most_of_the_first_lines_must_have_a_time() {
        let after_plain = |count| "plain\n".repeat(count) + &stamped(100);
        assert!(detects(&after_plain(SAMPLE_LINES / 2 - 1)));
        assert!(!detects(&after_plain(SAMPLE_LINES / 2)));
    }

    #[test]
    fn a_marker_counts_only_if_a_terminal_would_erase_it() {
        let marker = |length: usize| format!("{:x<length$}\r$ make\n", "travis_fold:");
        assert!(detects(&marker(LONGEST_MARKER - 1)));
        assert!(!detects(&marker(LONGEST_MARKER)));
    }

    #[test]
    fn a_marker_counts_only_near_the_start() {
        let marker = "travis_fold:start\r";
        let after = |bytes| "\n".repeat(bytes) + marker;
        assert!(detects(&after(SAMPLE_BYTES - marker.len())));
        assert!(!detects(&after(SAMPLE_BYTES - marker.len() + 1)));
    }

    #[test]
    fn a_job_is_named_once_however_many_batches_it_takes() {
        for count in [BATCH_LINES, BATCH_LINES + 1] {
            let log = format!("build\tTest\t{TIME} ##[debug]working\n").repeat(count);
            let expected = format!("[job: build]\n##[debug]working [repeated {count} times]\n");
            assert_eq!(filtered("", &log), expected);
        }
    }
}
