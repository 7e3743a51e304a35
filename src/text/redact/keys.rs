//! Keys that are known by their own shape.

use super::value::{is_word_byte, run, run_start};
use crate::pattern::sets;
use std::ops::Range;

/// Fewer base64 digits in a row are words about a key.
const SHORTEST_KEY_RUN: usize = 16;

/// The key whose issuer's prefix ends at `at`.
pub fn issued(line: &str, at: usize) -> Option<Range<usize>> {
    let start = run_start(line, at - 1, is_word_byte);
    // A JWT is read to the end of its word before it can fail, so once a word is enough.
    let word_start = run_start(line, start, |byte| is_word_byte(byte) || byte == b'-');
    let earlier = &line[word_start..start];
    if line[start..].starts_with("eyJ") && earlier.contains("eyJ") {
        return None;
    }
    let rest = sets::ISSUED_KEY.strip(&line[start..])?;
    Some(start..line.len() - rest.len())
}

/// How far a PEM block has come.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PrivateKey {
    #[default]
    Outside,
    /// Code names the header too, so only a full line shows that a key follows.
    Announced,
    Inside,
}

impl PrivateKey {
    /// Notes a header that ends at `at`, and gives the key if it is on the same line.
    pub fn begin(&mut self, line: &str, at: usize) -> Option<Range<usize>> {
        let body = run(line, at, |byte| {
            is_base64(byte) || matches!(byte, b'\\' | b' ')
        });
        if !line[body.end..].starts_with("-----END") {
            *self = Self::Announced;
        }
        let mut runs = line[body.clone()].split(['\\', ' ']);
        if runs.all(|digits| digits.len() < SHORTEST_KEY_RUN) {
            return None;
        }
        // A backslash at the end escapes the quote that follows.
        Some(at..at + line[body].trim_end_matches('\\').len())
    }

    /// Whether `line` is part of an open key.
    pub fn takes(&mut self, line: &str) -> bool {
        if *self == Self::Outside || line.trim().is_empty() {
            return false;
        }
        if sets::KEY_BODY.is_match(line) || (*self == Self::Inside && sets::KEY_END.is_match(line))
        {
            *self = Self::Inside;
            return true;
        }
        *self = Self::Outside;
        false
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
