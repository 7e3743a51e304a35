//! Logs: routine entries of one template fold into an example, a count and a time; so do repeats of one error.
//!
//! Folding reads its own notes, so the folded parts of a long stream can be folded again.

pub mod template;

use super::split_number;
use crate::{
    document::{
        content::looks_like_log,
        line::{Hold, Line, Mark, Part, Rank},
    },
    pattern::sets,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{hash::BuildHasher, ops::Range};

const FEWEST_LINES: usize = 30;
/// A template with fewer entries than this is rare, and all of them stay.
const ROUTINE_ENTRIES: usize = 5;
/// Templates that differ in one word are one template if that word has this many values.
const VARIABLE_WORD_VALUES: usize = 12;
const LONGEST_TEMPLATE: usize = 32;
/// Lines with no time or level this soon after a failure are taken to explain it.
const FAILURE_CONTEXT: usize = 25;
/// Up to this many lines, values are compared one by one.
const MOST_LINES_COMPARED: usize = 10_000;
const NOTE: &str = " [+";

struct Entry {
    lines: Range<usize>,
    /// Entries with the same key fold together; `None` stays.
    key: Option<u64>,
    routine: bool,
    /// How many entries this one already stands for.
    count: usize,
}

pub fn fold(lines: &mut Vec<Line>) -> bool {
    if lines.len() < FEWEST_LINES {
        return false;
    }
    let mut entries = entries(lines);
    widen(&mut entries, lines);
    // The last entry shows the state that the log ends in.
    entries.last_mut().into_iter().for_each(|last| last.key = None);

    let mut groups: FxHashMap<u64, Vec<&Entry>> = FxHashMap::default();
    entries.iter().for_each(|entry| entry.key.into_iter().for_each(|key| groups.entry(key).or_default().push(entry)));
    let mut folded = vec![false; lines.len()];
    for group in groups.values_mut() {
        if lines.len() <= MOST_LINES_COMPARED {
            spare_exceptions(group, lines);
        }
        let [first, .., last] = group[..] else { continue };
        let count: usize = group.iter().map(|entry| entry.count).sum();
        let bytes: usize = lines[first.lines.clone()].iter().map(|line| line.text.len()).sum();
        if (first.routine && count < ROUTINE_ENTRIES) || bytes * (group.len() - 1) < 60 {
            continue;
        }
        let others = group[1..].iter().flat_map(|entry| entry.lines.clone());
        let cut: u32 = others.inspect(|&at| folded[at] = true).map(|at| 1 + lines[at].mark.cut).sum();
        let (example, _) = without_note(&lines[first.lines.start]);
        let until = until(&lines[last.lines.start], example).map(|time| format!(", until {time}")).unwrap_or_default();
        let text = format!("{example}{NOTE}{} {}{until}]", count - 1, if first.routine { "similar" } else { "more" });
        let head = &mut lines[first.lines.start];
        *head = Line { text: text.into(), mark: Mark { cut: head.mark.cut + cut, part: Part::Entry, ..head.mark } };
    }
    let mut folded = folded.into_iter();
    let before = lines.len();
    lines.retain(|_| folded.next() == Some(false));
    lines.len() < before
}

/// Takes out of a group the few entries that differ in a value which nearly all the others share.
fn spare_exceptions(group: &mut Vec<&Entry>, lines: &[Line]) {
    let message = |entry: &Entry| {
        let (text, _) = without_note(&lines[entry.lines.start]);
        sets::LOG_HEADER.strip(text).unwrap_or(text)
    };
    let values: Vec<Vec<&[u8]>> =
        group.iter().map(|entry| template::values(message(entry)).take(LONGEST_TEMPLATE).collect()).collect();
    let mut is_usual = vec![true; group.len()];
    for position in 0..values[0].len() {
        let differs_from = |usual: usize| {
            (0..values.len())
                .filter(|&at| values[at].get(position) != values[usual].get(position))
                .take(ROUTINE_ENTRIES)
                .collect::<Vec<_>>()
        };
        let few = [0, values.len() / 2]
            .map(differs_from)
            .into_iter()
            .find(|few| few.len() < ROUTINE_ENTRIES && few.len() * 10 <= values.len());
        few.into_iter().flatten().for_each(|at| is_usual[at] = false);
    }
    let mut is_usual = is_usual.into_iter();
    group.retain(|_| is_usual.next() == Some(true));
}

/// An entry is a line with a header and the lines under it, or in a log without headers a single line.
fn entries(lines: &mut [Line]) -> Vec<Entry> {
    let has_headers = looks_like_log(lines.iter().map(|line| &*line.text));
    let mut entries: Vec<Entry> = Vec::with_capacity(lines.len());
    let mut since_failure = FAILURE_CONTEXT;
    for (at, line) in lines.iter_mut().enumerate() {
        let rank = line.rank();
        let (text, count) = without_note(line);
        let message = sets::LOG_HEADER.strip(text);
        let open = line.mark.hold <= Hold::Kept && matches!(line.mark.part, Part::Body | Part::Entry);
        since_failure = if rank >= Rank::Failure { 0 } else { since_failure + 1 };
        if let Some(entry) = entries.last_mut().filter(|_| has_headers && message.is_none() && count == 1) {
            // An entry with a body is the same as another only if all of it is.
            entry.key = entry.key.filter(|_| open).map(|key| FxBuildHasher.hash_one((key, text)));
            entry.lines.end = at + 1;
            continue;
        }
        let routine = rank == Rank::Plain;
        let key = match message {
            _ if !open || rank == Rank::Summary => None,
            None if rank == Rank::Failure || since_failure < FAILURE_CONTEXT => None,
            _ if routine => Some(template::of(message.unwrap_or(text))),
            _ => Some(FxBuildHasher.hash_one((rank as u8, message.unwrap_or(text)))),
        };
        entries.push(Entry { lines: at..at + 1, key, routine, count });
    }
    entries
}

/// Gives one key to the routine templates that differ only in a word with many values, such as a name.
fn widen(entries: &mut [Entry], lines: &[Line]) {
    let is_candidate = |entry: &Entry| entry.routine && entry.lines.len() == 1;
    let mut variants: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    let mut values: FxHashMap<u64, usize> = FxHashMap::default();
    for entry in entries.iter().filter(|entry| is_candidate(entry)) {
        let Some(key) = entry.key else { continue };
        variants.entry(key).or_insert_with(|| {
            let (text, _) = without_note(&lines[entry.lines.start]);
            let words: Vec<u64> =
                template::words(sets::LOG_HEADER.strip(text).unwrap_or(text)).take(LONGEST_TEMPLATE).collect();
            let whole = words.iter().zip(0..).fold(0u64, |sum, (&word, at)| sum.wrapping_add(placed(word, at)));
            let holes = words.iter().zip(0..).skip(1).filter(|_| (4..LONGEST_TEMPLATE).contains(&words.len()));
            let holes: Vec<u64> = holes.map(|(&word, at)| whole.wrapping_sub(placed(word, at))).collect();
            holes.iter().for_each(|&hole| *values.entry(hole).or_default() += 1);
            holes
        });
    }
    for entry in entries.iter_mut().filter(|entry| is_candidate(entry)) {
        let holes = entry.key.and_then(|key| variants.get(&key)).into_iter().flatten();
        entry.key = holes.copied().find(|hole| values[hole] >= VARIABLE_WORD_VALUES).or(entry.key);
    }
}

fn placed(word: u64, position: u64) -> u64 {
    template::combine([word, position].into_iter()).wrapping_mul(word | 1)
}

/// The line as the log had it, and how many entries it stands for.
fn without_note<'l>(line: &'l Line) -> (&'l str, usize) {
    let folded = || {
        let (text, note) = line.text.rsplit_once(NOTE)?;
        Some((text, 1 + split_number(note)?.0.parse::<usize>().ok()?))
    };
    (line.mark.part == Part::Entry).then(folded).flatten().unwrap_or((&line.text, 1))
}

/// The time of the `last` entry of a fold, with its date where that is not the example's.
fn until<'l>(last: &'l Line, example: &str) -> Option<&'l str> {
    if last.mark.part == Part::Entry {
        return last.text.strip_suffix(']')?.rsplit_once(", until ").map(|(_, time)| time);
    }
    fn stamp(text: &str) -> Option<(&str, &str)> {
        let header = &text[..text.len() - sets::LOG_HEADER.strip(text)?.len()];
        let is_time =
            |bytes: &[u8]| bytes[2] == b':' && bytes[5] == b':' && bytes[8] != b':' && bytes[7].is_ascii_digit();
        let end = 8 + text.as_bytes().windows(9).take(header.len()).position(is_time)?;
        let dated = header.get(..end)?.rsplit(['[', '"', '=']).next()?;
        Some((dated, dated.get(..dated.len().checked_sub(8)?)?))
    }
    let (dated, date) = stamp(&last.text)?;
    Some(if stamp(example).is_some_and(|(_, same)| same == date) { &dated[date.len()..] } else { dated })
}
