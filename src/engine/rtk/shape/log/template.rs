//! What a log line has in common with others of its kind.

use std::hash::{BuildHasher, Hasher};

const MASKED: u64 = 1;
const SLOW: u64 = 2;
const ASCII_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = byte >= 128 || (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

/// A hash of each word of `text`. Words with a digit all hash alike, but for durations of a second and more.
pub fn words(text: &str) -> impl Iterator<Item = u64> {
    let mut after_number = false;
    let words = text.as_bytes().split(|&byte| !ASCII_WORD[usize::from(byte)]).filter(|word| !word.is_empty());
    let mut previous: &[u8] = b"";
    let hashes = words.map(move |word| match word.strip_suffix(b"ms") {
        _ if is_outcome(std::mem::replace(&mut previous, word)) && word.len() <= 3 => {
            rustc_hash::FxBuildHasher.hash_one(word)
        }
        Some(digits) if digits.len() > 3 && digits.iter().all(u8::is_ascii_digit) => SLOW,
        _ if word.iter().any(u8::is_ascii_digit) => MASKED,
        _ => rustc_hash::FxBuildHasher.hash_one(word),
    });
    // Versions, addresses and times have varying numbers of parts.
    hashes.filter(move |&hash| !std::mem::replace(&mut after_number, hash == MASKED) || hash != MASKED)
}

/// Whether the number after `word` says how something ended.
fn is_outcome(word: &[u8]) -> bool {
    word.ends_with(b"ode") && matches!(&word[..word.len() - 3], b"c" | b"exit_c" | b"exitC" | b"status_c" | b"statusC")
        || matches!(word, b"status" | b"exit" | b"errno" | b"rc" | b"signal")
}

/// The words of `text` that the template leaves out.
pub fn values(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().split(|&byte| !ASCII_WORD[usize::from(byte)]).filter(|word| word.iter().any(u8::is_ascii_digit))
}

pub fn of(text: &str) -> u64 {
    combine(words(text))
}

pub fn combine(words: impl Iterator<Item = u64>) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    words.for_each(|word| hasher.write_u64(word));
    hasher.finish()
}
