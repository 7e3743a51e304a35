//! Splits text as the o200k_base pattern does. Tokens never cross a piece's edge.

use super::layout::{CLASS_BLOCK, Class};

static CLASSES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/classes.bin"));
const BLOCKS: usize = (char::MAX as usize + 1) / CLASS_BLOCK;

const EITHER_CASE: Class = Class::CASELESS.or(Class::MARK);
const WORD_HEAD: Class = Class::UPPER.or(EITHER_CASE);
const WORD_TAIL: Class = Class::LOWER.or(EITHER_CASE);
const WORD: Class = WORD_HEAD.or(WORD_TAIL);
const SYMBOL: Class = Class::OTHER.or(Class::MARK);
/// The pattern splits a number after this many digits.
const MOST_DIGITS: usize = 3;

/// The end of the piece that starts at `start`.
#[inline]
pub fn end_of_piece(text: &str, start: usize) -> usize {
    let (first, second) = class_at(text, start);
    if first.is_in(WORD) {
        return end_of_word(text, start);
    }
    if first == Class::NUMBER {
        return end_of_number(text, second);
    }
    let (following, _) = class_at(text, second);
    if first != Class::NEWLINE && following.is_in(WORD) {
        return end_of_word(text, second);
    }
    if first == Class::OTHER || (text.as_bytes()[start] == b' ' && following.is_in(SYMBOL)) {
        let end = skip(text, second, SYMBOL);
        let is_trailer = |byte: &&u8| matches!(byte, b'\r' | b'\n' | b'/');
        return end + text.as_bytes()[end..].iter().take_while(is_trailer).count();
    }
    end_of_space(text, start)
}

/// `end` is that of the first digit.
#[inline]
fn end_of_number(text: &str, mut end: usize) -> usize {
    for _ in 1..MOST_DIGITS {
        match class_at(text, end) {
            (Class::NUMBER, next) => end = next,
            _ => break,
        }
    }
    end
}

#[inline]
fn end_of_word(text: &str, start: usize) -> usize {
    let mut at = start;
    let mut after_caseless = None;
    let end = loop {
        match class_at(text, at) {
            (Class::UPPER, next) => at = next,
            (Class::LOWER, next) => break skip(text, next, WORD_TAIL),
            (class, next) if class.is_in(EITHER_CASE) => {
                at = next;
                after_caseless = Some(next);
            }
            // With no lower case to end on, the pattern backs up to the last letter that has no case.
            _ => break after_caseless.unwrap_or(at),
        }
    };
    end + contraction(&text.as_bytes()[end..])
}

/// The length of an ending such as `'s` or `'ll`, or 0.
#[inline]
fn contraction(rest: &[u8]) -> usize {
    match rest {
        [
            b'\'',
            b's' | b'S' | b't' | b'T' | b'm' | b'M' | b'd' | b'D',
            ..,
        ] => 2,
        [b'\'', b'r' | b'R' | b'v' | b'V', b'e' | b'E', ..]
        | [b'\'', b'l' | b'L', b'l' | b'L', ..] => 3,
        // The long s, which is an s when case is ignored.
        [b'\'', 0xc5, 0xbf, ..] => 3,
        _ => 0,
    }
}

/// Space runs to its last line break; otherwise it leaves its last character to what follows.
#[inline]
fn end_of_space(text: &str, start: usize) -> usize {
    let mut last_space = start;
    let mut end = start;
    let mut after_newline = None;
    loop {
        let (class, next) = class_at(text, end);
        match class {
            Class::SPACE => last_space = end,
            Class::NEWLINE => after_newline = Some(next),
            _ => break,
        }
        end = next;
    }
    match after_newline {
        Some(after_newline) => after_newline,
        None if end < text.len() && last_space > start => last_space,
        None => end,
    }
}

#[inline]
fn skip(text: &str, mut at: usize, set: Class) -> usize {
    loop {
        match class_at(text, at) {
            (class, next) if class.is_in(set) => at = next,
            _ => return at,
        }
    }
}

/// The class of the character at `at`, and where the next one starts. The end of the text has no class.
#[inline(always)]
fn class_at(text: &str, at: usize) -> (Class, usize) {
    match text.as_bytes().get(at) {
        Some(&byte) if byte.is_ascii() => (Class(CLASSES[BLOCKS + usize::from(byte)]), at + 1),
        _ => wide_class_at(text, at),
    }
}

fn wide_class_at(text: &str, at: usize) -> (Class, usize) {
    let Some(wide) = text[at..].chars().next() else {
        return (Class(0), at);
    };
    let block = usize::from(CLASSES[wide as usize / CLASS_BLOCK]);
    let class = Class(CLASSES[BLOCKS + block * CLASS_BLOCK + wide as usize % CLASS_BLOCK]);
    (class, at + wide.len_utf8())
}
