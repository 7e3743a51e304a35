//! Protected text inside a line of prose: code spans, quotations, maths, and words that are not plain words.

use super::{
    blocks::is_divider,
    words::{is_joiner, is_letter, is_unspaced},
};
use rustc_hash::FxHashMap;
use std::ops::Range;

const OPERATORS: &str = "=<>+*/^%&|×÷≤≥≠≈−∈";
const LABELS: [&str; 7] = [
    "error",
    "exception",
    "fatal",
    "panic",
    "failed",
    "err!",
    "traceback",
];

pub fn find(text: &str, within: Range<usize>, found: &mut Vec<Range<usize>>) {
    let (offset, text) = (within.start, &text[within]);
    let mut add = |range: Range<usize>| found.push(offset + range.start..offset + range.end);
    let (mut after_code, mut after_enclosure) = (0, 0);
    // How far each opener is known to have no closer.
    let mut unclosed: FxHashMap<char, usize> = FxHashMap::default();
    for (at, character) in text
        .char_indices()
        .filter(|(_, c)| !c.is_ascii_alphanumeric() && *c != ' ')
    {
        let (before, rest) = text.split_at(at);
        if character == '`' && at >= after_code {
            let run = rest.len() - rest.trim_start_matches('`').len();
            after_code = at + code_span(rest, run).unwrap_or(run);
            add(at..after_code);
        } else if at >= after_enclosure
            && let Some(closers) = closers(before, character, rest)
            && unclosed.get(&character).is_none_or(|&until| at >= until)
        {
            match enclosure(character, closers, rest) {
                Ok(length) => {
                    after_enclosure = at + length;
                    add(at..after_enclosure);
                }
                Err(searched) => _ = unclosed.insert(character, at + searched),
            }
        }
    }
    let (mut previous, mut after_operator, mut message_end) = (0..0, false, 0);
    for chunk in chunks(text) {
        let (word, whole) = (core(text, chunk.clone()), &text[chunk.clone()]);
        let is_operator = whole.len() <= 6
            && whole.chars().all(|c| OPERATORS.contains(c))
            && !whole.starts_with("**");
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
            message_end = text[chunk.start..]
                .find(['\r', '\n'])
                .map_or(text.len(), |end| chunk.start + end);
            add(chunk.start..message_end);
        }
        previous = word;
    }
}

/// The runs of text between spaces, dashes, and Chinese or Japanese. A URL or path may hold any of those but spaces.
pub fn chunks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_wide = |c: char| {
        is_unspaced(c) || matches!(c, '\u{3000}'..='\u{303f}' | '\u{ff01}'..='\u{ff1f}' | '—')
    };
    let range = move |part: &str| {
        let start = part.as_ptr() as usize - text.as_ptr() as usize;
        start..start + part.len()
    };
    let parts = text.split_whitespace().flat_map(move |chunk| {
        let is_path =
            !chunk.is_ascii() && (chunk.contains("://") || chunk.matches(['/', '\\']).count() > 1);
        chunk.split(move |c| !is_path && is_wide(c))
    });
    parts.filter(|part| !part.is_empty()).map(range)
}

/// A chunk without the punctuation around it.
pub fn core(text: &str, chunk: Range<usize>) -> Range<usize> {
    let start = text[chunk.clone()]
        .trim_start_matches(['(', '*', '"', '“', '‘', '\'', '¿', '¡', '«', '\u{feff}']);
    let word = start.trim_end_matches([
        ')', '*', '"', '”', '’', '\'', '»', '.', ',', ';', ':', '!', '?', '…',
    ]);
    chunk.end - start.len()..chunk.end - start.len() + word.len()
}

/// Letters, joined at most by hyphens and apostrophes, with no capital inside; or a bullet, a dash or "e.g".
fn is_plain(word: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| is_letter(c) && c != '_' && !c.is_numeric())
            && !part.chars().skip(1).any(char::is_uppercase)
    };
    word.split(is_joiner).all(is_part) || ["", "-", "–", "•", "e.g", "i.e"].contains(&word)
}

/// `TypeError:`, `error[E0308]:`, `ERROR`, or a `warning:` that starts its line.
fn is_error_label(chunk: &str, starts_line: impl Fn() -> bool) -> bool {
    let is_shouted = chunk.len() > 3 && !chunk.contains(char::is_lowercase);
    if !(chunk.ends_with(':') || is_shouted) {
        return false;
    }
    let lower = chunk.to_ascii_lowercase();
    LABELS.iter().any(|label| lower.contains(label))
        || (lower.contains("warn") && (is_shouted || starts_line()))
}

/// The length of the code span that `text` opens with `run` backticks.
fn code_span(text: &str, run: usize) -> Option<usize> {
    let (marker, body) = text.split_at(run);
    let mut stops = body
        .match_indices(['`', '\n'])
        .take_while(|(_, stop)| *stop == "`");
    stops
        .find(|&(at, _)| body[at..].starts_with(marker))
        .map(|(end, _)| end + 2 * run)
}

/// What closes the quotation, formula, bracket or argument list that `rest` starts with, if it starts one.
fn closers(before: &str, opener: char, rest: &str) -> Option<&'static [char]> {
    let touches_word = before.ends_with(is_letter);
    Some(match opener {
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
    })
}

/// The length of what `text` opens, or else how far there is no closer.
fn enclosure(opener: char, closers: &[char], text: &str) -> Result<usize, usize> {
    let (is_single, may_wrap) = (closers[0] == '\'', !"'‘$<(".contains(opener));
    let (mut depth, mut last_closer, mut searched) = (0, None, 0);
    for (at, character) in text.char_indices().skip(1) {
        let (end, is_closer) = (at + character.len_utf8(), closers.contains(&character));
        let ends_paragraph =
            || text[end..].trim_start_matches('\r').starts_with('\n') && opener != '{';
        match character {
            '\n' if !may_wrap || ends_paragraph() => break,
            '"' if text[..at].ends_with('\\') => {}
            // An apostrophe closes nothing, and neither does the sign of a second price.
            _ if is_closer && is_single && text[end..].starts_with(is_letter) => {}
            '$' if is_closer && text[end..].starts_with(|c: char| c.is_ascii_digit()) => break,
            _ if is_closer && depth == 0 => return Ok(end),
            _ if is_closer => (depth, last_closer) = (depth - 1, Some(end)),
            _ => depth += usize::from(character == opener && !is_single),
        }
        searched = end;
    }
    last_closer.ok_or(searched)
}
