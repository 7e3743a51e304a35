//! Where a name or a value begins and ends.

use std::ops::Range;

/// This much of a value, or of what precedes it, decides. Reading more at each clue would be slow on a long line.
pub const REACH: usize = 256;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A byte of a name such as `--db.password`.
pub fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || matches!(byte, b'-' | b'.')
}

pub fn is_upper_case(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_uppercase())
        && !text.bytes().any(|byte| byte.is_ascii_lowercase())
}

pub fn ends_with_ignoring_case(text: &str, end: &str) -> bool {
    text.as_bytes()[text.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
}

/// The bytes from `start` that `belongs` accepts. It must treat all bytes outside ASCII alike.
pub fn run(line: &str, start: usize, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    let bytes = line[start..].bytes();
    let length = bytes.take_while(|&byte| belongs(byte)).count();
    start..start + length
}

/// Where the bytes before `end` that `belongs` accepts begin, within reach. It must accept ASCII alone.
pub fn run_start(line: &str, end: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let backwards = line.as_bytes()[..end].iter().rev().take(REACH);
    end - backwards.take_while(|&&byte| belongs(byte)).count()
}

/// The start of `text`, within reach.
pub fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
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
    let name = bytes.iter().take_while(|&&byte| is_name_byte(byte)).count();
    name > 0 && matches!(bytes.get(name), Some(b'=' | b':'))
}

/// The inside of the string literal that opens at `start`.
pub fn quoted(line: &str, mut start: usize) -> Option<Range<usize>> {
    // Python and Rust put a letter before some strings.
    if line[start..].starts_with(['b', 'r', 'u', 'f']) {
        start += 1;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_read_beyond_reach() {
        let line = "a".repeat(REACH + 1);
        assert_eq!(run_start(&line, REACH, is_word_byte), 0);
        assert_eq!(run_start(&line, REACH + 1, is_word_byte), 1);
        assert_eq!(head(&line).len(), REACH);
        assert_eq!(head(&format!("{}é", &line[..REACH - 1])).len(), REACH - 1);
    }
}
