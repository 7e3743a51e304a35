//! Matches a user's patterns under a time limit.

use crate::pattern::user::{TooSlow, UserRegex};
use std::time::{Duration, Instant};

/// A filter that needs longer than this for one output is taken to be pathological.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Clock {
    started: Instant,
}

impl Clock {
    pub fn start() -> Self {
        Self {
            started: Instant::now(),
        }
    }

    pub fn check(&self) -> Result<(), TooSlow> {
        self.check_at(Instant::now())
    }

    fn check_at(&self, now: Instant) -> Result<(), TooSlow> {
        if now - self.started >= PATIENCE {
            return Err(TooSlow);
        }
        Ok(())
    }

    pub fn any(&self, patterns: &[UserRegex], text: &str) -> Result<bool, TooSlow> {
        for pattern in patterns {
            self.check()?;
            if pattern.is_match(text)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A pattern that is too slow to say does not match.
    pub fn matches(&self, patterns: &[UserRegex], text: &str) -> bool {
        self.any(patterns, text).unwrap_or(false)
    }

    /// The lines that match one of `patterns`.
    pub fn matching(
        &self,
        lines: &[String],
        patterns: &[UserRegex],
    ) -> Result<Vec<String>, TooSlow> {
        let mut kept = Vec::new();
        for line in lines {
            if self.any(patterns, line)? {
                kept.push(line.clone());
            }
        }
        Ok(kept)
    }

    /// The lines that match none of `patterns`.
    pub fn without(
        &self,
        lines: Vec<String>,
        patterns: &[UserRegex],
    ) -> Result<Vec<String>, TooSlow> {
        let mut kept = Vec::new();
        for line in lines {
            if !self.any(patterns, &line)? {
                kept.push(line);
            }
        }
        Ok(kept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_up_when_patience_ends() {
        let clock = Clock::start();
        let end = clock.started + PATIENCE;
        assert!(clock.check_at(end - Duration::from_millis(1)).is_ok());
        assert!(clock.check_at(end).is_err());
    }
}
