//! Protected text inside a line of prose: code spans, quotations, maths, and words that are not plain words.

use super::{
    line_kind::is_divider,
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
/// In bytes. A longer run of signs is a drawing.
const LONGEST_OPERATOR: usize = 6;
/// In bytes. No label or `WARN` is shorter, so shorter words in capitals need no search.
const SHORTEST_LABEL: usize = 4;

pub fn find(text: &str, within: Range<usize>, found: &mut Vec<Range<usize>>) {
    let offset = within.start;
    let text = &text[within];
    let mut add = |range: Range<usize>| found.push(offset + range.start..offset + range.end);
    find_enclosed(text, &mut add);
    find_words(text, &mut add);
}

/// Code spans, quotations, formulas and brackets.
fn find_enclosed(text: &str, add: &mut impl FnMut(Range<usize>)) {
    let mut after_code = 0;
    let mut after_enclosure = 0;
    // How far each opener is known to have no closer.
    let mut unclosed: FxHashMap<char, usize> = FxHashMap::default();
    for (at, character) in text.char_indices() {
        if character.is_ascii_alphanumeric() || character == ' ' {
            continue;
        }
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
                Enclosure::Closed { length } => {
                    after_enclosure = at + length;
                    add(at..after_enclosure);
                }
                Enclosure::Open { searched } => {
                    unclosed.insert(character, at + searched);
                }
            }
        }
    }
}

/// Words that are not plain, operators with their operands, and error messages.
fn find_words(text: &str, add: &mut impl FnMut(Range<usize>)) {
    let mut previous = 0..0;
    let mut after_operator = false;
    let mut message_end = 0;
    for chunk in chunks(text) {
        let word = core(text, chunk.clone());
        let whole = &text[chunk.clone()];
        let starts_line = || text[previous.end..chunk.start].contains('\n') || previous.end == 0;
        if is_operator(whole) {
            // At the start of a line it is a bullet.
            after_operator = !starts_line();
            if after_operator {
                add(previous.start..chunk.end);
            }
        } else {
            if after_operator || !(is_plain(&text[word.clone()]) || is_divider(whole)) {
                add(word.clone());
            }
            after_operator = false;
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

fn is_operator(chunk: &str) -> bool {
    chunk.len() <= LONGEST_OPERATOR
        && chunk.chars().all(|c| OPERATORS.contains(c))
        && !chunk.starts_with("**")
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
    let is_shouted = chunk.len() >= SHORTEST_LABEL && !chunk.contains(char::is_lowercase);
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

enum Enclosure {
    Closed {
        length: usize,
    },
    /// There is no closer within this many bytes.
    Open {
        searched: usize,
    },
}

/// How far what `text` opens reaches. Where openers outnumber closers, it ends at the last closer.
fn enclosure(opener: char, closers: &[char], text: &str) -> Enclosure {
    let is_single_quote = closers[0] == '\'';
    let may_wrap = !"'‘$<(".contains(opener);
    let mut depth = 0;
    let mut last_closer = None;
    let mut searched = 0;
    for (at, character) in text.char_indices().skip(1) {
        let end = at + character.len_utf8();
        let after = &text[end..];
        if character == '\n' {
            let ends_paragraph = after.trim_start_matches('\r').starts_with('\n');
            if !may_wrap || (ends_paragraph && opener != '{') {
                break;
            }
        }
        let is_closer = closers.contains(&character);
        let is_second_price =
            is_closer && character == '$' && after.starts_with(|c: char| c.is_ascii_digit());
        if is_second_price {
            break;
        }
        searched = end;
        let is_escaped = character == '"' && text[..at].ends_with('\\');
        let is_apostrophe = is_closer && is_single_quote && after.starts_with(is_letter);
        if is_escaped || is_apostrophe {
            continue;
        }
        if is_closer {
            if depth == 0 {
                return Enclosure::Closed { length: end };
            }
            depth -= 1;
            last_closer = Some(end);
        } else if character == opener && !is_single_quote {
            depth += 1;
        }
    }
    match last_closer {
        Some(length) => Enclosure::Closed { length },
        None => Enclosure::Open { searched },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_of_signs_is_no_operator() {
        assert!(is_operator(&"=".repeat(LONGEST_OPERATOR)));
        assert!(!is_operator(&"=".repeat(LONGEST_OPERATOR + 1)));
    }

    #[test]
    fn the_shortest_labels_are_found_in_capitals() {
        assert!(is_error_label("WARN", || false));
        assert!(is_error_label("ERR!", || false));
        assert!(!is_error_label("ERR", || false));
    }
}
