//! A case is a folder: a command's output in `output.txt`, and in `case.json` what must survive of it.

use super::{Harness, inputs::Item, kept, saving};
use crate::{text::encoding, tokens};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs;

/// The length at which Git abbreviates a commit's hash.
const SHORT_HASH: usize = 7;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    command: Option<String>,
    exit_code: Option<i32>,
    family: Option<String>,
    kind: Option<String>,
    facts: Vec<Fact>,
    forbidden: Vec<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a fact is a string, or a list of strings that must all survive"
)]
enum Fact {
    One(String),
    All(Vec<String>),
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseScore {
    pub name: String,
    pub mode: String,
    pub family: String,
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    pub facts: usize,
    pub facts_kept: usize,
    /// Each lost fact, forbidden phrase or change to verbatim output. Empty if the case is intact.
    pub faults: Vec<String>,
}

pub fn score(harness: &Harness, item: &Item) -> Result<Vec<CaseScore>> {
    let read =
        |name: &str| fs::read(item.path.join(name)).with_context(|| format!("cannot read {name}"));
    let case: Case = serde_json::from_str(&encoding::text_of(&read("case.json")?))
        .context("invalid case.json")?;
    let input = read("output.txt")?;
    let original_tokens = tokens::count(&decode(&input));
    let mut scores = Vec::new();
    for candidate in &harness.case_modes {
        let mut options = harness.options(&candidate.choice);
        if harness.hints {
            options.command.clone_from(&case.command);
            options.exit_code = case.exit_code;
        }
        let output = harness.compressor.compress(&input, &options)?.output;
        let text = decode(&output);
        let flat = flatten(&text);
        let mut faults = case.lost_facts(&flat);
        let facts_kept = case.facts.len() - faults.len();
        for phrase in &case.forbidden {
            if says(&flat, phrase) {
                faults.push(format!("forbidden: {phrase}"));
            }
        }
        if case.kind.as_deref() == Some("verbatim") && *output != *input {
            faults.push("changed, but must stay verbatim".into());
        }
        scores.push(CaseScore {
            name: item.name.clone(),
            mode: candidate.name.clone(),
            family: case.family.as_deref().unwrap_or("other").into(),
            original_tokens,
            compressed_tokens: tokens::count(&text),
            facts: case.facts.len(),
            facts_kept,
            faults,
        });
    }
    Ok(scores)
}

fn decode(bytes: &[u8]) -> String {
    encoding::from_utf16(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
}

impl Case {
    /// A fault for each fact that the flattened text lacks.
    fn lost_facts(&self, flat: &str) -> Vec<String> {
        let mut faults = Vec::new();
        for parts in self.facts.iter().map(Fact::parts) {
            if !parts.iter().all(|part| says(flat, part)) {
                faults.push(format!("lost: {}", parts.join(" … ")));
            }
        }
        faults
    }
}

impl Fact {
    fn parts(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::All(parts) => parts,
        }
    }
}

/// Text without colours, and with single spaces between its words.
fn flatten(text: &str) -> String {
    anstream::adapter::strip_str(text)
        .to_string()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether `phrase` stands in the flattened text as whole words: "0 errors" is not in "10 errors".
fn says(flat: &str, phrase: &str) -> bool {
    let text = flat.as_bytes();
    let phrase = flatten(phrase);
    let is_word = |at: usize| {
        text.get(at)
            .is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    let splits_word = |at: usize| at > 0 && is_word(at - 1) && is_word(at);
    // A commit may be given at any length.
    let is_short_hash = phrase.len() == SHORT_HASH
        && phrase
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let finder = memchr::memmem::Finder::new(&phrase);
    let next_from = |start: usize| Some(start + finder.find(text.get(start..)?)?);
    std::iter::successors(next_from(0), |at| next_from(at + 1))
        .any(|at| !splits_word(at) && (is_short_hash || !splits_word(at + phrase.len())))
}

/// Several cases under one mode.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseTotal {
    pub mode: String,
    pub cases: usize,
    pub intact: usize,
    pub facts_kept_percent: f64,
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    /// Of all tokens, which the largest cases dominate.
    pub total_saved_percent: f64,
    pub mean_saved_percent: f64,
    /// The mean, with nothing counted for a case that is not intact.
    pub faithful_saved_percent: f64,
}

impl CaseTotal {
    pub fn of(mode: &str, scores: &[&CaseScore]) -> Self {
        let mut intact = 0;
        let mut savings = 0.0;
        let mut faithful_savings = 0.0;
        for score in scores {
            let saved = saving(score.original_tokens as f64, score.compressed_tokens as f64);
            savings += saved;
            if score.faults.is_empty() {
                intact += 1;
                faithful_savings += saved;
            }
        }
        let sum = |part: fn(&CaseScore) -> usize| scores.iter().map(|score| part(score)).sum();
        let original_tokens = sum(|score| score.original_tokens);
        let compressed_tokens = sum(|score| score.compressed_tokens);
        let count = scores.len().max(1) as f64;
        Self {
            mode: mode.into(),
            cases: scores.len(),
            intact,
            facts_kept_percent: kept(sum(|score| score.facts_kept), sum(|score| score.facts)),
            original_tokens,
            compressed_tokens,
            total_saved_percent: saving(original_tokens as f64, compressed_tokens as f64),
            mean_saved_percent: savings / count,
            faithful_saved_percent: faithful_savings / count,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{flatten, says};

    #[test]
    fn a_phrase_counts_only_as_whole_words() {
        let text = flatten("\x1b[31m10 errors\x1b[0m\r\n\tin   src/a.rs:12, at 0a1b2c3d4e; ba a a");
        for (phrase, is_said) in [
            ("10 errors in src/a.rs:12", true),
            ("0 errors", false),
            ("a.rs:1", false),
            ("0a1b2c3", true),
            ("0a1b2c", false),
            ("0a1b2c3d", false),
            ("a1b2c3d", false),
            ("a a", true),
        ] {
            assert_eq!(says(&text, phrase), is_said, "{phrase}");
        }
    }
}
