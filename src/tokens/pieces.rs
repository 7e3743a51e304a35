//! Splits text as the o200k_base pattern does. Tokens never cross a piece's edge.

use super::layout::{CLASS_BLOCK, Class};

static CLASSES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/classes.bin"));
const BLOCKS: usize = (char::MAX as usize + 1) / CLASS_BLOCK;

const EITHER_CASE: Class = Class::CASELESS.or(Class::MARK);
const WORD_HEAD: Class = Class::UPPER.or(EITHER_CASE);
const WORD_TAIL: Class = Class::LOWER.or(EITHER_CASE);
const WORD: Class = WORD_HEAD.or(WORD_TAIL);
const SYMBOL: Class = Class::OTHER.or(Class::MARK);

/// The end of the piece that starts at `start`.
#[inline]
pub fn end_of_piece(text: &str, start: usize) -> usize {
    let (first, second) = class_at(text, start);
    if first.is_in(WORD) {
        return end_of_word(text, start);
    }
    if first == Class::NUMBER {
        return (0..2).fold(second, |end, _| match class_at(text, end) {
            (Class::NUMBER, next) => next,
            _ => end,
        });
    }
    let (following, _) = class_at(text, second);
    if first != Class::NEWLINE && following.is_in(WORD) {
        return end_of_word(text, second);
    }
    if first == Class::OTHER || (text.as_bytes()[start] == b' ' && following.is_in(SYMBOL)) {
        let end = skip(text, second, SYMBOL);
        return end
            + text.as_bytes()[end..]
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n' | b'/'))
                .count();
    }
    end_of_space(text, start)
}

#[inline]
fn end_of_word(text: &str, start: usize) -> usize {
    let (mut end, mut after_caseless) = (start, None);
    loop {
        match class_at(text, end) {
            (Class::UPPER, next) => end = next,
            (Class::LOWER, next) => break end = skip(text, next, WORD_TAIL),
            (class, next) if class.is_in(EITHER_CASE) => (end, after_caseless) = (next, Some(next)),
            // With no lower case to end on, the pattern backs up to the last letter that has no case.
            _ => break end = after_caseless.unwrap_or(end),
        }
    }
    end + contraction(&text.as_bytes()[end..])
}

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
    let (mut last, mut end, mut after_newline) = (start, start, None);
    loop {
        match class_at(text, end) {
            (Class::SPACE, next) => (last, end) = (end, next),
            (Class::NEWLINE, next) => (end, after_newline) = (next, Some(next)),
            _ => {
                return after_newline.unwrap_or(if end < text.len() && last > start {
                    last
                } else {
                    end
                });
            }
        }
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
    text[at..].chars().next().map_or((Class(0), at), |wide| {
        let block = usize::from(CLASSES[wide as usize / CLASS_BLOCK]);
        (
            Class(CLASSES[BLOCKS + block * CLASS_BLOCK + wide as usize % CLASS_BLOCK]),
            at + wide.len_utf8(),
        )
    })
}
