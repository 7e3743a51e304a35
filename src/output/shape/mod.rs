//! The shapes of command output, each understood once. A shape proposes edits, and passes over lines that it does
//! not recognise. Each factoring has an inverse in `tests/inverse`.

pub mod blame;
pub mod diagnostics;
pub mod diff;
pub mod excerpt;
pub mod failures;
pub mod git_log;
pub mod layout;
pub mod listing;
pub mod names;
pub mod paths;
pub mod repeats;
pub mod search;
pub mod stack;
pub mod table;
pub mod tree;

use super::{
    edit::{Edit, Kind},
    filter::{Intensity, Shape},
    sheet::Sheet,
};
use crate::text::line::{Hold, Line, Part, Rank};

/// A new layout must save this many bytes, and one part in `WORTHWHILE_SHARE`, to be worth learning.
const WORTHWHILE_BYTES: usize = 24;
const WORTHWHILE_SHARE: usize = 16;
/// A run of spaces or of one sign is about one token, however long it is.
const WEIGHT_OF_RUN: usize = 4;

#[derive(Clone, Copy)]
pub struct Context {
    pub intensity: Intensity,
    pub expected: Expected,
}

/// What is known, besides the lines themselves, of whether the shape is there.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Expected {
    /// The command names other programs.
    No,
    /// There is no command.
    Unknown,
    /// A tool that prints it is one of several.
    AmongOthers,
    /// A tool that prints it is all that ran.
    Alone,
}

/// Offers the sheet to a shape, and says whether anything changed.
pub fn apply(shape: Shape, sheet: &mut Sheet, context: Context) -> bool {
    let lines = sheet.lines();
    let edits = match shape {
        Shape::GitLog => git_log::propose(lines),
        Shape::Diff => diff::propose(lines, context),
        Shape::Blame => blame::propose(lines),
        Shape::Search => search::propose(lines, context),
        Shape::StackTrace => stack::propose(lines, context),
        Shape::Diagnostics => return diagnostics::apply(sheet, context),
        Shape::CodeFrames => excerpt::propose(lines),
        Shape::LongListing => listing::propose(lines),
        Shape::Tree => tree::propose(lines, context),
        Shape::Names => names::propose(lines, context),
        Shape::Paths => paths::propose(lines, context),
        Shape::Table => table::propose(lines, context),
        // A fold is a cut, and comes after all shapes.
        Shape::Log => Vec::new(),
    };
    sheet.apply(edits)
}

/// What a shape makes of the lines at the start of a slice. The ranges of its edits count from there.
pub struct Found<'a> {
    pub length: usize,
    pub edits: Vec<Edit<'a, 'static>>,
}

impl<'a> Found<'a> {
    /// Lines that are to stay as they are.
    pub fn nothing(length: usize) -> Self {
        Self {
            length,
            edits: Vec::new(),
        }
    }

    pub fn factored(rule: &'static str, length: usize, with: Vec<Line<'a>>) -> Self {
        Self {
            length,
            edits: vec![Edit::factor(rule, 0..length, with)],
        }
    }

    /// A factoring of `old`, unless the gain is too small for a new layout.
    pub fn if_worthwhile(rule: &'static str, old: &[Line], with: Vec<Line<'a>>) -> Self {
        let before = weight(old);
        let gain = before.saturating_sub(weight(&with));
        if gain < WORTHWHILE_BYTES || gain * WORTHWHILE_SHARE < before {
            return Self::nothing(old.len());
        }
        Self::factored(rule, old.len(), with)
    }
}

/// Offers `find` each position among the lines that are held no tighter than `hold`.
pub fn scan<'a>(
    lines: &[Line<'a>],
    hold: Hold,
    mut find: impl FnMut(&[Line<'a>]) -> Option<Found<'a>>,
) -> Vec<Edit<'a, 'static>> {
    let mut edits = Vec::new();
    let mut start = 0;
    for run in lines.chunk_by(|a, b| (a.mark.hold <= hold) == (b.mark.hold <= hold)) {
        let mut at = if run[0].mark.hold <= hold {
            0
        } else {
            run.len()
        };
        while at < run.len() {
            let found = find(&run[at..]).unwrap_or(Found::nothing(1));
            // A shape cannot see past its run, so it cannot tell whether the next line would read as one of its rows.
            let next = lines
                .get(start + run.len())
                .filter(|next| !next.is_blank() && next.mark.part == Part::Body);
            let is_end_unclear = at + found.length >= run.len() && next.is_some();
            for mut edit in found.edits {
                if is_end_unclear && edit.kind == Kind::Factor {
                    continue;
                }
                edit.range = start + at + edit.range.start..start + at + edit.range.end;
                edits.push(edit);
            }
            at += found.length.max(1);
        }
        start += run.len();
    }
    edits
}

/// Ends a new layout with a blank line, so that the line after the first `length` does not read as a part of it.
pub fn close<'a>(out: &mut Vec<Line<'a>>, lines: &[Line<'a>], length: usize) {
    if lines.get(length).is_some_and(|next| !next.is_blank()) {
        out.push(lines[length - 1].settled("", Rank::Plain, Part::Body));
    }
}

/// The size of `lines` in bytes, less what costs no tokens.
fn weight(lines: &[Line]) -> usize {
    let mut weight = 0;
    for line in lines {
        let runs = line
            .text
            .as_bytes()
            .chunk_by(|a, b| a == b && !a.is_ascii_alphanumeric());
        weight += runs.map(|run| run.len().min(WEIGHT_OF_RUN)).sum::<usize>() + WEIGHT_OF_RUN;
    }
    weight
}

/// The digits at the start of `text`, if there are any, and the rest.
pub fn split_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| text.split_at(digits))
}

/// `text` with each run of white space as one space, and none at the ends.
pub fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The length of the folders, with their final slash, that all of `paths` begin with.
pub fn common_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> usize {
    let first = paths.next().unwrap_or_default().as_bytes();
    // Each path keeps at least one byte of its own.
    let mut length = first.len().saturating_sub(1);
    for path in paths {
        let shared = first
            .iter()
            .zip(path.bytes())
            .take_while(|(a, b)| *a == b)
            .count();
        length = length.min(shared).min(path.len().saturating_sub(1));
    }
    first[..length]
        .iter()
        .rposition(|&byte| byte == b'/')
        .map_or(0, |slash| slash + 1)
}
