//! What a line has in common with others of its kind, and the values in which it differs.

use rustc_hash::FxHasher;
use std::hash::Hasher;

/// A number keeps its unit in the template, so that `2s` and `2ms` are not compared.
const UNITS: [&str; 26] = [
    "ns", "us", "µs", "ms", "s", "m", "h", "d", "b", "B", "k", "K", "M", "G", "kB", "KB", "MB",
    "GB", "KiB", "MiB", "GiB", "C", "F", "W", "V", "x",
];
/// A short number after one of these words belongs to the template, so that `exit 1` never folds with `exit 0`.
const OUTCOMES_AND_SOURCES: [&str; 18] = [
    "code", "status", "exit", "errno", "rc", "signal", "result", "returned", "worker", "node",
    "host", "server", "shard", "replica", "thread", "pod", "rank", "gpu",
];
/// A longer number after one of those words is an ID.
const LONGEST_CODE: usize = 4;
const HTTP_STATUS_LENGTH: usize = 3;

const WORD: u8 = 1;
const DIGIT: u8 = 2;
/// For each byte, whether it is `WORD`, `DIGIT` or both. A table, since every byte of a log is looked up.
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

/// A hash that is the same for lines of one kind.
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
        if is_literal(&bytes[..start], &bytes[start..end]) {
            continue;
        }
        hasher.write(bytes[hashed..start].trim_ascii_end());
        if !bytes[end - 1].is_ascii_digit()
            && let Some(quantity) = Quantity::parse(&text[start..end])
        {
            hasher.write(quantity.unit.as_bytes());
        }
        hashed = end;
        found(Slot {
            start: start as u32,
            end: end as u32,
        });
    }
    hasher.write(&bytes[hashed..]);
    hasher.finish()
}

/// A slot that is a number.
pub struct Quantity<'t> {
    pub value: f64,
    unit: &'t str,
}

impl<'t> Quantity<'t> {
    pub fn parse(slot: &'t str) -> Option<Self> {
        let digits = slot.trim_end_matches(char::is_alphabetic);
        let unit = &slot[digits.len()..];
        if !unit.is_empty() && !UNITS.contains(&unit) && !digits.contains('.') {
            return None;
        }
        let value = if digits.contains(',') {
            digits.replace(',', "").parse().ok()?
        } else if unit == "s"
            && let Some((minutes, seconds)) = digits.split_once('m')
        {
            minutes.parse::<f64>().ok()? * 60.0 + seconds.parse::<f64>().ok()?
        } else if digits.contains(['e', 'E']) && !digits.contains(['.', '-', '+']) {
            // Without a point or a sign, an `e` among digits is more likely part of a hash.
            return None;
        } else {
            digits.parse().ok()?
        };
        Some(Self { value, unit })
    }
}

/// Whether the byte is part of a word. Dots and hyphens join words, and colons join digits.
#[inline]
fn is_inside(bytes: &[u8], at: usize) -> bool {
    let class = |at: usize| bytes.get(at).map_or(0, |&byte| CLASSES[usize::from(byte)]);
    let needed = match bytes[at] {
        b'.' | b'-' => WORD,
        b':' => DIGIT,
        // A comma before exactly three digits parts thousands.
        b',' if (1..=3).all(|ahead| class(at + ahead) & DIGIT != 0)
            && class(at + 4) & DIGIT == 0 =>
        {
            DIGIT
        }
        b'+' if at > 1 && bytes[at - 1] == b'e' && bytes[at - 2].is_ascii_digit() => WORD,
        _ => return class(at) != 0,
    };
    at > 0 && class(at - 1) & class(at + 1) & needed != 0
}

/// Whether a slot says how something ended or who reports it, and so belongs to the template.
fn is_literal(before: &[u8], slot: &[u8]) -> bool {
    // An access log has the status after the quoted request.
    if slot.len() == HTTP_STATUS_LENGTH && before.ends_with(b"\" ") {
        return true;
    }
    // The label may be joined to the number, as in `worker-2`.
    let digits = slot
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let label = if digits == slot.len() || slot[0] == b'-' {
        before
    } else {
        &slot[..slot.len() - digits]
    };
    let end = label
        .iter()
        .rposition(|byte| !b" =:\"-_#".contains(byte))
        .map_or(0, |last| last + 1);
    let start = label[..end]
        .iter()
        .rposition(|byte| !byte.is_ascii_alphabetic())
        .map_or(0, |last| last + 1);
    let word = &label[start..end];
    let is_label = |known: &&str| {
        word.len() >= known.len()
            && word[word.len() - known.len()..].eq_ignore_ascii_case(known.as_bytes())
    };
    (1..=LONGEST_CODE).contains(&digits)
        && (OUTCOMES_AND_SOURCES.iter().any(is_label) || label.ends_with(b"exited with "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_one_kind_differ_only_in_values() {
        assert_eq!(of("took 3ms for job-a1"), of("took 1,250ms for job-b22"));
        assert_ne!(of("took 3ms"), of("took 3s"));
        assert_ne!(of("\"GET /\" 200"), of("\"GET /\" 404"));
    }

    #[test]
    fn a_code_of_five_digits_is_an_id() {
        assert_ne!(of("exit 1000"), of("exit 1001"));
        assert_eq!(of("exit 10000"), of("exit 10001"));
    }

    #[test]
    fn quantities_are_read_and_hashes_are_not() {
        let value = |slot| Quantity::parse(slot).map(|quantity| quantity.value);
        assert_eq!(value("1m30s"), Some(90.0));
        assert_eq!(value("1,250ms"), Some(1250.0));
        assert_eq!(value("1.5e3"), Some(1500.0));
        assert_eq!(value("15e3"), None);
    }
}
