//! Decides which lines are a file, which an answer and which a tool's report.
//!
//! A file is exact. An answer may be factored, and cut to the budget. Only a report has noise.

use super::{
    Job, runs,
    sheet::Sheet,
    tools::{self, Tool},
};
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
/// Where more than one line in this many reads as a file, the reports between its parts are quotations.
const FILE_SHARE: usize = 3;
/// People write before and after what they quote, so prose is looked for in this many lines at each end of a stretch.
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
    protect_files_and_answers(sheet, tools, job);
    let count = |hold| {
        sheet
            .lines()
            .iter()
            .filter(|line| line.mark.hold == hold)
            .count()
    };
    log::debug!(
        "of {} lines, {} are taken for a file, {} for an answer and the rest for a report",
        sheet.lines().len(),
        count(Hold::Exact),
        count(Hold::Answer)
    );
}

fn protect_files_and_answers(sheet: &mut Sheet, tools: &[Tool], job: &Job) {
    let everything = 0..sheet.lines().len();
    if is_all_file(sheet.lines(), job) {
        protect(sheet, everything, file("a file"));
        return;
    }
    if !job.source.runs_programs() {
        let verdict = answer("the result of a tool that runs no command");
        protect(sheet, everything.clone(), verdict);
    }

    let selected = selected_programs(sheet.lines(), tools, job);
    let verdict_on_unclaimed = if job.content == Content::Mixed {
        Some(file("a file"))
    } else if !selected.is_empty() {
        Some(answer("an answer that the command selects"))
    } else {
        None
    };
    let claimants: Vec<&Tool> = if verdict_on_unclaimed.is_some() {
        claimants(tools, &selected, job)
    } else {
        tools.iter().collect()
    };
    let stretches = unclaimed_stretches(sheet.lines(), &claimants, job);
    if let Some(verdict) = verdict_on_unclaimed {
        for stretch in &stretches {
            protect(sheet, stretch.clone(), verdict);
        }
    }
    if job.is_known_output || is_all_hits(sheet.lines(), tools, job) {
        return;
    }

    let files = stretches_that_read_as_files(sheet.lines(), &stretches);
    let reads_as_file = file("it reads as a file");
    let is_named = claimants.iter().any(|tool| tool.is_named);
    if !is_named && let Some(whole) = file_with_quotations(&files, &stretches, everything.len()) {
        protect(sheet, whole, reads_as_file);
    } else {
        for range in files {
            protect(sheet, range, reads_as_file);
        }
    }
    if !is_named && !claimants.is_empty() && has_prose(sheet.lines(), &stretches) {
        protect(sheet, everything, answer("prose that quotes a run"));
    }
}

/// Output may meet a hook and then the proxy, whose only sign of that is the text. Our own layouts must not be read
/// as a tool's.
pub fn is_filtered_already(lines: &[Line]) -> bool {
    let is_own_note =
        |line: &&Line| line.text.ends_with(']') && sets::OWN_NOTE.is_match(&line.text);
    let Some(note) = lines.iter().find(is_own_note) else {
        return false;
    };
    log::debug!(
        "line {} shows that the output is filtered already",
        note.mark.origin
    );
    true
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

/// Hits in source files read as source, but a search that gives each line its path prints no file.
fn is_all_hits(lines: &[Line], tools: &[Tool], job: &Job) -> bool {
    let command = &job.source.command;
    let is_search = |program: &String| sets::SEARCH_COMMAND.is_match(program);
    let signs_all = |tool: &Tool| tool.is_named && tool.signed.len() == lines.len();
    command.reads.is_empty()
        && command.programs.iter().all(is_search)
        && tools.iter().any(signs_all)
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
        let mut ids = tools::named_by(program, job);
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
    let mut claimants = Vec::new();
    for tool in tools {
        let name = &tool.filter.name;
        let is_plausible = may_run_anything && !selects_from_script && tool.has_totals();
        if barred.contains(&tool.id) {
            log::debug!("{name}: claims no lines, because the command selects from its output");
        } else if vouched.contains(&tool.id) || is_plausible {
            claimants.push(tool);
        } else {
            log::debug!("{name}: claims no lines, because a file or an answer may be quoting it");
        }
    }
    claimants
}

/// The runs of lines that are in no claimant's report.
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
    runs::matching(&claimed, |&is_claimed| !is_claimed).collect()
}

/// Where a report begins, if the span opens at a line that a source file only quotes.
fn past_source(lines: &[Line], span: &Range<usize>, tool: &Tool) -> usize {
    let mut start = span.start;
    for at in span.start + 1..span.end {
        if tool.signed.binary_search(&lines[at].mark.origin).is_err() {
            continue;
        }
        if looks_like_file(texts(&lines[start..at])) {
            start = at;
        } else if at > start + 1 {
            break;
        }
    }
    start
}

fn stretches_that_read_as_files(lines: &[Line], stretches: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut files = stretches.to_vec();
    files.retain(|stretch| looks_like_file(texts(&lines[stretch.clone()])));
    files
}

/// The one file that `files` are parts of, if the lines that tools claim are likely to be quoted in it.
fn file_with_quotations(
    files: &[Range<usize>],
    unclaimed: &[Range<usize>],
    total: usize,
) -> Option<Range<usize>> {
    let first = files.first()?;
    let last = files.last()?;
    let line_count = |ranges: &[Range<usize>]| ranges.iter().map(Range::len).sum::<usize>();
    if total - line_count(unclaimed) < CONVINCING_LINES {
        return Some(0..total);
    }
    if line_count(files) * FILE_SHARE > total {
        return Some(first.start..last.end);
    }
    None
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
    let Some(opening) = stretches.first() else {
        return false;
    };
    if opening.start > 0 || opening.end == lines.len() {
        return false;
    }
    let last_words = lines[opening.clone()].iter().rfind(|line| !line.is_blank());
    last_words.is_some_and(|line| sets::INTRODUCTION.is_match(&line.text))
}

fn texts<'l>(lines: &'l [Line]) -> impl ExactSizeIterator<Item = &'l str> {
    lines.iter().map(|line| &*line.text)
}

fn protect(sheet: &mut Sheet, range: Range<usize>, verdict: Verdict) {
    if let Some(first) = sheet.lines().get(range.start) {
        log::debug!(
            "{} lines from line {} are no report: {}",
            range.len(),
            first.mark.origin,
            verdict.reason
        );
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        Text, read,
        tests::{lines, numbered, with_job},
    };

    const SOURCE: &str = "import os\ndef total(cart):\n    tax = 3\n    return tax\n";
    const REPORT: &str = "running 1 test\ntest adds ... ok\ntest result: ok. 1 passed; 0 failed\n";

    /// One letter a line: a file, an answer or a report.
    fn natures(command: &str, text: &str) -> String {
        let lines = with_job(command, text, |job| read(Text::whole(text), &job));
        let letter = |line: &Line| match line.mark.hold {
            Hold::Exact => 'F',
            Hold::Answer => 'A',
            _ => 'R',
        };
        lines.iter().map(letter).collect()
    }

    #[test]
    fn the_command_tells_a_report_from_a_file_and_an_answer() {
        assert_eq!(natures("cargo test", REPORT), "RRR");
        assert_eq!(natures("cat run.txt", REPORT), "FFF");
        assert_eq!(natures("cargo test | grep test", REPORT), "AAA");
    }

    #[test]
    fn a_file_stands_beside_the_report_of_a_named_tool() {
        let text = format!("{SOURCE}{REPORT}");
        assert_eq!(natures("cat cart.py; cargo test", &text), "FFFFRRR");
        assert_eq!(natures("cat cart.py; ls", &text), "FFFFFFF");
    }

    #[test]
    fn a_trimmed_report_needs_its_totals() {
        assert_eq!(natures("cargo test | tail -3", REPORT), "RRR");
        assert_eq!(
            natures("cargo test | head -2", "running 1 test\ntest adds ... ok\n"),
            "AA"
        );
    }

    #[test]
    fn source_is_a_file_without_a_command() {
        assert_eq!(natures("", SOURCE), "FFFF");
    }

    #[test]
    fn beside_source_a_report_takes_three_lines() {
        let short = "running 0 tests\ntest result: ok. 0 passed; 0 failed\n";
        assert_eq!(natures("", &format!("{SOURCE}{short}")), "FFFFFF");
        assert_eq!(natures("", &format!("{SOURCE}{REPORT}")), "FFFFRRR");
    }

    #[test]
    fn a_report_amid_more_than_a_third_of_source_is_quoted() {
        let natures = |passes| {
            let passes = numbered(passes, "test adds_# ... ok");
            let totals = "test result: ok. 14 passed; 0 failed";
            natures(
                "",
                &format!("{SOURCE}running 14 tests\n{passes}{totals}\n{SOURCE}"),
            )
        };
        assert_eq!(natures(13), "F".repeat(23));
        assert_eq!(natures(14), format!("FFFF{}FFFF", "R".repeat(16)));
    }

    #[test]
    fn a_run_that_someone_introduces_is_an_answer() {
        let text = format!("This is what the tests print on main:\n{REPORT}");
        assert_eq!(natures("", &text), "AAAA");
        assert_eq!(natures("cargo test", &text), "RRRR");
        assert_eq!(natures("", &format!("Tests:\n{REPORT}")), "RRRR");
    }

    #[test]
    fn prose_counts_only_near_the_ends_of_a_stretch() {
        let is_found = |before| {
            let before = numbered(before, "step #");
            let after = numbered(PROSE_REACH, "step #");
            natures("", &format!("{before}I ran the tests\n{after}{REPORT}")).ends_with('A')
        };
        assert!(is_found(PROSE_REACH - 1));
        assert!(!is_found(PROSE_REACH));
    }

    #[test]
    fn a_log_file_is_a_file_up_to_the_budget() {
        let text = "INFO started\n";
        let is_file = |budget| {
            with_job("cat app.log", text, |job| {
                is_all_file(&lines(text), &Job { budget, ..job })
            })
        };
        assert!(is_file(text.len()));
        assert!(!is_file(text.len() - 1));
    }

    #[test]
    fn our_own_note_shows_that_output_is_filtered_already() {
        assert!(is_filtered_already(&lines("one\n[3 lines cut: 2-4]\n")));
        assert!(!is_filtered_already(&lines("one\n[3 lines changed]\n")));
    }
}
