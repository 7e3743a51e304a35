//! Says a path or a repeated message once. A finding is then written in one of two ways:
//!
//! ```text
//! a.rs:1:2,3:4 b.rs:5:6: message
//! c.rs
//! 7:8,9:1: message
//! ```
//!
//! Its details follow, indented. Findings share a line only if their details are the same too.

use super::finding::Finding;
use crate::{
    output::shape::{Context, Found, close, split_number},
    pattern::sets,
    text::line::{self, Line, Part, Rank},
};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;
/// Findings that say the same thing.
type Same<'f, 'l, 'a> = Vec<&'f Finding<'l, 'a>>;

/// More locations than this on one line would be cut by the budget all together.
const LOCATIONS_PER_LINE: usize = 60;

#[derive(PartialEq, Eq, Hash)]
enum Block<'l> {
    File(&'l str),
    /// One message in several files.
    Message(usize),
}

pub fn findings<'a>(lines: &[Line<'a>], context: Context) -> Option<Found<'a>> {
    // How the compiler came to a finding belongs to that finding alone.
    if sets::PREAMBLE.is_match(&lines[0].text) {
        let preamble = lines
            .iter()
            .take_while(|line| sets::PREAMBLE.is_match(&line.text))
            .count();
        let finding = Finding::parse(&lines[preamble..]);
        return Some(Found::nothing(
            preamble + finding.map_or(0, |finding| finding.length()),
        ));
    }
    let (findings, length) = read(lines);
    // A log names the source of each event in the same form, and there the order is a fact.
    let may_be_events =
        recurs(&findings) || (!context.is_expected() && !is_in_source_order(&findings));
    if findings.is_empty() || may_be_events {
        return Some(Found::nothing(length));
    }
    let mut out = write(&findings);
    close(&mut out, lines, length);
    Some(Found::if_worthwhile("diagnostics", &lines[..length], out))
}

/// Whether a finding comes again after another.
fn recurs(findings: &[Finding]) -> bool {
    let mut seen = FxHashSet::default();
    findings
        .chunk_by(|a, b| a.path == b.path && a.position == b.position && a.message == b.message)
        .any(|run| !seen.insert((run[0].path, &run[0].position, &run[0].message)))
}

/// Whether they go file by file and down each file, so that their places give their order back.
fn is_in_source_order(findings: &[Finding]) -> bool {
    let line_number = |finding: &Finding| {
        let (digits, _) = split_number(&finding.position)?;
        digits.parse::<u64>().ok()
    };
    let mut seen = FxHashSet::default();
    findings
        .chunk_by(|a, b| a.path == b.path)
        .all(|file| seen.insert(file[0].path) && file.is_sorted_by_key(line_number))
}

/// The findings at the start, and how many lines they take. With no findings, that many lines are to stay.
fn read<'l, 'a>(lines: &'l [Line<'a>]) -> (Vec<Finding<'l, 'a>>, usize) {
    let mut findings: Vec<Finding> = Vec::new();
    let mut length = 0;
    let mut start = 0;
    while start < lines.len() {
        let rest = &lines[start..];
        let mut found = Finding::listed(rest);
        let mut taken = 1 + found.len();
        if found.is_empty() {
            let heading = if is_named_by_next(rest) { 1 } else { 0 };
            let Some(finding) = Finding::parse(&rest[heading..]) else {
                break;
            };
            taken = heading + finding.length();
            found.push(finding);
        }
        // A line that follows at once may go on with the message, which must then stay above it.
        let after = &rest[taken..];
        let blanks = after.iter().take_while(|line| line.is_blank()).count();
        if may_continue(after, blanks) {
            if findings.is_empty() {
                length = taken;
            }
            break;
        }
        findings.append(&mut found);
        length = start + taken;
        start = length + blanks;
    }
    (findings, length)
}

/// Pyright puts a path above findings that give it again.
fn is_named_by_next(lines: &[Line]) -> bool {
    let [heading, next, ..] = lines else {
        return false;
    };
    !heading.is_blank()
        && next
            .text
            .trim_start()
            .strip_prefix(&*heading.text)
            .is_some_and(|rest| rest.starts_with(':'))
}

fn may_continue(after: &[Line], blanks: usize) -> bool {
    let Some(next) = after.get(blanks) else {
        return false;
    };
    let rest = &after[blanks..];
    if Finding::parse(rest).is_some() || is_named_by_next(rest) || !Finding::listed(rest).is_empty()
    {
        return false;
    }
    let is_own_matter =
        sets::NOT_DETAIL.is_match(&next.text) || sets::PREAMBLE.is_match(&next.text);
    !is_own_matter
        && (blanks == 0 || next.indent() > 0 || next.text.starts_with(|c: char| c.is_ascii_digit()))
}

fn write<'a>(findings: &[Finding<'_, 'a>]) -> Vec<Line<'a>> {
    let mut out = Vec::new();
    for (block, mut messages) in arrange(findings) {
        messages.sort_by_key(|same| same[0].head.mark.origin);
        let batches = messages
            .iter()
            .flat_map(|same| same.chunks(LOCATIONS_PER_LINE));
        if let Block::File(path) = block
            && messages.len() > 1
        {
            let first = messages[0][0].head;
            out.push(first.settled(path.to_string(), Rank::Plain, Part::Heading));
            for same in batches {
                write_message(same[0], &positions(same), Part::Row, &mut out);
            }
        } else {
            for same in batches {
                write_message(same[0], &locations(same), Part::Body, &mut out);
            }
        }
    }
    out
}

fn write_message<'a>(finding: &Finding<'_, 'a>, places: &str, part: Part, out: &mut Vec<Line<'a>>) {
    let head = format!("{places}: {}", finding.message);
    out.push(finding.head.settled(head, finding.rank(), part));
    let is_indented = finding.details.iter().all(|line| line.indent() > 0);
    let margin = if is_indented { "" } else { " " };
    for detail in finding.details {
        out.push(detail.settled(format!("{margin}{}", detail.text), Rank::Plain, part));
    }
}

/// Puts each message under its files, unless saying it once for all of them is shorter.
fn arrange<'f, 'l, 'a>(
    findings: &'f [Finding<'l, 'a>],
) -> Ordered<Block<'l>, Vec<Same<'f, 'l, 'a>>> {
    let mut messages: Ordered<(&str, String), Ordered<&str, Same>> = Ordered::default();
    for finding in findings {
        let files = messages
            .entry((&finding.message, line::join(finding.details)))
            .or_default();
        files.entry(finding.path).or_default().push(finding);
    }
    let mut blocks: Ordered<Block, Vec<Same>> = Ordered::default();
    for (index, ((message, details), files)) in messages.into_iter().enumerate() {
        let repeated_text = (message.len() + details.len()) * (files.len() - 1);
        if repeated_text > files.keys().map(|path| path.len()).sum() {
            blocks.insert(
                Block::Message(index),
                vec![files.into_values().flatten().collect()],
            );
            continue;
        }
        for (path, same) in files {
            blocks.entry(Block::File(path)).or_default().push(same);
        }
    }
    blocks
}

fn positions(same: &[&Finding]) -> String {
    same.iter()
        .map(|finding| finding.position.as_str())
        .collect::<Vec<_>>()
        .join(",")
}

fn locations(same: &[&Finding]) -> String {
    let files = same
        .chunk_by(|a, b| a.path == b.path)
        .map(|file| format!("{}:{}", file[0].path, positions(file)));
    files.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{numbered, shaped},
    };

    fn grouped(text: &str) -> String {
        shaped(Shape::Diagnostics, Expected::Alone, text)
    }

    #[test]
    fn one_message_names_all_its_files() {
        let text = numbered(3, "a#.c:4:1: warning: unused variable");
        assert_eq!(
            grouped(&text),
            "a1.c:4:1 a2.c:4:1 a3.c:4:1: warning: unused variable\n"
        );
    }

    #[test]
    fn a_line_holds_a_limited_number_of_locations() {
        let line_count = |count| {
            grouped(&numbered(count, "a.c:#:1: warning: unused"))
                .lines()
                .count()
        };
        assert_eq!(line_count(LOCATIONS_PER_LINE), 1);
        assert_eq!(line_count(LOCATIONS_PER_LINE + 1), 2);
    }
}
