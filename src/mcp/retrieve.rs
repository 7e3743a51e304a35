//! The tool that reads saved originals, from the store that `show` reads.

use super::tools::{Call, Context, reply};
use crate::{
    session::Usage,
    store::{excerpt::Selection, originals::Redactions},
    text::redact::REDACTED,
};
use anyhow::{Context as _, Result, ensure};
use rmcp::{
    model::CallToolResult,
    schemars::{self, JsonSchema},
};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::json;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

const LARGEST_ANSWER: usize = 256 << 10;
const MOST_LINES: usize = 10_000;
const USUAL_LINES: usize = 100;
const LONGEST_PATTERN: usize = 512;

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

impl Call for Retrieve {
    const NAME: &str = "omniroute_ccr_retrieve";
    const DESCRIPTION: &str = "Read the original of output that was cut, where a marker says `omnicompress show ID` \
        or gives a hash. Prefer lines or grep to full.";

    fn answer(self, Context { compressor, .. }: &Context) -> Result<CallToolResult> {
        let mut original = match compressor.originals()?.open(&self.hash) {
            Ok(original) => original,
            Err(error) => {
                let mut missing = reply(json!({ "found": false, "error": format!("{error:#}") }));
                missing.is_error = Some(true);
                return Ok(missing);
            }
        };
        let (bytes, lines) = measure(&original.text)?;
        original.text.rewind()?;
        let mut answer = json!({ "found": true, "metadata": { "hash": self.hash, "bytes": bytes, "lines": lines } });
        if self.mode() == Mode::Full && bytes > LARGEST_ANSWER {
            answer["tooLargeForFull"] = true.into();
            answer["suggestedModes"] = json!(["head", "tail", "lines", "grep"]);
        } else if self.mode() != Mode::Stats {
            let mut room = Cursor::new(vec![0; LARGEST_ANSWER].into_boxed_slice());
            let fetched = Usage::of(compressor).fetch(
                &mut original,
                &self.selection(lines)?,
                Some(0),
                &mut room,
            );
            let mut content = &room.get_ref()[..room.position() as usize];
            match fetched {
                Err(_) if content.len() == LARGEST_ANSWER => {
                    content = &content
                        [..memchr::memrchr(b'\n', content).map_or(content.len(), |at| at + 1)];
                    answer["truncated"] =
                        "only the first 256 KiB are given; ask for fewer lines".into();
                }
                fetched => _ = fetched?,
            }
            let mut content = String::from_utf8_lossy(content).into_owned();
            if self.mode() == Mode::Grep && self.unique == Some(true) {
                content = distinct_matches(&content);
            }
            // Some of the lines that were fetched may have been left out since.
            let redactions = original
                .redactions
                .given()
                .min(content.matches(REDACTED).count());
            if let Some(notice) = Redactions::notice(redactions) {
                answer["redacted"] = notice.into();
            }
            answer["content"] = content.into();
        }
        Ok(reply(answer))
    }
}

impl Retrieve {
    fn mode(&self) -> Mode {
        self.mode.unwrap_or(match self {
            Self {
                pattern: Some(_), ..
            } => Mode::Grep,
            Self { start: Some(_), .. } | Self { end: Some(_), .. } => Mode::Lines,
            Self { n: Some(_), .. } => Mode::Head,
            _ => Mode::Full,
        })
    }

    fn selection(&self, total_lines: usize) -> Result<Selection> {
        let (count, start, end) = (
            self.n.unwrap_or(USUAL_LINES),
            self.start.unwrap_or(1),
            self.end.unwrap_or(usize::MAX),
        );
        ensure!(
            (1..=MOST_LINES).contains(&count),
            "n is between 1 and {MOST_LINES}"
        );
        ensure!(
            (1..=end).contains(&start),
            "lines are counted from 1, and start is not after end"
        );
        let (lines, pattern) = match self.mode() {
            Mode::Full | Mode::Stats => (None, None),
            Mode::Head => (Some(1..=count), None),
            Mode::Tail => (
                Some(total_lines.saturating_sub(count) + 1..=usize::MAX),
                None,
            ),
            Mode::Lines => (Some(start..=end), None),
            Mode::Grep => {
                let pattern = self.pattern.as_ref().context("grep needs a pattern")?;
                ensure!(
                    pattern.chars().count() <= LONGEST_PATTERN,
                    "a pattern has {LONGEST_PATTERN} characters at most"
                );
                (Some(start..=end), Some(regex::bytes::Regex::new(pattern)?))
            }
        };
        Ok(Selection { lines, pattern })
    }
}

/// Bytes and lines.
fn measure(original: impl Read) -> io::Result<(usize, usize)> {
    let (mut original, mut bytes, mut lines) = (BufReader::new(original), 0, 0);
    while let length @ 1.. = original.skip_until(b'\n')? {
        (bytes, lines) = (bytes + length, lines + 1);
    }
    Ok((bytes, lines))
}

/// The first of each set of numbered lines that differ only in their number.
fn distinct_matches(matches: &str) -> String {
    let mut seen = FxHashSet::default();
    matches
        .split_inclusive('\n')
        .filter(|line| seen.insert(line.split_once(':').map(|it| it.1.trim_end())))
        .collect()
}
