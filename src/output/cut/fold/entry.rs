//! Reads a log as entries, each with the key of its template and its values.

use crate::{
    document::content::looks_like_log,
    output::cut::template::{self, Slot},
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, ops::Range};

/// Lines with no time or level this soon after a failure are taken to explain it.
const FAILURE_CONTEXT: usize = 25;
/// The length of `10:04:59`.
const CLOCK_LENGTH: usize = 8;
/// The length of `Jan`.
const MONTH_LENGTH: usize = 3;

pub struct Log<'l, 'a> {
    lines: &'l [Line<'a>],
    pub entries: Vec<LogEntry>,
    slots: Vec<Slot>,
}

/// A line with a header and the lines under it, or in a log without headers a single line.
pub struct LogEntry {
    pub lines: Range<usize>,
    /// Entries with the same key may fold together; `None` stays.
    pub key: Option<u64>,
    /// It reports no trouble.
    pub is_plain: bool,
    /// Its values in the log's list. An error or a warning has none, for it folds only with its exact repeats.
    slots: Range<usize>,
    /// Where its first line has the time, if it has.
    time: Range<usize>,
}

/// A value that varies within a fold.
pub struct Variation {
    pub slot: usize,
    /// As the note gives it: `{3ms..41ms}`.
    pub range: String,
}

impl LogEntry {
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }
}

impl<'l, 'a> Log<'l, 'a> {
    pub fn read(lines: &'l [Line<'a>], reach: Hold) -> Self {
        let has_headers = looks_like_log(lines.iter().map(|line| &*line.text));
        let mut log = Self {
            lines,
            entries: Vec::with_capacity(lines.len()),
            slots: Vec::new(),
        };
        let mut since_failure = FAILURE_CONTEXT;
        for (at, line) in lines.iter().enumerate() {
            let rank = line.rank();
            let header = sets::LOG_HEADER
                .strip(&line.text)
                .map(|message| line.text.len() - message.len());
            let is_open =
                line.mark.hold <= reach && line.mark.part == Part::Body && rank != Rank::Summary;
            since_failure = if rank >= Rank::Failure {
                0
            } else {
                since_failure + 1
            };
            if has_headers
                && header.is_none()
                && let Some(entry) = log.entries.last_mut()
            {
                // An entry with a body is the same as another only if all of the body is.
                entry.key = match entry.key {
                    Some(key) if is_open => Some(FxBuildHasher.hash_one((key, &line.text))),
                    _ => None,
                };
                entry.lines.end = at + 1;
                continue;
            }
            let time = time_in(&line.text, header.unwrap_or(0));
            let first_slot = log.slots.len();
            let may_explain_failure = header.is_none() && since_failure < FAILURE_CONTEXT;
            let key = if !is_open || line.is_blank() || may_explain_failure {
                None
            } else if rank == Rank::Plain {
                Some(log.template_of(&line.text, &time))
            } else {
                Some(FxBuildHasher.hash_one((&line.text[..time.start], &line.text[time.end..])))
            };
            log.entries.push(LogEntry {
                lines: at..at + 1,
                key,
                is_plain: rank == Rank::Plain,
                slots: first_slot..log.slots.len(),
                time,
            });
        }
        log
    }

    /// What comes before the time names the source, such as a container or a client, and so counts as it stands.
    fn template_of(&mut self, text: &str, time: &Range<usize>) -> u64 {
        let offset = time.end as u32;
        let first_slot = self.slots.len();
        let rest = template::split(&text[time.end..], |slot| {
            self.slots.push(Slot {
                start: slot.start + offset,
                end: slot.end + offset,
            });
        });
        FxBuildHasher.hash_one((&text[..time.start], rest, self.slots.len() - first_slot))
    }

    pub fn value(&self, entry: &LogEntry, slot: usize) -> &'l str {
        let Slot { start, end } = self.slots[entry.slots.start + slot];
        &self.lines[entry.lines.start].text[start as usize..end as usize]
    }

    /// The entry's text from the word before its first varying value to its last, with each of
    /// those values replaced by its range.
    pub fn with_ranges(&self, entry: &LogEntry, variations: &[Variation]) -> String {
        let text = &*self.lines[entry.lines.start].text;
        let mut written = String::new();
        let mut copied = None;
        for Variation { slot, range } in variations {
            let Slot { start, end } = self.slots[entry.slots.start + slot];
            let word_before = || {
                text[..start as usize]
                    .trim_end_matches([' ', '=', ':'])
                    .rfind(' ')
                    .map_or(0, |space| space + 1)
            };
            let from =
                copied.unwrap_or_else(|| word_before().clamp(entry.time.end, start as usize));
            written.extend([&text[from..start as usize], range]);
            copied = Some(end as usize);
        }
        let rest = &text[copied.unwrap_or(text.len())..];
        // A last word is likely to be the unit.
        let attached = match rest.split_once(' ') {
            Some((attached, words)) if words.contains(' ') => attached,
            _ => rest,
        };
        written.trim_start().to_string() + attached
    }

    /// The time of the last entry, with its date where that is not the first's: `until 10:04:59`. Where the log is
    /// not plainly in order, that need not be the latest.
    pub fn period(&self, entries: &[&LogEntry]) -> Option<String> {
        let stamp = |entry: &&LogEntry| &self.lines[entry.lines.start].text[entry.time.clone()];
        let first = stamp(entries.first()?);
        if first.is_empty() {
            return None;
        }
        let date = &first[..clock_in(first).unwrap_or(0)];
        let last = stamp(entries.last()?);
        let last = last.strip_prefix(date).unwrap_or(last);
        Some(if entries.iter().map(stamp).is_sorted() {
            format!("until {last}")
        } else {
            format!("the last at {last}")
        })
    }
}

/// Where the date and time are in the first `header` bytes of `text`.
fn time_in(text: &str, header: usize) -> Range<usize> {
    let head = &text[..header];
    let source = source_length(head);
    let Some(distance) = head[source..].find(|c: char| c.is_ascii_digit()) else {
        return 0..0;
    };
    let start = source + distance;
    let clock_end = clock_in(&head[start..]).map_or(start, |clock| start + clock + CLOCK_LENGTH);
    let after =
        head[clock_end..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
    let time = head[start..head.len() - after.len()].trim_end_matches(['.', ',']);
    let end = start + time.len();
    // A month's name belongs to the date.
    let before = head[..start].trim_end();
    let word_start = before
        .trim_end_matches(|c: char| c.is_ascii_alphabetic())
        .len();
    if before.len() - word_start == MONTH_LENGTH {
        word_start..end
    } else {
        start..end
    }
}

/// The length of a container's `web-1 | ` or a client's `10.0.0.1 - - [`, whose digits are no time.
fn source_length(head: &str) -> usize {
    if let Some(bar) = head.find("| ") {
        return bar + "| ".len();
    }
    match head.find(" [") {
        Some(bracket) if head.contains(" - ") => bracket + " [".len(),
        _ => 0,
    }
}

/// Where `10:04:59` is in `text`.
fn clock_in(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_clock = |at: &usize| {
        let [_, hour, b':', _, _, b':', _, second] = bytes[*at..*at + CLOCK_LENGTH] else {
            return false;
        };
        hour.is_ascii_digit()
            && second.is_ascii_digit()
            && bytes.get(at + CLOCK_LENGTH) != Some(&b':')
    };
    (0..(bytes.len() + 1).saturating_sub(CLOCK_LENGTH))
        .find(|at| bytes[*at].is_ascii_digit() && is_clock(at))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::{lines, numbered};

    #[test]
    fn the_time_is_found_after_the_source() {
        for (head, time) in [
            (
                "web-1 | 2025-01-29 10:04:59,120 ",
                "2025-01-29 10:04:59,120",
            ),
            (
                "10.0.0.1 - - [29/Jan/2025:10:04:59 +0000] ",
                "29/Jan/2025:10:04:59",
            ),
            ("Jan 29 10:04:59 ", "Jan 29 10:04:59"),
            ("INFO ", ""),
        ] {
            assert_eq!(&head[time_in(head, head.len())], time);
        }
    }

    #[test]
    fn lines_soon_after_a_failure_stay() {
        let text = format!("error: disk is full\n{}", numbered(40, "step #"));
        let lines = lines(&text);
        let log = Log::read(&lines, Hold::Free);
        assert!(log.entries[FAILURE_CONTEXT - 1].key.is_none());
        assert!(log.entries[FAILURE_CONTEXT].key.is_some());
    }
}
