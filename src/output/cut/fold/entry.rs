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
const MONTH_LENGTH: usize = 3;

pub struct Log<'l, 'a> {
    lines: &'l [Line<'a>],
    pub entries: Vec<Entry>,
    slots: Vec<Slot>,
}

/// A line with a header and the lines under it, or in a log without headers a single line.
pub struct Entry {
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
                entry.key = if is_open {
                    entry
                        .key
                        .map(|key| FxBuildHasher.hash_one((key, &line.text)))
                } else {
                    None
                };
                entry.lines.end = at + 1;
                continue;
            }
            let time = time_in(&line.text, header.unwrap_or(0));
            let first_slot = log.slots.len();
            let key = if !is_open
                || line.is_blank()
                || (header.is_none() && since_failure < FAILURE_CONTEXT)
            {
                None
            } else if rank == Rank::Plain {
                Some(log.template_of(&line.text, &time))
            } else {
                Some(FxBuildHasher.hash_one((&line.text[..time.start], &line.text[time.end..])))
            };
            log.entries.push(Entry {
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

    pub fn slot_count(&self, entry: &Entry) -> usize {
        entry.slots.len()
    }

    pub fn value(&self, entry: &Entry, slot: usize) -> &'l str {
        let Slot { start, end } = self.slots[entry.slots.start + slot];
        &self.lines[entry.lines.start].text[start as usize..end as usize]
    }

    /// The entry's text from the word before its first varying value to its last, with each of
    /// those values replaced by its range.
    pub fn with_ranges(&self, entry: &Entry, ranges: &[(usize, String)]) -> String {
        let text = &*self.lines[entry.lines.start].text;
        let mut written = String::new();
        let mut copied = None;
        for (slot, range) in ranges {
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
        let attached = rest
            .find(' ')
            .filter(|&space| rest[space + 1..].contains(' '))
            .unwrap_or(rest.len());
        written.trim_start().to_string() + &rest[..attached]
    }

    /// The time of the last entry, with its date where that is not the first's: `until 10:04:59`. Where the log is
    /// not plainly in order, that need not be the latest.
    pub fn period(&self, entries: &[&Entry]) -> Option<String> {
        let stamp = |entry: &&Entry| &self.lines[entry.lines.start].text[entry.time.clone()];
        let first = Some(stamp(&entries[0])).filter(|first| !first.is_empty())?;
        let last = stamp(&entries[entries.len() - 1]);
        let last = last
            .strip_prefix(&first[..clock_in(first).unwrap_or(0)])
            .unwrap_or(last);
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
    // The source's name may hold digits too.
    let source = head
        .find("| ")
        .or_else(|| head.find(" [").filter(|_| head.contains(" - ")))
        .map_or(0, |at| at + 2);
    let Some(start) = head[source..]
        .find(|c: char| c.is_ascii_digit())
        .map(|distance| source + distance)
    else {
        return 0..0;
    };
    let from = clock_in(&head[start..]).map_or(start, |clock| start + clock + CLOCK_LENGTH);
    let fraction = head[from..]
        .bytes()
        .take_while(|byte| byte.is_ascii_digit() || b".,".contains(byte))
        .count();
    let end = start
        + head[start..from + fraction]
            .trim_end_matches(['.', ','])
            .len();
    // A month's name belongs to the date.
    let before = head[..start].trim_end();
    let name = before.len()
        - before
            .bytes()
            .rev()
            .take_while(u8::is_ascii_alphabetic)
            .count();
    if before.len() - name == MONTH_LENGTH {
        name..end
    } else {
        start..end
    }
}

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
