//! Protected text inside a line of prose: code spans, quotations, maths, and words that are not plain words.

use super::{
    blocks::is_divider,
    words::{is_joiner, is_letter, is_unspaced},
};
use std::ops::Range;

/// How far a closing quote or bracket is looked for.
const REACH: usize = 4096;
const OPERATORS: &str = "=<>+*/^%&|×÷≤≥≠≈−∈";
const LABELS: [&str; 7] = ["error", "exception", "fatal", "panic", "failed", "err!", "traceback"];

pub fn find(text: &str, within: Range<usize>, found: &mut Vec<Range<usize>>) {
    let (offset, text) = (within.start, &text[within]);
    let mut add = |range: Range<usize>| found.push(offset + range.start..offset + range.end);
    for finder in [code_span, enclosure] {
        let mut from = 0;
        for (at, character) in text.char_indices().filter(|(_, c)| !c.is_ascii_alphanumeric() && *c != ' ') {
            if at >= from
                && let Some(length) = finder(&text[..at], character, &text[at..])
            {
                from = at + length;
                add(at..from);
            }
        }
    }
    let (mut previous, mut after_operator, mut message_end) = (0..0, false, 0);
    for chunk in chunks(text) {
        let (word, whole) = (core(text, chunk.clone()), &text[chunk.clone()]);
        let is_operator = whole.len() <= 6 && whole.chars().all(|c| OPERATORS.contains(c)) && !whole.starts_with("**");
        let starts_line = || text[previous.end..chunk.start].contains('\n') || previous.end == 0;
        if is_operator && starts_line() {
            after_operator = false;
        } else {
            if is_operator {
                add(previous.start..chunk.end);
            } else if after_operator || !(is_plain(&text[word.clone()]) || is_divider(whole)) {
                add(word.clone());
            }
            after_operator = is_operator;
        }
        if chunk.start >= message_end && is_error_label(whole, starts_line) {
            message_end = text[chunk.start..].find(['\r', '\n']).map_or(text.len(), |end| chunk.start + end);
            add(chunk.start..message_end);
        }
        previous = word;
    }
}

/// The runs of text between spaces, dashes, and Chinese or Japanese. A URL or path may hold any of those but spaces.
pub fn chunks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_wide = |c: char| is_unspaced(c) || matches!(c, '\u{3000}'..='\u{303f}' | '\u{ff01}'..='\u{ff1f}' | '—');
    let range = move |part: &str| {
        let start = part.as_ptr() as usize - text.as_ptr() as usize;
        start..start + part.len()
    };
    let parts = text.split_whitespace().flat_map(move |chunk| {
        let is_path = !chunk.is_ascii() && (chunk.contains("://") || chunk.matches(['/', '\\']).count() > 1);
        chunk.split(move |c| !is_path && is_wide(c))
    });
    parts.filter(|part| !part.is_empty()).map(range)
}

/// A chunk without the punctuation around it.
pub fn core(text: &str, chunk: Range<usize>) -> Range<usize> {
    let start = text[chunk.clone()].trim_start_matches(['(', '*', '"', '“', '‘', '\'', '¿', '¡', '«', '\u{feff}']);
    let word = start.trim_end_matches([')', '*', '"', '”', '’', '\'', '»', '.', ',', ';', ':', '!', '?', '…']);
    chunk.end - start.len()..chunk.end - start.len() + word.len()
}

/// Letters, joined at most by hyphens and apostrophes, with no capital inside; or a bullet or a dash.
fn is_plain(word: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part.chars().all(|c| is_letter(c) && c != '_' && !c.is_numeric())
            && !part.chars().skip(1).any(char::is_uppercase)
    };
    word.split(is_joiner).all(is_part) || ["", "-", "–", "•"].contains(&word)
}

/// `TypeError:`, `error[E0308]:`, `ERROR`, or a `warning:` that starts its line.
fn is_error_label(chunk: &str, starts_line: impl Fn() -> bool) -> bool {
    let is_shouted = chunk.len() > 3 && !chunk.contains(char::is_lowercase);
    if !(chunk.ends_with(':') || is_shouted) {
        return false;
    }
    let lower = chunk.to_ascii_lowercase();
    LABELS.iter().any(|label| lower.contains(label)) || (lower.contains("warn") && (is_shouted || starts_line()))
}

fn code_span(_before: &str, opener: char, rest: &str) -> Option<usize> {
    let body = Some(rest).filter(|_| opener == '`')?.trim_start_matches('`');
    let marker = &rest[..rest.len() - body.len()];
    let end = body.find(marker).filter(|&end| !body[..end].contains('\n'))?;
    Some(end + 2 * marker.len())
}

/// The length of the quotation, formula, bracket or argument list that `rest` starts with.
fn enclosure(before: &str, opener: char, rest: &str) -> Option<usize> {
    let touches_word = before.ends_with(is_letter);
    let closers: &[char] = match opener {
        '"' if !before.ends_with(|c: char| c.is_ascii_digit()) => &['"', '”'],
        '“' => &['”', '"'],
        '„' => &['“', '”', '"'],
        '\'' | '‘' if !touches_word => &['\'', '’'],
        '«' => &['»'],
        '»' => &['«'],
        '「' => &['」'],
        '『' => &['』'],
        '《' => &['》'],
        '{' => &['}'],
        '[' => &[']'],
        '<' if rest[1..].starts_with(char::is_alphabetic) => &['>'],
        '(' if touches_word || before.ends_with(['\\', ']']) => &[')'],
        '$' if !rest[1..].starts_with(' ') => &['$'],
        _ => return None,
    };
    let (is_single, may_wrap) = (closers[0] == '\'', !"'‘$<(".contains(opener));
    let mut depth = 0;
    for (at, character) in rest.char_indices().skip(1).take(REACH) {
        let (end, is_closer) = (at + character.len_utf8(), closers.contains(&character));
        let ends_paragraph = || rest[end..].trim_start_matches('\r').starts_with('\n') && opener != '{';
        match character {
            '\n' if !may_wrap || ends_paragraph() => return None,
            '"' if rest[..at].ends_with('\\') => {}
            // An apostrophe closes nothing, and neither does the sign of a second price.
            _ if is_closer && is_single && rest[end..].starts_with(is_letter) => {}
            '$' if is_closer && rest[end..].starts_with(|c: char| c.is_ascii_digit()) => return None,
            _ if is_closer && depth == 0 => return Some(end),
            _ if is_closer => depth -= 1,
            _ => depth += usize::from(character == opener && !is_single),
        }
    }
    None
}
