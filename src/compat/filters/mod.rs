//! Filters written for RTK or OmniRoute. Each takes the whole output, with the semantics of its own tool.

pub mod omniroute;
pub mod rtk_toml;

use crate::pattern::user::{TooSlow, UserRegex};
use std::time::{Duration, Instant};

/// A filter that needs longer than this for one output is taken to be pathological.
const PATIENCE: Duration = Duration::from_secs(2);

struct Clock(Instant);

impl Clock {
    fn start() -> Self {
        Self(Instant::now())
    }

    fn check(&self) -> Result<(), TooSlow> {
        if self.0.elapsed() < PATIENCE {
            Ok(())
        } else {
            Err(TooSlow)
        }
    }

    fn any(&self, patterns: &[UserRegex], text: &str) -> Result<bool, TooSlow> {
        patterns.iter().try_fold(false, |found, pattern| {
            Ok(found || self.check().and_then(|()| pattern.is_match(text))?)
        })
    }

    /// A pattern that is too slow to say does not match.
    fn matches(&self, patterns: &[UserRegex], text: &str) -> bool {
        self.any(patterns, text).unwrap_or(false)
    }

    /// The lines that match one of `patterns`, or with `matching` false the others.
    fn select(
        &self,
        lines: &[String],
        patterns: &[UserRegex],
        matching: bool,
    ) -> Result<Vec<String>, TooSlow> {
        lines
            .iter()
            .filter_map(|line| {
                self.any(patterns, line)
                    .map(|found| (found == matching).then(|| line.clone()))
                    .transpose()
            })
            .collect()
    }
}

/// The stages that the two formats share.
#[derive(Default)]
struct Stages {
    replacements: Vec<(UserRegex, String)>,
    /// A pattern, the message that then replaces the output, and a pattern that forbids it.
    verdicts: Vec<(UserRegex, String, Option<UserRegex>)>,
}

impl Stages {
    /// Replaces within the lines, and gives the message of a verdict if one applies.
    fn apply(&self, lines: &mut [String], clock: &Clock) -> Result<Option<String>, TooSlow> {
        for (pattern, template) in &self.replacements {
            for line in lines.iter_mut() {
                clock.check()?;
                *line = pattern.replace_all(line, template)?.into_owned();
            }
        }
        let text = if self.verdicts.is_empty() {
            String::new()
        } else {
            lines.join("\n")
        };
        for (pattern, message, unless) in &self.verdicts {
            if pattern.is_match(&text)? && !clock.any(unless.as_slice(), &text)? {
                return Ok(Some(message.clone()));
            }
        }
        Ok(None)
    }
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Replacement {
    pattern: String,
    replacement: String,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Verdict {
    pattern: String,
    message: String,
    unless: Option<String>,
}

/// Cuts a line that is longer than `limit` characters to `kept` and the mark.
fn shorten(line: &mut String, limit: usize, kept: usize, mark: &str) {
    if line.chars().nth(limit).is_some() {
        *line = line.chars().take(kept).chain(mark.chars()).collect();
    }
}
