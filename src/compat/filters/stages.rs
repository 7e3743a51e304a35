//! The stages that the two formats share.

use super::clock::Clock;
use crate::pattern::user::{TooSlow, UserRegex};
use serde::Deserialize;

/// Ends a line that was shortened.
pub const ELLIPSIS: &str = "...";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement<Pattern = String> {
    pub pattern: Pattern,
    pub replacement: String,
}

/// A message that replaces the whole output, if that matches `pattern` and not `unless`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verdict<Pattern = String> {
    pub pattern: Pattern,
    pub message: String,
    pub unless: Option<Pattern>,
}

#[derive(Default)]
pub struct Stages {
    replacements: Vec<Replacement<UserRegex>>,
    pub verdicts: Vec<Verdict<UserRegex>>,
}

impl Stages {
    pub fn add_replacement(&mut self, pattern: UserRegex, replacement: &str) {
        self.replacements.push(Replacement {
            pattern,
            replacement: replacement.into(),
        });
    }

    /// Replaces within the lines, and gives the message of a verdict if one applies.
    pub fn apply(&self, lines: &mut [String], clock: &Clock) -> Result<Option<String>, TooSlow> {
        for rule in &self.replacements {
            for line in lines.iter_mut() {
                clock.check()?;
                *line = rule.pattern.replace_all(line, &rule.replacement)?.into();
            }
        }
        if self.verdicts.is_empty() {
            return Ok(None);
        }
        let text = lines.join("\n");
        for verdict in &self.verdicts {
            if verdict.pattern.is_match(&text)? && !clock.any(verdict.unless.as_slice(), &text)? {
                return Ok(Some(verdict.message.clone()));
            }
        }
        Ok(None)
    }
}

/// Cuts each line of more than `limit` characters, so that it has that many with `mark` at its end.
pub fn shorten(lines: &mut [String], limit: usize, mark: &str) {
    let kept = limit.saturating_sub(mark.chars().count());
    for line in lines {
        if line.chars().nth(limit).is_some() {
            *line = line.chars().take(kept).chain(mark.chars()).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_shortened_only_past_the_limit() {
        let mut lines = ["äbcde".to_string(), "äbcdef".to_string()];
        shorten(&mut lines, 5, ELLIPSIS);
        assert_eq!(lines, ["äbcde", "äb..."]);
    }
}
