//! The tool that reads saved originals, from the store that `show` reads.

use super::tools::{Arguments, reply};
use crate::{
    session::{Usage, current::Current},
    store::{
        excerpt::Selection,
        originals::{Original, Redactions},
    },
    text::redact::REDACTED,
};
use anyhow::{Context, Result, ensure};
use rmcp::{
    model::CallToolResult,
    schemars::{self, JsonSchema},
};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::json;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

/// All of an answer lands in a model's context.
const LARGEST_ANSWER: usize = 256 << 10;
/// Bounds on `n` and `pattern`, which the schema states.
const MOST_LINES: usize = 10_000;
const LONGEST_PATTERN: usize = 512;
const DEFAULT_LINES: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retrieve {
    /// The ID or hash that a marker gives
    #[serde(alias = "id")]
    hash: String,
    mode: Option<Mode>,
    /// Lines for head and tail
    #[schemars(range(min = 1, max = MOST_LINES))]
    n: Option<usize>,
    /// First line, from 1
    start: Option<usize>,
    /// Last line, included
    end: Option<usize>,
    /// Regular expression for grep
    #[schemars(length(max = LONGEST_PATTERN))]
    pattern: Option<String>,
    /// Give equal matching lines once
    unique: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[serde(alias = "whole")]
    Full,
    Head,
    Tail,
    Lines,
    Grep,
    Stats,
}

impl Arguments for Retrieve {
    const NAME: &str = "omniroute_ccr_retrieve";
    const DESCRIPTION: &str = "Read the original of output that was cut, where a marker says `omnicompress show ID` \
        or gives a hash. Prefer lines or grep to full.";

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        let loaded = current.get();
        let mut original = match loaded.compressor.originals()?.open(&self.hash) {
            Ok(original) => original,
            Err(error) => {
                let mut missing = reply(&json!({ "found": false, "error": format!("{error:#}") }));
                missing.is_error = Some(true);
                return Ok(missing);
            }
        };
        let Size { bytes, lines } = measure(&original.text)?;
        original.text.rewind()?;
        let metadata = json!({ "hash": self.hash, "bytes": bytes, "lines": lines });
        let mut answer = json!({ "found": true, "metadata": metadata });
        let mode = self.mode();
        if mode == Mode::Stats {
            return Ok(reply(&answer));
        }
        if mode == Mode::Full && bytes > LARGEST_ANSWER {
            answer["tooLargeForFull"] = true.into();
            answer["suggestedModes"] = json!(["head", "tail", "lines", "grep"]);
            return Ok(reply(&answer));
        }

        let usage = Usage::of(&loaded.compressor);
        let mut excerpt = fetch(usage, &mut original, &self.selection(lines)?)?;
        if excerpt.is_truncated {
            let kib = LARGEST_ANSWER >> 10;
            answer["truncated"] =
                format!("only the first {kib} KiB are given; ask for fewer lines").into();
        }
        if mode == Mode::Grep && self.unique == Some(true) {
            excerpt.text = distinct_matches(&excerpt.text);
        }
        // Some of the lines that were fetched may have been left out since.
        let still_there = excerpt.text.matches(REDACTED).count();
        if let Some(notice) = Redactions::notice(original.redactions.given().min(still_there)) {
            answer["redacted"] = notice.into();
        }
        answer["content"] = excerpt.text.into();
        Ok(reply(&answer))
    }
}

impl Retrieve {
    /// The mode that is given, or else the one that the other arguments imply.
    fn mode(&self) -> Mode {
        if let Some(mode) = self.mode {
            mode
        } else if self.pattern.is_some() {
            Mode::Grep
        } else if self.start.is_some() || self.end.is_some() {
            Mode::Lines
        } else if self.n.is_some() {
            Mode::Head
        } else {
            Mode::Full
        }
    }

    fn selection(&self, total_lines: usize) -> Result<Selection> {
        let count = self.n.unwrap_or(DEFAULT_LINES);
        let start = self.start.unwrap_or(1);
        let end = self.end.unwrap_or(usize::MAX);
        ensure!(
            (1..=MOST_LINES).contains(&count),
            "n is between 1 and {MOST_LINES}"
        );
        ensure!(
            (1..=end).contains(&start),
            "lines are counted from 1, and start is not after end"
        );
        let mode = self.mode();
        let lines = match mode {
            Mode::Full | Mode::Stats => None,
            Mode::Head => Some(1..=count),
            Mode::Tail => Some(total_lines.saturating_sub(count) + 1..=usize::MAX),
            Mode::Lines | Mode::Grep => Some(start..=end),
        };
        let mut selection = Selection {
            lines,
            pattern: None,
        };
        if mode == Mode::Grep {
            let pattern = self.pattern.as_ref().context("grep needs a pattern")?;
            ensure!(
                pattern.chars().count() <= LONGEST_PATTERN,
                "a pattern has {LONGEST_PATTERN} characters at most"
            );
            selection.pattern = Some(regex::bytes::Regex::new(pattern)?);
        }
        Ok(selection)
    }
}

struct Size {
    bytes: usize,
    lines: usize,
}

fn measure(original: impl Read) -> io::Result<Size> {
    let mut original = BufReader::new(original);
    let mut size = Size { bytes: 0, lines: 0 };
    while let length @ 1.. = original.skip_until(b'\n')? {
        size.bytes += length;
        size.lines += 1;
    }
    Ok(size)
}

struct Excerpt {
    text: String,
    is_truncated: bool,
}

/// The selected lines, or as many whole ones as fit in an answer.
fn fetch(usage: Usage, original: &mut Original, selection: &Selection) -> io::Result<Excerpt> {
    // A write past its end fails, which stops the copy.
    let mut room = Cursor::new(vec![0; LARGEST_ANSWER].into_boxed_slice());
    let fetched = usage.fetch(original, selection, Some(0), &mut room);
    let mut bytes = &room.get_ref()[..room.position() as usize];
    let is_truncated = match fetched {
        Ok(_) => false,
        Err(_) if bytes.len() == LARGEST_ANSWER => true,
        Err(error) => return Err(error),
    };
    if is_truncated && let Some(last_break) = memchr::memrchr(b'\n', bytes) {
        bytes = &bytes[..=last_break];
    }
    Ok(Excerpt {
        text: String::from_utf8_lossy(bytes).into_owned(),
        is_truncated,
    })
}

/// The first of each set of numbered lines that differ only in their number.
fn distinct_matches(matches: &str) -> String {
    let mut seen = FxHashSet::default();
    let mut distinct = String::new();
    for line in matches.split_inclusive('\n') {
        let text = line.split_once(':').map(|(_number, text)| text.trim_end());
        if seen.insert(text) {
            distinct.push_str(line);
        }
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_may_reach_their_bounds() {
        let is_accepted = |arguments| {
            Retrieve::deserialize(arguments)
                .unwrap()
                .selection(1)
                .is_ok()
        };
        assert!(is_accepted(json!({ "hash": "", "n": MOST_LINES })));
        assert!(!is_accepted(json!({ "hash": "", "n": MOST_LINES + 1 })));
        assert!(is_accepted(
            json!({ "hash": "", "pattern": "é".repeat(LONGEST_PATTERN) })
        ));
        assert!(!is_accepted(
            json!({ "hash": "", "pattern": "a".repeat(LONGEST_PATTERN + 1) })
        ));
    }
}
