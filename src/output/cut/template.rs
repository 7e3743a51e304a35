//! What a line has in common with others of its kind, and the values in which it differs.

use rustc_hash::FxHasher;
use std::hash::Hasher;

/// A number keeps its unit in the template, so that `2s` and `2ms` are not compared.
const UNITS: [&str; 20] =
    ["ns", "us", "ms", "s", "m", "h", "d", "b", "B", "k", "K", "M", "G", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB"];

const WORD: u8 = 1;
const DIGIT: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        if (byte as u8).is_ascii_digit() {
            classes[byte] = WORD | DIGIT;
        } else if byte >= 128 || (byte as u8).is_ascii_alphabetic() || byte as u8 == b'_' {
            classes[byte] = WORD;
        }
        byte += 1;
    }
    classes
};

/// A word with a digit in it, such as `-1.5ms`, `worker-2` or `10:04:59`, as a range of its text.
#[derive(Clone, Copy)]
pub struct Slot {
    pub start: u32,
    pub end: u32,
}

pub fn of(text: &str) -> u64 {
    split(text, |_| {})
}

/// Hashes all of `text` but its slots, which go to `found`.
pub fn split(text: &str, mut found: impl FnMut(Slot)) -> u64 {
    let bytes = text.as_bytes();
    let mut hasher = FxHasher::default();
    let mut hashed = 0;
    let mut at = 0;
    while let Some(distance) = bytes[at..].iter().position(u8::is_ascii_digit) {
        let mut start = at + distance;
        while start > at && is_inside(bytes, start - 1) {
            start -= 1;
        }
        let mut end = at + distance + 1;
        while end < bytes.len() && is_inside(bytes, end) {
            end += 1;
        }
        if start > at && bytes[start - 1] == b'-' && bytes[start].is_ascii_digit() {
            start -= 1;
        }
        at = end;
        let before = bytes[hashed..start].trim_ascii_end();
        if is_outcome(&bytes[..start], end - start) {
            continue;
        }
        hasher.write(before);
        if !bytes[end - 1].is_ascii_digit()
            && let Some((_, unit)) = number(&text[start..end])
        {
            hasher.write(unit.as_bytes());
        }
        hashed = end;
        found(Slot { start: start as u32, end: end as u32 });
    }
    hasher.write(&bytes[hashed..]);
    hasher.finish()
}

/// The value and the unit of a slot that is a number.
pub fn number(slot: &str) -> Option<(f64, &str)> {
    let digits = slot.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &slot[digits.len()..];
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b'-');
    if !is_plain || !(unit.is_empty() || UNITS.contains(&unit)) {
        return None;
    }
    Some((digits.parse().ok()?, unit))
}

/// Whether the byte is part of a word. Dots and hyphens join words, and colons join digits.
#[inline]
fn is_inside(bytes: &[u8], at: usize) -> bool {
    let class = |at: usize| bytes.get(at).map_or(0, |&byte| CLASSES[usize::from(byte)]);
    let needed = match bytes[at] {
        b'.' | b'-' => WORD,
        b':' => DIGIT,
        _ => return class(at) != 0,
    };
    at > 0 && class(at - 1) & class(at + 1) & needed != 0
}

/// Whether a short number after the text `before` says how something ended.
fn is_outcome(before: &[u8], length: usize) -> bool {
    const LONGEST_CODE: usize = 4;
    const LABELS: [&str; 8] = ["code", "status", "exit", "errno", "rc", "signal", "result", "returned"];
    if length > LONGEST_CODE {
        return false;
    }
    // An access log has the status after the quoted request.
    if length == 3 && before.ends_with(b"\" ") {
        return true;
    }
    let end = before.iter().rposition(|byte| !b" =:\"".contains(byte)).map_or(0, |last| last + 1);
    let ends_with = |label: &&str| before[end.saturating_sub(label.len())..end].eq_ignore_ascii_case(label.as_bytes());
    LABELS.iter().any(ends_with)
}
