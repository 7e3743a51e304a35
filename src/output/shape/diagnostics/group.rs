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
    output::shape::{Found, close},
    pattern::sets,
    text::line::{self, Line, Part, Rank},
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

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

pub fn findings<'a>(lines: &[Line<'a>]) -> Option<Found<'a>> {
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
    if findings.is_empty() {
        return (length > 0).then(|| Found::nothing(length));
    }
    let mut out = write(&findings);
    close(&mut out, lines, length);
    Some(Found::if_worthwhile("diagnostics", &lines[..length], out))
}

/// The findings at the start, and how many lines they take.
fn read<'l, 'a>(lines: &'l [Line<'a>]) -> (Vec<Finding<'l, 'a>>, usize) {
    let mut findings: Vec<Finding> = Vec::new();
    let mut length = 0;
    let mut start = 0;
    while start < lines.len() {
        let rest = &lines[start..];
        let mut found = Finding::listed(rest);
        let mut taken = 1 + found.len();
        if found.is_empty() {
            let heading = usize::from(is_named_by_next(rest));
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
            return (findings, if length == 0 { taken } else { length });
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
    for (block, mut entries) in arrange(findings) {
        entries.sort_by_key(|same| same[0].head.mark.origin);
        let heading = match block {
            Block::File(path) if entries.len() > 1 => Some(path),
            _ => None,
        };
        let part = if heading.is_some() {
            Part::Row
        } else {
            Part::Body
        };
        if let Some(path) = heading {
            out.push(
                entries[0][0]
                    .head
                    .settled(path.to_string(), Rank::Plain, Part::Heading),
            );
        }
        for same in entries
            .iter()
            .flat_map(|same| same.chunks(LOCATIONS_PER_LINE))
        {
            let first = same[0];
            let places = if heading.is_some() {
                positions(same)
            } else {
                locations(same)
            };
            out.push(first.head.settled(
                format!("{places}: {}", first.message),
                first.rank(),
                part,
            ));
            let margin = if first.details.iter().all(|line| line.indent() > 0) {
                ""
            } else {
                " "
            };
            for detail in first.details {
                out.push(detail.settled(format!("{margin}{}", detail.text), Rank::Plain, part));
            }
        }
    }
    out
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
