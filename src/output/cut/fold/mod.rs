//! Long logs: routine entries of one template fold into an example, a count, a time and the range of each value.
//! Repeats of one error or warning fold too. Entries from different sources or with different outcomes never do.

mod entry;
mod values;

use super::is_worthwhile;
use crate::{
    document::{
        encoding,
        line::{Hold, Line, Part},
    },
    output::{edit::Edit, sheet::Sheet},
};
use entry::{Entry, Log};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// A kind with fewer entries than this is rare, and all of them stay.
const ROUTINE_ENTRIES: usize = 5;
/// Fewer lines than this cannot hold enough tokens to be worth folding, unless they are too long to be routine.
const FEWEST_LINES: usize = 30;

/// Folds lines that are held no tighter than `reach`, and says whether it did.
pub fn apply(sheet: &mut Sheet, reach: Hold) -> bool {
    if sheet.lines().len() < FEWEST_LINES {
        return false;
    }
    let lines = sheet.lines();
    let log = Log::read(lines, reach);
    let mut templates: IndexMap<u64, Vec<&Entry>, FxBuildHasher> = IndexMap::default();
    // The last entry shows the state that the log ends in.
    for entry in &log.entries[..log.entries.len() - 1] {
        if let Some(key) = entry.key {
            templates.entry(key).or_default().push(entry);
        }
    }

    let mut goes = vec![false; lines.len()];
    let mut examples: Vec<(usize, Line)> = Vec::new();
    let mut cost = 0;
    for template in templates.into_values().filter(|entries| entries.len() >= ROUTINE_ENTRIES) {
        for kind in values::kinds(&log, template) {
            let first = &lines[kind.entries[0].lines.start];
            let note = note(&log, &kind.entries, &kind.ranges);
            let others = kind.entries[1..].iter().flat_map(|entry| entry.lines.clone());
            if others.clone().map(|at| lines[at].size()).sum::<usize>() <= 2 * note.len() {
                continue;
            }
            let mut example = first.with(format!("{}{note}", first.text));
            example.mark.part = Part::Entry;
            for at in others {
                goes[at] = true;
                example.mark.cut += 1 + lines[at].mark.cut;
            }
            cost += encoding::count_tokens(&note);
            examples.push((kind.entries[0].lines.start, example));
        }
    }
    if !is_worthwhile(lines.iter().zip(&goes).filter(|(_, goes)| **goes).map(|(line, _)| line), cost) {
        return false;
    }

    let mut edits: Vec<Edit> =
        examples.into_iter().map(|(at, line)| Edit::cut("log fold", at..at + 1, vec![line])).collect();
    let mut start = 0;
    for run in goes.chunk_by(|a, b| a == b) {
        if run[0] {
            edits.push(Edit::cut("log fold", start..start + run.len(), Vec::new()));
        }
        start += run.len();
    }
    edits.sort_by_key(|edit| edit.range.start);
    sheet.apply(edits)
}

/// ` [+120 similar, until 10:04:59; took {3ms..41ms}]`
fn note(log: &Log, entries: &[&Entry], ranges: &[(usize, String)]) -> String {
    let mut note = format!(" [+{} {}", entries.len() - 1, if ranges.is_empty() { "more" } else { "similar" });
    if let Some(time) = log.time_of(entries[entries.len() - 1], entries[0]) {
        note += &format!(", until {time}");
    }
    if !ranges.is_empty() {
        note += &format!("; {}", log.with_ranges(entries[0], ranges));
    }
    note + "]"
}
