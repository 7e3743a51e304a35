//! Where a value ends, and how much it looks like a secret.

use crate::pattern::sets;
use std::ops::Range;

/// This much of a value, or of what precedes it, decides. Reading more at each clue would be slow on a long line.
pub const REACH: usize = 256;
/// With fewer characters, a word with a digit is a variable such as `pw1`.
const SHORTEST_MIXED: usize = 6;
/// Names such as `Ed25519Key` change between letters and digits twice.
const MOST_DIGIT_EDGES: usize = 2;
const SHORTEST_RANDOM: usize = 8;
/// From this length, letters alone can be told from words.
const SHORTEST_RANDOM_LETTERS: usize = 16;
/// More small letters in a row than this are neither a word nor a likely name.
const LONGEST_WORD: usize = 22;

/// From the least like a secret to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Look {
    /// `None`, `${PASSWORD}`, `<token>`, `***`
    Placeholder,
    /// `postgres`, `new_password`, `args.token`, `86`
    Word,
    /// `hunter2`, `p@ss`
    Mixed,
    /// `9f8a7c6e`
    Random,
}

pub fn look_of(value: &str) -> Look {
    let value = head(value);
    if sets::SECRET_PLACEHOLDER.is_match(value) {
        return Look::Placeholder;
    }
    if value.split(['.', ' ']).any(is_random) {
        return Look::Random;
    }
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let has_letter = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let has_symbol = value.contains(['!', '@', '#', '$', '%', '^', '*', '+', '=', '~']);
    if has_letter && (has_digit || has_symbol) && value.len() >= SHORTEST_MIXED {
        return Look::Mixed;
    }
    Look::Word
}

fn is_random(word: &str) -> bool {
    let word = word.as_bytes();
    if word.len() < SHORTEST_RANDOM {
        return false;
    }
    let mut digit_edges = 0;
    let mut humps = 0;
    for pair in word.windows(2) {
        let is_alphanumeric = pair[0].is_ascii_alphanumeric() && pair[1].is_ascii_alphanumeric();
        digit_edges +=
            usize::from(is_alphanumeric && pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        humps += usize::from(pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    }
    if digit_edges > MOST_DIGIT_EDGES {
        return true;
    }
    if word.len() > LONGEST_WORD && word.iter().all(u8::is_ascii_lowercase) {
        return true;
    }
    // In camel case, capitals are few and words are longer than this.
    let capitals = word.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let has_random_case = humps * 8 > word.len() && capitals * 3 > word.len();
    word.len() >= SHORTEST_RANDOM_LETTERS
        && (has_random_case || word.iter().all(u8::is_ascii_hexdigit))
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The bytes from `start` that `belongs` accepts. It must treat all bytes outside ASCII alike.
pub fn run(line: &str, start: usize, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    start
        ..start
            + line[start..]
                .bytes()
                .take_while(|&byte| belongs(byte))
                .count()
}

/// Where the bytes before `end` that `belongs` accepts begin, within reach. It must accept ASCII alone.
pub fn run_start(line: &str, end: usize, belongs: impl Fn(u8) -> bool) -> usize {
    end - line.as_bytes()[..end]
        .iter()
        .rev()
        .take(REACH)
        .take_while(|&&byte| belongs(byte))
        .count()
}

pub fn head(text: &str) -> &str {
    let mut end = text.len().min(REACH);
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// The unquoted value that `text` begins with, less the punctuation of what surrounds it.
pub fn bare(text: &str) -> &str {
    let bytes = text.as_bytes();
    let mut end = 0;
    while end < bytes.len() {
        let ends_value = match bytes[end] {
            b'"' | b'\'' | 0..=b' ' => true,
            b'&' => {
                end == 0
                    || bytes[end..].starts_with(b"&&")
                    || bytes[end..].starts_with(b"&amp;")
                    || starts_pair(&bytes[end + 1..])
            }
            b'\\' => matches!(bytes.get(end + 1), None | Some(b'"' | b'n' | b'r')),
            b',' | b';' => starts_pair(&bytes[end + 1..]),
            _ => false,
        };
        if ends_value {
            break;
        }
        end += 1;
    }
    text[..end].trim_end_matches([',', ';', ':', ')', ']', '}', '`'])
}

/// Whether the bytes begin with `name=` or `name:`.
fn starts_pair(bytes: &[u8]) -> bool {
    let name = bytes
        .iter()
        .take_while(|&&byte| is_word_byte(byte) || matches!(byte, b'-' | b'.'))
        .count();
    name > 0 && matches!(bytes.get(name), Some(b'=' | b':'))
}

/// The inside of the string literal that opens at `start`.
pub fn quoted(line: &str, start: usize) -> Option<Range<usize>> {
    // Python and Rust put a letter before some strings.
    let start = start + usize::from(line[start..].starts_with(['b', 'r', 'u', 'f']));
    let quote = ["\"", "'", "\\\""]
        .into_iter()
        .find(|quote| line[start..].starts_with(quote))?;
    let inside = start + quote.len();
    if closes_a_string(line, inside) {
        return None;
    }
    let bytes = line.as_bytes();
    let mut end = inside;
    while end < bytes.len() {
        if bytes[end..].starts_with(quote.as_bytes()) {
            return Some(inside..end);
        }
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    None
}

/// Whether the quote before `after` is the second of a pair, as in `"password: " + password`.
fn closes_a_string(line: &str, after: usize) -> bool {
    let before = &line.as_bytes()[after.saturating_sub(REACH)..after];
    let quote = line.as_bytes()[after - 1];
    line[after..].starts_with([' ', ',', ')', ']', '}', ';', ':', '+', '.', '%'])
        && before.iter().filter(|&&byte| byte == quote).count() % 2 == 0
}
