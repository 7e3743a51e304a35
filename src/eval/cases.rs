//! A case is a folder: a command's output in `output.txt`, and in `case.json` what must survive of it.

use super::{Harness, inputs::Item, saving};
use crate::{Options, text::encoding};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs;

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
pub struct Score {
    pub name: String,
    pub mode: String,
    pub family: String,
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    pub facts: usize,
    pub facts_kept: usize,
    /// Each lost fact, forbidden phrase or change to verbatim output. None if the case is intact.
    pub faults: Vec<String>,
}

pub fn score(harness: &Harness, item: &Item) -> Result<Vec<Score>> {
    let read =
        |name: &str| fs::read(item.path.join(name)).with_context(|| format!("cannot read {name}"));
    let case: Case = serde_json::from_str(&crate::text::encoding::text_of(&read("case.json")?))
        .context("invalid case.json")?;
    let input = read("output.txt")?;
    let text_of = |bytes: &[u8]| {
        encoding::from_utf16(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
    };
    let original_tokens = crate::tokens::count(&text_of(&input));
    let scores = harness.case_modes.iter().map(|(mode, choice)| {
        let (command, exit_code) = if harness.hints {
            (case.command.clone(), case.exit_code)
        } else {
            (None, None)
        };
        let options = Options {
            command,
            exit_code,
            ..harness.options(choice)
        };
        let output = harness.compressor.compress(&input, &options)?.output;
        let text = text_of(&output);
        let flat = flatten(&text);
        let lost = case
            .facts
            .iter()
            .map(Fact::parts)
            .filter(|parts| !parts.iter().all(|part| says(&flat, part)));
        let mut faults: Vec<String> = lost
            .map(|parts| format!("lost: {}", parts.join(" … ")))
            .collect();
        let facts_kept = case.facts.len() - faults.len();
        faults.extend(
            case.forbidden
                .iter()
                .filter(|it| says(&flat, it))
                .map(|it| format!("forbidden: {it}")),
        );
        if case.kind.as_deref() == Some("verbatim") && *output != *input {
            faults.push("changed, but must stay verbatim".into());
        }
        Ok(Score {
            name: item.name.clone(),
            mode: mode.clone(),
            family: case.family.clone().unwrap_or("other".into()),
            original_tokens,
            compressed_tokens: crate::tokens::count(&text),
            facts: case.facts.len(),
            facts_kept,
            faults,
        })
    });
    scores.collect()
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
    let (text, phrase) = (flat.as_bytes(), flatten(phrase));
    let is_word = |at: usize| {
        text.get(at)
            .is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    let splits_word = |at: usize| at > 0 && is_word(at - 1) && is_word(at);
    // A commit may be given at any length.
    let is_short_hash = phrase.len() == 7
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
pub struct Total {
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

impl Total {
    pub fn of(mode: &str, scores: &[&Score]) -> Self {
        let sum = |part: fn(&Score) -> usize| scores.iter().map(|score| part(score)).sum::<usize>();
        let mean = |is_counted: fn(&Score) -> bool| {
            let counted = scores.iter().filter(|score| is_counted(score));
            let savings = counted
                .map(|score| saving(score.original_tokens as f64, score.compressed_tokens as f64));
            savings.fold(0.0, |sum, saving| sum + saving) / scores.len().max(1) as f64
        };
        let (original_tokens, compressed_tokens) =
            (sum(|it| it.original_tokens), sum(|it| it.compressed_tokens));
        Self {
            mode: mode.into(),
            cases: scores.len(),
            intact: sum(|score| score.faults.is_empty().into()),
            facts_kept_percent: super::kept(
                sum(|score| score.facts_kept),
                sum(|score| score.facts),
            ),
            original_tokens,
            compressed_tokens,
            total_saved_percent: saving(original_tokens as f64, compressed_tokens as f64),
            mean_saved_percent: mean(|_| true),
            faithful_saved_percent: mean(|score| score.faults.is_empty()),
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
            ("a1b2c3d", false),
            ("a a", true),
        ] {
            assert_eq!(says(&text, phrase), is_said, "{phrase}");
        }
    }
}
