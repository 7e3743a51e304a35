//! The failures of a test report: their details without the runner's margin, and identical details said once.

use crate::{
    output::{edit::Edit, sheet::Sheet},
    text::line::{self, Hold, Line, Part},
};
use indexmap::IndexMap;

struct Failure<'a> {
    titles: Vec<Line<'a>>,
    details: Vec<Line<'a>>,
}

pub fn apply(sheet: &mut Sheet) -> bool {
    let lines = sheet.lines();
    let mut edits = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        if lines[at].mark.part != Part::Title {
            at += 1;
            continue;
        }
        // Failures do not move past a line that may name their file or suite.
        let blocks = blocks_from(&lines[at..]);
        if blocks.is_empty() {
            break;
        }
        let length: usize = blocks.iter().map(|block| block.len()).sum();
        let merged = merge(&blocks);
        if line::size(&merged) < line::size(&lines[at..at + length]) {
            edits.push(Edit::factor("failures", at..at + length, merged));
        }
        at += length;
    }
    sheet.apply(edits)
}

/// The failures that follow each other from the start, each a title and the lines up to the next.
fn blocks_from<'l, 'a>(lines: &'l [Line<'a>]) -> Vec<&'l [Line<'a>]> {
    let mut blocks = Vec::new();
    let mut rest = lines;
    while rest
        .first()
        .is_some_and(|title| title.mark.part == Part::Title)
    {
        let is_detail = |line: &&Line| !matches!(line.mark.part, Part::Title | Part::Close);
        let details = rest[1..]
            .iter()
            .take_while(is_detail)
            .take_while(|line| line.mark.hold != Hold::Exact)
            .count();
        let blanks = rest[1 + details..]
            .iter()
            .take_while(|line| line.is_blank())
            .count();
        let (block, after) = rest.split_at(1 + details + blanks);
        // Details that run to the end may go on in output that is still to come.
        if after.is_empty() {
            break;
        }
        blocks.push(block);
        rest = after;
    }
    blocks
}

fn merge<'a>(blocks: &[&[Line<'a>]]) -> Vec<Line<'a>> {
    // The key is the details, or a position for a failure that must stay where it is.
    let mut failures: IndexMap<(String, usize), Failure> = IndexMap::new();
    let mut is_stacked = false;
    for (position, block) in blocks.iter().enumerate() {
        // Under a title that is indented, depth says which test belongs to which.
        let is_nested = block[0].indent() > 0;
        let details = trimmed(&block[1..]);
        let details = if is_nested {
            details.to_vec()
        } else {
            without_margin(details)
        };
        // Some runners stack several titles on one set of details, which must then stay under them.
        let key = if details.is_empty() || is_stacked || is_nested {
            (String::new(), position)
        } else {
            (line::join(&details), 0)
        };
        is_stacked = details.is_empty();
        failures
            .entry(key)
            .or_insert(Failure {
                titles: Vec::new(),
                details,
            })
            .titles
            .push(block[0].clone());
    }
    let mut out = Vec::new();
    for Failure { titles, details } in failures.into_values() {
        let count = titles.len();
        let mut note = titles[count - 1].with(format!("[these {count} failed in the same way:]"));
        note.mark.origin = details
            .first()
            .map_or(note.mark.origin, |first| first.mark.origin);
        out.extend(titles);
        if count > 1 {
            out.push(note);
        }
        out.extend(details);
    }
    out
}

/// Without the blank lines that the runner puts around the details.
fn trimmed<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    let counts = |line: &Line| !line.is_blank() || line.mark.hold >= Hold::Evidence;
    let start = lines.iter().position(counts).unwrap_or(lines.len());
    let end = lines
        .iter()
        .rposition(counts)
        .map_or(start, |last| last + 1);
    &lines[start..end]
}

/// Without the spaces that all lines begin with.
fn without_margin<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let spaces = |line: &Line| line.text.bytes().take_while(|&byte| byte == b' ').count();
    let margin = lines
        .iter()
        .filter(|line| !line.is_blank())
        .map(spaces)
        .min()
        .unwrap_or(0);
    lines
        .iter()
        .map(|line| line.with(line.from(margin.min(spaces(line)))))
        .collect()
}
