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

/// Failures with the same key are said together.
#[derive(PartialEq, Eq, Hash)]
enum MergeKey {
    Details(String),
    /// The position of a failure that must stay where it is.
    Alone(usize),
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
        let details = rest[1..].iter().take_while(|line| is_detail(line)).count();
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

fn is_detail(line: &Line) -> bool {
    !matches!(line.mark.part, Part::Title | Part::Close) && line.mark.hold != Hold::Exact
}

fn merge<'a>(blocks: &[&[Line<'a>]]) -> Vec<Line<'a>> {
    let mut failures: IndexMap<MergeKey, Failure> = IndexMap::new();
    let mut follows_bare_title = false;
    for (position, block) in blocks.iter().enumerate() {
        let title = &block[0];
        // Under a title that is indented, depth says which test belongs to which.
        let is_nested = title.indent() > 0;
        let details = trimmed(&block[1..]);
        let details = if is_nested {
            details.to_vec()
        } else {
            without_margin(details)
        };
        // Some runners stack several titles on one set of details, which must then stay under them.
        let key = if details.is_empty() || follows_bare_title || is_nested {
            MergeKey::Alone(position)
        } else {
            MergeKey::Details(line::join(&details))
        };
        follows_bare_title = details.is_empty();
        let failure = failures.entry(key).or_insert(Failure {
            titles: Vec::new(),
            details,
        });
        failure.titles.push(title.clone());
    }

    let mut out = Vec::new();
    for Failure { titles, details } in failures.into_values() {
        let count = titles.len();
        out.extend(titles);
        if count > 1 {
            let mut note =
                out[out.len() - 1].with(format!("[these {count} failed in the same way:]"));
            note.mark.origin = details[0].mark.origin;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::sheet;

    fn merged(text: &str) -> String {
        let mut sheet = sheet(text);
        for (at, line) in text.lines().enumerate() {
            if line.contains("FAIL") {
                sheet.mark(at).part = Part::Title;
            } else if line == "done" {
                sheet.mark(at).part = Part::Close;
            }
        }
        apply(&mut sheet);
        line::join(sheet.lines())
    }

    const DETAILS: &str = "the till is closed until the morning";

    #[test]
    fn equal_details_are_said_once_and_lose_their_margin() {
        let text = format!("FAIL a\n  {DETAILS}\n\nFAIL b\n  got 3\nFAIL c\n  {DETAILS}\ndone\n");
        let expected = format!(
            "FAIL a\nFAIL c\n[these 2 failed in the same way:]\n{DETAILS}\nFAIL b\ngot 3\ndone\n"
        );
        assert_eq!(merged(&text), expected);
    }

    #[test]
    fn details_that_differ_in_a_number_stay_apart() {
        let text = format!("FAIL a\n{DETAILS} 1\nFAIL b\n{DETAILS} 2\ndone\n");
        assert_eq!(merged(&text), text);
    }

    #[test]
    fn nested_stacked_and_unfinished_failures_stay_apart() {
        for text in [
            format!(" FAIL a\n  {DETAILS}\n FAIL b\n  {DETAILS}\ndone\n"),
            format!("FAIL a\n{DETAILS}\nFAIL b\nFAIL c\n{DETAILS}\ndone\n"),
            format!("FAIL a\n{DETAILS}\nFAIL b\n{DETAILS}\n"),
        ] {
            assert_eq!(merged(&text), text);
        }
    }
}
