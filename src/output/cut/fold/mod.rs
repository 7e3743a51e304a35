//! Long logs: routine entries of one template fold into an example, a count, a time and the range of each value.
//! Repeats of one error or warning fold too. Entries from different sources or with different outcomes never do.

mod entry;
mod values;

use super::is_worthwhile;
use crate::{
    output::{edit::Edit, sheet::Sheet},
    text::{
        encoding,
        line::{Hold, Line, Part},
    },
};
use entry::{Entry, Log};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use values::Kind;

/// A kind with fewer entries than this is rare, and all of them stay.
const ROUTINE_ENTRIES: usize = 5;
/// Folds stop at rare lines. With more of those than this, they reach across and say so.
const MOST_SECTIONS: usize = 24;
/// How many entries stay before an error or a warning.
const LEADING_ENTRIES: usize = 3;
/// Fewer lines than this cannot hold enough tokens to be worth folding, unless they are too long to be routine.
const FEWEST_LINES: usize = 30;

/// Folds lines that are held no tighter than `reach`, and says whether it did.
pub fn apply(sheet: &mut Sheet, reach: Hold) -> bool {
    if sheet.lines().len() < FEWEST_LINES {
        return false;
    }
    let lines = sheet.lines();
    let log = Log::read(lines, reach);
    let (templates, landmarks) = templates(&log);
    let mut goes = vec![false; lines.len()];
    let mut examples: Vec<(usize, Line)> = Vec::new();
    let mut cost = 0;
    for template in templates
        .into_iter()
        .filter(|entries| entries.len() >= ROUTINE_ENTRIES)
    {
        for kind in values::kinds(&log, template) {
            let first = &lines[kind.entries[0].lines.start];
            let note = note(&log, &kind, &landmarks);
            let others = kind.entries[1..]
                .iter()
                .flat_map(|entry| entry.lines.clone());
            if others.clone().map(|at| lines[at].size()).sum::<usize>() <= 2 * note.len() {
                continue;
            }
            let mut example = first.with(format!("{}{note}", first.text));
            example.mark.part = Part::Entry;
            for at in others {
                goes[at] = true;
                // A line may stand for all the input up to the next one, as a counted repeat does.
                let next = lines.get(at + 1).map_or(0, |next| next.mark.origin);
                example.mark.cut += next
                    .saturating_sub(lines[at].mark.origin)
                    .max(1 + lines[at].mark.cut);
            }
            cost += encoding::count_tokens(&note);
            examples.push((kind.entries[0].lines.start, example));
        }
    }
    if !is_worthwhile(
        lines
            .iter()
            .zip(&goes)
            .filter(|(_, goes)| **goes)
            .map(|(line, _)| line),
        cost,
    ) {
        return false;
    }

    let mut edits: Vec<Edit> = examples
        .into_iter()
        .map(|(at, line)| Edit::cut("log fold", at..at + 1, vec![line]))
        .collect();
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

/// The entries that may fold together, and the lines of rare entries that some of those stand on both sides of.
fn templates<'e>(log: &'e Log) -> (Vec<Vec<&'e Entry>>, Vec<usize>) {
    let mut counts: FxHashMap<Option<u64>, usize> = FxHashMap::default();
    for entry in &log.entries {
        *counts.entry(entry.key).or_default() += 1;
    }
    // A rare line may be a heading, or a change of state that the lines after it depend on.
    let is_landmark = |entry: &Entry| {
        entry.is_plain && entry.key.is_some() && counts[&entry.key] < ROUTINE_ENTRIES
    };
    let runs = log
        .entries
        .chunk_by(|a, b| is_landmark(a) == is_landmark(b));
    let mut landmarks: Vec<usize> = runs
        .filter(|run| is_landmark(&run[0]))
        .map(|run| run[0].lines.start)
        .collect();
    let sections = if landmarks.len() <= MOST_SECTIONS {
        std::mem::take(&mut landmarks)
    } else {
        Vec::new()
    };

    let mut templates: IndexMap<(u64, usize), Vec<&Entry>, FxBuildHasher> = IndexMap::default();
    // What comes just before trouble that is shown may say what that is about.
    let mut is_lead = vec![false; log.entries.len()];
    let mut reported = FxHashSet::default();
    for (at, entry) in log
        .entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| !entry.is_plain)
    {
        if reported.insert(entry.key) || entry.key.is_none() || counts[&entry.key] < ROUTINE_ENTRIES
        {
            is_lead[at.saturating_sub(LEADING_ENTRIES)..at].fill(true);
        }
    }
    // The last entry shows the state that the log ends in, and so stays.
    for (entry, is_lead) in log.entries[..log.entries.len() - 1].iter().zip(is_lead) {
        if let Some(key) = entry.key
            && !(entry.is_plain && is_lead)
        {
            let section = sections.partition_point(|&start| start <= entry.lines.start);
            templates.entry((key, section)).or_default().push(entry);
        }
    }
    (templates.into_values().collect(), landmarks)
}

/// ` [+120 similar, until 10:04:59; took {3ms..41ms}]`
fn note(log: &Log, kind: &Kind, landmarks: &[usize]) -> String {
    let Kind { entries, ranges } = kind;
    let mut note = format!(
        " [+{} {}",
        entries.len() - 1,
        if ranges.is_empty() { "more" } else { "similar" }
    );
    let section = |entry: &Entry| landmarks.partition_point(|&start| start <= entry.lines.start);
    if section(entries[0]) != section(entries[entries.len() - 1]) {
        note += ", also among the lines below";
    }
    if let Some(period) = log.period(entries) {
        note += &format!(", {period}");
    }
    if !ranges.is_empty() {
        note += &format!("; {}", log.with_ranges(entries[0], ranges));
    }
    note + "]"
}
