//! Protected lines: code with or without a fence, data, headings, quotations and error messages.

use crate::{pattern::sets, text::fence};
use std::ops::Range;

const PROGRAMS: &str = "apt apt-get awk brew cargo cat cd chmod chown conda cp curl docker dotnet echo gcc gh git grep \
    helm kubectl ln ls mkdir mv mvn node npm npx pip pip3 pnpm printf python python3 rm rsync scp sed ssh sudo \
    systemctl tar terraform uv wget yarn";
const SQL: &str = "SELECT INSERT UPDATE DELETE CREATE ALTER DROP FROM WHERE JOIN LEFT INNER GROUP ORDER SET WITH AND ON";
const COMMENTS: [&str; 9] = ["#", "//", "/*", "*/", "-- ", "% ", ";", "REM ", "<!--"];
/// Prompts, quotations, tables, diff headers and data.
const VERBATIM: [&str; 10] = ["$ ", ">", "|", "│", "+++", "--- ", "diff ", "@@", "{", "}"];
const ENCLOSURES: [(&str, &str); 7] = [
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("/* ", "*/"),
    ("/**", "*/"),
    ("<!--", "-->"),
    ("$$", "$$"),
    ("\\[", "\\]"),
];
/// Each search for a closer that is not there reads the rest of the text.
const MOST_FAILED_SEARCHES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Code,
    /// Protected, but no sign that its neighbours are code.
    Verbatim,
    Sentence,
    /// Prose, unless it stands between lines of code.
    Unsure,
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = enclosed(text);
    let (mut lines, mut start): (Vec<(Range<usize>, Kind)>, _) = (Vec::new(), 0);
    let (mut previous, mut in_list, mut in_hunk) = (Kind::Blank, false, false);
    for whole in text.split_inclusive('\n') {
        let (line, body) = (
            whole.trim_end(),
            whole.trim().trim_start_matches('\u{feff}'),
        );
        let is_indented = line.starts_with([' ', '\t']);
        let item = list_item(body);
        in_hunk = line.starts_with("@@ ")
            || (in_hunk && (line.is_empty() || line.starts_with([' ', '+', '-', '\\'])));
        let next = found.partition_point(|range| range.end < start + line.len());
        let kind = match () {
            _ if body.is_empty() => Kind::Blank,
            _ if found.get(next).is_some_and(|range| range.start <= start) => Kind::Verbatim,
            _ if in_hunk || (is_indented && previous == Kind::Code && !in_list) => Kind::Code,
            _ if is_divider(line) => Kind::Sentence,
            _ if is_underline(body) => Kind::Verbatim,
            _ if !in_list
                && item.is_none()
                && (line.starts_with("    ") || line.starts_with('\t')) =>
            {
                Kind::Code
            }
            _ => match kind_of(item.unwrap_or(body)) {
                Kind::Unsure if item.is_some() && previous != Kind::Code => Kind::Sentence,
                Kind::Unsure if is_indented && previous == Kind::Code && item.is_none() => {
                    Kind::Code
                }
                kind => kind,
            },
        };
        if let Some((_, title @ Kind::Unsure)) = lines.last_mut().filter(|_| is_underline(body)) {
            *title = Kind::Verbatim;
        }
        if kind != Kind::Blank {
            in_list = (item.is_some() && kind != Kind::Code) || (in_list && is_indented);
            previous = kind;
        }
        lines.push((
            start..start + whole.trim_end_matches(['\r', '\n']).len(),
            kind,
        ));
        start += whole.len();
    }

    lines.retain(|(_, kind)| *kind != Kind::Blank);
    let runs: Vec<_> = lines.chunk_by(|one, other| one.1 == other.1).collect();
    for (at, run) in runs.iter().enumerate() {
        let is_code = |at: usize| runs.get(at).is_some_and(|run| run[0].1 == Kind::Code);
        let in_code = run[0].1 == Kind::Unsure && is_code(at.wrapping_sub(1)) && is_code(at + 1);
        if in_code || matches!(run[0].1, Kind::Code | Kind::Verbatim) {
            found.push(run[0].0.start..run[run.len() - 1].0.end);
        }
    }
    found
}

/// Fences, block comments, long strings, display maths, here-documents and elements, in order.
fn enclosed(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    let mut failures = 0;
    while let Some(offset) = text[at..].find(['`', '~', '"', '\'', '/', '<', '$', '\\']) {
        let start = at + offset;
        let rest = &text[start..];
        at = text.len() - rest.trim_start_matches(&rest[..1]).len();
        if let Some(block) = fence::Block::at(text, start) {
            at = block.range.end;
            found.push(block.range);
        } else if failures < MOST_FAILED_SEARCHES
            && let Some((opened, closer)) = closer_of(text, start)
        {
            match rest[opened..].find(&closer) {
                Some(inside) => {
                    at = start + opened + inside + closer.len();
                    found.push(start..at);
                }
                None => failures += 1,
            }
        }
    }
    found
}

/// The length of the opener at byte `start`, and what closes it.
fn closer_of(whole: &str, start: usize) -> Option<(usize, String)> {
    let text = &whole[start..];
    let name = |text: &'_ str| -> String {
        text.chars()
            .take_while(|&c| c.is_ascii_alphanumeric() || "_-:".contains(c))
            .collect()
    };
    if let Some((opener, closer)) = ENCLOSURES
        .iter()
        .find(|(opener, _)| text.starts_with(opener))
    {
        Some((opener.len(), closer.to_string()))
    } else if text.starts_with("/*\n") || text.starts_with("/*\r") {
        Some((2, "*/".into()))
    } else if let Some(rest) = text.strip_prefix("\\begin{") {
        Some((1, format!("\\end{{{}", name(rest))))
    } else if let Some(rest) = text.strip_prefix("<<") {
        let word = name(rest.trim_start_matches(['-', ' ', '\'', '"']));
        word.starts_with(char::is_uppercase)
            .then(|| (2, format!("\n{word}")))
    } else {
        let tag = name(text.strip_prefix('<')?);
        (!tag.is_empty() && (fence::starts_line(whole, start) || ["code", "pre"].contains(&&*tag)))
            .then(|| (1, format!("</{tag}>")))
    }
}

/// What follows a bullet or an item's number.
pub fn list_item(line: &str) -> Option<&str> {
    let (marker, rest) = line.split_once(char::is_whitespace)?;
    let is_label =
        |label: &str| label.len() == 1 || (label.len() <= 3 && label.parse::<u16>().is_ok());
    let is_bullet = ["-", "*", "+", "•", "–", "—", "◦", "○", "▪", "‣", "·"].contains(&marker);
    (is_bullet || marker.strip_suffix(['.', ')']).is_some_and(is_label)).then(|| rest.trim_start())
}

/// A long line of one character, drawn to part sections.
pub fn is_divider(line: &str) -> bool {
    let first = line
        .chars()
        .next()
        .filter(|first| "-=_─━═—–".contains(*first));
    first.is_some_and(|first| {
        line.trim_start_matches(first).is_empty() && line.len() >= 20 * first.len_utf8()
    })
}

fn is_underline(line: &str) -> bool {
    line.len() >= 3
        && (line.bytes().all(|byte| byte == b'=') || line.bytes().all(|byte| byte == b'-'))
}

fn kind_of(line: &str) -> Kind {
    let head = &line[..(0..=line.len().min(400))
        .rfind(|&at| line.is_char_boundary(at))
        .unwrap_or(0)];
    let first = head.split(' ').next().unwrap_or_default();
    let is_word = |chunk: &&str| {
        let word = chunk.trim_matches(|c| "().,:;!?*\"“”".contains(c));
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphabetic() || super::words::is_joiner(c))
    };
    let (chunks, words) = (
        head.split_whitespace().count(),
        head.split_whitespace().filter(is_word).count(),
    );
    let is_wordy = words >= 6 && words * 4 >= chunks * 3;
    let has_stop = line
        .trim_end_matches([')', '*', '"', '”'])
        .ends_with(['.', '!', '?', ':', '。', '！', '？', '：']);
    let symbols = head
        .split('`')
        .step_by(2)
        .flat_map(str::bytes)
        .filter(|byte| b"{}[]=;<>|\\$_&".contains(byte))
        .count();
    let is_phrased = first.starts_with(char::is_uppercase) || (has_stop && !line.ends_with(':'));
    let is_sentence = is_wordy && (is_phrased || (words >= 14 && symbols == 0));
    let has_columns = head.split("   ").filter(|cell| !cell.is_empty()).count() > 2;
    let is_query = SQL.split(' ').any(|word| word == first)
        || (first == "select" && head.contains(" from ") && !has_stop);
    let is_command = !has_stop && PROGRAMS.split(' ').any(|program| program == first);
    match () {
        _ if COMMENTS.iter().any(|start| line.starts_with(start))
            && first.bytes().all(|byte| byte == b'#') =>
        {
            Kind::Verbatim
        }
        _ if COMMENTS.iter().any(|start| line.starts_with(start)) || is_query || is_command => {
            Kind::Code
        }
        _ if VERBATIM.iter().any(|start| line.starts_with(start)) => Kind::Code,
        _ if head.contains('\t')
            || [" // ", "  # ", "; # "]
                .iter()
                .any(|comment| head.contains(comment)) =>
        {
            Kind::Code
        }
        _ if has_columns || sets::LOG_HEADER.is_match(head) || sets::FRAME.is_match(head) => {
            Kind::Verbatim
        }
        _ if is_sentence => Kind::Sentence,
        _ if sets::SOURCE.is_match(head) || is_setting(head) => Kind::Code,
        _ if symbols > words && head.is_ascii() => Kind::Code,
        _ if has_stop && !first.starts_with(char::is_lowercase) => Kind::Sentence,
        _ => Kind::Unsure,
    }
}

/// `key: some value` or `KEY=some value`.
fn is_setting(line: &str) -> bool {
    let key = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
    key.len() < line.len()
        && (key.starts_with('=') || (key.starts_with(": ") && line.starts_with(char::is_lowercase)))
}
