//! Long logs: routine entries of one template fold into an example, a count, a time and the range of each value.
//! Repeats of one error or warning fold too. Entries from different sources or with different outcomes never do.

mod entry;
mod values;

use super::is_worthwhile;
use crate::{
    output::{edit::Edit, runs, sheet::Sheet},
    text::{
        encoding,
        line::{Hold, Line, Part},
    },
};
use entry::{Log, LogEntry};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use values::Fold;

/// A kind with fewer entries than this is rare, and all of them stay.
const ROUTINE_ENTRIES: usize = 5;
/// Folds stop at rare lines. With more of those than this, they reach across and say so.
const MOST_SECTIONS: usize = 24;
/// What comes just before an error or a warning may say what it is about, so this many entries stay there.
const LEADING_ENTRIES: usize = 3;
/// Fewer lines than this cannot hold enough tokens to be worth folding, unless they are too long to be routine.
const FEWEST_LINES: usize = 30;
/// The lines of a fold must be more than this many times as long as its note.
const SMALLEST_GAIN: usize = 2;

/// Folds lines that are held no tighter than `reach`, and says whether it did.
pub fn apply(sheet: &mut Sheet, reach: Hold) -> bool {
    let lines = sheet.lines();
    if lines.len() < FEWEST_LINES {
        return false;
    }
    let log = Log::read(lines, reach);
    let Templates { groups, crossed } = Templates::of(&log);
    let mut goes = vec![false; lines.len()];
    let mut edits = Vec::new();
    let mut cost = 0;
    for fold in groups
        .into_iter()
        .flat_map(|entries| values::folds(&log, entries))
    {
        let note = note(&log, &fold, &crossed);
        let others = fold.entries[1..]
            .iter()
            .flat_map(|entry| entry.lines.clone());
        let size: usize = others.clone().map(|at| lines[at].size()).sum();
        if !pays_for_note(size, &note) {
            continue;
        }
        let first = fold.entries[0].lines.start;
        let mut example = lines[first].with(format!("{}{note}", lines[first].text));
        example.mark.part = Part::Entry;
        for at in others {
            goes[at] = true;
            example.mark.cut += input_lines(lines, at);
        }
        cost += encoding::count_tokens(&note);
        edits.push(Edit::cut("log fold", first..first + 1, vec![example]));
    }
    let going = (0..lines.len()).filter(|&at| goes[at]).map(|at| &lines[at]);
    if !is_worthwhile(going, cost) {
        log::debug!("the log is not folded, because that saves too few tokens");
        return false;
    }
    for run in runs::matching(&goes, |&goes| goes) {
        edits.push(Edit::cut("log fold", run, Vec::new()));
    }
    edits.sort_by_key(|edit| edit.range.start);
    sheet.apply(edits)
}

fn pays_for_note(size: usize, note: &str) -> bool {
    size > SMALLEST_GAIN * note.len()
}

/// How many lines of the input the line `at` stands for. A counted repeat stands for all up to the next line.
fn input_lines(lines: &[Line], at: usize) -> u32 {
    let mark = lines[at].mark;
    let next = lines.get(at + 1).map_or(0, |next| next.mark.origin);
    next.saturating_sub(mark.origin).max(1 + mark.cut)
}

/// The positions of the lines at which runs of rare entries begin. Such an entry may be a heading, or a change of
/// state that the lines after it depend on.
#[derive(Default)]
struct Landmarks(Vec<usize>);

impl Landmarks {
    fn section_of(&self, entry: &LogEntry) -> usize {
        self.0.partition_point(|&start| start <= entry.lines.start)
    }
}

struct Templates<'e> {
    /// The entries that may fold together.
    groups: Vec<Vec<&'e LogEntry>>,
    /// The landmarks that a group may reach across.
    crossed: Landmarks,
}

impl<'e> Templates<'e> {
    fn of(log: &'e Log) -> Self {
        let entries = &log.entries;
        let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
        for key in entries.iter().filter_map(|entry| entry.key) {
            *counts.entry(key).or_default() += 1;
        }
        let is_rare =
            |entry: &LogEntry| entry.key.is_some_and(|key| counts[&key] < ROUTINE_ENTRIES);

        let rare_runs = runs::matching(entries, |entry| entry.is_plain && is_rare(entry));
        let starts: Vec<usize> = rare_runs
            .map(|run| entries[run.start].lines.start)
            .collect();
        let mut borders = Landmarks::default();
        let mut crossed = Landmarks::default();
        if starts.len() <= MOST_SECTIONS {
            borders = Landmarks(starts);
        } else {
            crossed = Landmarks(starts);
        }

        let leads = leads_to_shown_trouble(entries, is_rare);
        let mut groups: IndexMap<(u64, usize), Vec<&LogEntry>, FxBuildHasher> = IndexMap::default();
        // The last entry shows the state that the log ends in, and so stays.
        for (entry, is_lead) in entries[..entries.len() - 1].iter().zip(leads) {
            if let Some(key) = entry.key
                && !(entry.is_plain && is_lead)
            {
                groups
                    .entry((key, borders.section_of(entry)))
                    .or_default()
                    .push(entry);
            }
        }
        let is_routine = |group: &Vec<_>| group.len() >= ROUTINE_ENTRIES;
        Self {
            groups: groups.into_values().filter(is_routine).collect(),
            crossed,
        }
    }
}

/// For each entry, whether it comes just before an error or a warning that does not fold away.
fn leads_to_shown_trouble(entries: &[LogEntry], is_rare: impl Fn(&LogEntry) -> bool) -> Vec<bool> {
    let mut leads = vec![false; entries.len()];
    let mut reported = FxHashSet::default();
    for (at, entry) in entries.iter().enumerate() {
        if entry.is_plain {
            continue;
        }
        let is_first = reported.insert(entry.key);
        if is_first || entry.key.is_none() || is_rare(entry) {
            leads[at.saturating_sub(LEADING_ENTRIES)..at].fill(true);
        }
    }
    leads
}

/// ` [+120 similar, until 10:04:59; took {3ms..41ms}]`
fn note(log: &Log, fold: &Fold, crossed: &Landmarks) -> String {
    let Fold {
        entries,
        variations,
    } = fold;
    let likeness = if variations.is_empty() {
        "more"
    } else {
        "similar"
    };
    let mut note = format!(" [+{} {likeness}", entries.len() - 1);
    if crossed.section_of(entries[0]) != crossed.section_of(entries[entries.len() - 1]) {
        note += ", also among the lines below";
    }
    if let Some(period) = log.period(entries) {
        note += &format!(", {period}");
    }
    if !variations.is_empty() {
        note += &format!("; {}", log.with_ranges(entries[0], variations));
    }
    note + "]"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        output::tests::{lines, numbered, sheet},
        text::line,
    };

    const ROUTINE: &str = "INFO the storefront has served request # of the day";

    fn folded(text: &str) -> String {
        let mut sheet = sheet(text);
        apply(&mut sheet, Hold::Free);
        line::join(sheet.lines())
    }

    /// How many entries each group has that may fold.
    fn group_sizes(text: &str) -> Vec<usize> {
        let lines = lines(text);
        let log = Log::read(&lines, Hold::Free);
        Templates::of(&log).groups.iter().map(Vec::len).collect()
    }

    /// A word without digits that no other number gives.
    fn word(number: usize) -> String {
        "x".repeat(1 + number)
    }

    #[test]
    fn routine_entries_become_an_example_and_a_range() {
        let expected = "\
INFO the storefront has served request 1 of the day [+198 similar; request {1..199}]
INFO the storefront has served request 200 of the day
";
        assert_eq!(folded(&numbered(200, ROUTINE)), expected);
    }

    #[test]
    fn entries_that_differ_in_words_stay() {
        let text: String = (0..200)
            .map(|number| format!("INFO met {}\n", word(number)))
            .collect();
        assert_eq!(folded(&text), text);
    }

    #[test]
    fn a_short_log_stays_however_long_its_lines() {
        let log = |count| numbered(count, &format!("{ROUTINE}{}", " and so on".repeat(30)));
        assert_eq!(folded(&log(FEWEST_LINES - 1)), log(FEWEST_LINES - 1));
        assert_ne!(folded(&log(FEWEST_LINES)), log(FEWEST_LINES));
    }

    #[test]
    fn it_takes_five_entries_to_be_routine() {
        let sizes = |count| group_sizes(&(numbered(count, ROUTINE) + "INFO done\n"));
        assert!(sizes(ROUTINE_ENTRIES - 1).is_empty());
        assert_eq!(sizes(ROUTINE_ENTRIES), [ROUTINE_ENTRIES]);
    }

    #[test]
    fn the_entries_before_trouble_stay() {
        let text = numbered(20, ROUTINE) + "ERROR disk is full\n";
        assert_eq!(group_sizes(&text), [20 - LEADING_ENTRIES]);
    }

    #[test]
    fn folds_reach_across_rare_lines_only_if_those_are_many() {
        let groups = |sections| {
            let section = |number| format!("INFO {}\n{}", word(number), numbered(9, ROUTINE));
            group_sizes(&(0..sections).map(section).collect::<String>()).len()
        };
        assert_eq!(groups(MOST_SECTIONS), MOST_SECTIONS);
        assert_eq!(groups(MOST_SECTIONS + 1), 1);
    }

    #[test]
    fn a_fold_must_be_more_than_twice_as_long_as_its_note() {
        assert!(!pays_for_note(20, " [+4 more]"));
        assert!(pays_for_note(21, " [+4 more]"));
    }
}
