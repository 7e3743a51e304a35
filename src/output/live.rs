//! Output that is still being printed: which lines must be shown now, and which may wait for a tool's totals.

use super::{Depth, Job, Text, filter, filter::whole, terminal, tools};
use crate::{document::account::Account, pattern::sets, text::line};

/// For each line of `text`, whether it is certain to stay. The others are noise, or may yet turn out to be.
pub fn due_lines(text: &str, job: &Job) -> Vec<bool> {
    let mut due = vec![false; text.lines().count()];
    // A filter written for another tool judges an output only as a whole.
    if whole::choose(text, job).is_some() {
        return due;
    }
    let triage = Job {
        depth: Depth::Triage,
        ..*job
    };
    for line in filter(Text::whole(text), &triage, Account::default()).lines {
        let at = line.mark.origin as usize - 1;
        // A blank line shares the fate of the line before it, which it must not overtake.
        if !line.is_blank() || at == 0 || due[at - 1] {
            due[at] = true;
        }
    }
    due
}

/// Whether the `unfinished` line after `text` is progress, and not something that waits to be read.
pub fn is_progress(text: &str, unfinished: &str, job: &Job) -> bool {
    if terminal::is_redrawing(unfinished) {
        return true;
    }
    let plain = anstream::adapter::strip_str(unfinished).to_string();
    if !sets::RUNNING_TEST.is_match(&plain) {
        return false;
    }
    let plain = anstream::adapter::strip_str(text).to_string();
    let lines: Vec<_> = line::split(&plain, 1).collect();
    tools::find(&lines, job)
        .iter()
        .any(|tool| tool.filter.spec.runs_tests)
}
