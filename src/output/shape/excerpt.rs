//! Source excerpts with a gutter. The lines that are pointed at stay as printed, and so do pointers with labels.

use super::{Found, scan, split_number};
use crate::{
    output::edit::{Edit, Gist},
    pattern::sets,
    text::line::{Hold, Line},
};

/// How much source an excerpt is to show.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    PointedAt,
    /// Only lines that a label speaks of.
    Labelled,
}

/// Reduces each code frame, as test runners and bundlers print them, to its failing line.
pub fn propose<'a>(lines: &[Line<'a>]) -> Vec<Edit<'a, 'static>> {
    let mut is_under_location = false;
    scan(lines, Hold::Kept, |lines| {
        let rows = rows(lines);
        let is_pointer =
            |row: &Row| row.is_pointed_at || (row.number.is_none() && row.text.contains('^'));
        let is_above_location = || {
            lines[rows.len()..]
                .iter()
                .find(|line| !line.is_blank())
                .is_some_and(|next| is_location(next))
        };
        // Among a failure's details, an excerpt with no location beside it may be a value that was compared.
        let is_frame = rows.iter().any(is_pointer)
            && (lines[0].mark.hold == Hold::Free || is_under_location || is_above_location());
        is_under_location = rows.is_empty() && is_location(&lines[0]);
        if !is_frame {
            return Some(Found::nothing(rows.len()));
        }
        Some(Found {
            length: rows.len(),
            edits: reduce(&rows, 0, "", Source::PointedAt),
        })
    })
}

fn is_location(line: &Line) -> bool {
    sets::FRAME.is_match(&line.text)
}

/// A line of an excerpt: numbered source, or the pointers and labels under it.
pub struct Row<'t> {
    number: Option<&'t str>,
    /// It is a line of a suggested edit.
    is_edit: bool,
    is_pointed_at: bool,
    /// The column of the bar or sign, and what follows that.
    column: usize,
    text: &'t str,
}

/// The rows of the excerpt at the start of `lines`.
pub fn rows<'l>(lines: &'l [Line]) -> Vec<Row<'l>> {
    let mut rows: Vec<Row> = Vec::new();
    for line in lines {
        let column = rows.first().map(|first| first.column);
        let row = match (Row::parse(&line.text), column) {
            (Some(row), None) if !row.is_edit => row,
            (Some(row), Some(column)) if row.column == column => row,
            (_, Some(column)) if line.text.trim_end_matches([' ', '|']) == "..." => Row {
                number: None,
                is_edit: false,
                is_pointed_at: false,
                column,
                text: "",
            },
            _ => break,
        };
        rows.push(row);
    }
    rows
}

impl<'t> Row<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let pointed = line.trim_start().strip_prefix('>');
        let rest = pointed.unwrap_or(line).trim_start();
        let (number, rest) = split_number(rest).map_or((None, rest), |(number, rest)| {
            (Some(number), rest.trim_start())
        });
        let sign = rest.chars().next()?;
        let text = &rest[sign.len_utf8()..];
        let is_edit = matches!(sign, '+' | '-' | '~') && (text.is_empty() || text.starts_with(' '));
        let column = line.len() - rest.len();
        (is_edit || matches!(sign, '|' | '│')).then_some(Self {
            number,
            is_edit,
            is_pointed_at: pointed.is_some(),
            column,
            text,
        })
    }

    fn is_source(&self) -> bool {
        self.number.is_some() || self.is_edit
    }

    fn has_label(&self) -> bool {
        !self.is_source() && self.text.contains(|c: char| !" ^~-+|_/\\│─━`".contains(c))
    }

    fn is_empty(&self) -> bool {
        self.text.trim_matches([' ', '|']).is_empty()
    }
}

/// Drops the rows that are not worth reading. They start at line `start`, and are about line `own_line` of the source.
pub fn reduce<'a>(
    rows: &[Row],
    start: usize,
    own_line: &str,
    source: Source,
) -> Vec<Edit<'a, 'static>> {
    let mut edits = Vec::new();
    let mut at = start;
    // Each group is a line of source with the rows under it.
    for group in rows.chunk_by(|_, next| !next.is_source()) {
        let first = &group[0];
        let has_label = group.iter().any(Row::has_label);
        let is_marked = group[1..].iter().any(|row| !row.is_empty());
        let opens_span = first.text.starts_with(" / ");
        let is_meant = is_marked
            || opens_span
            || first.is_pointed_at
            || first.is_edit
            || first.number == Some(own_line);
        for row in group {
            let stays = if row.is_source() {
                has_label || (is_meant && source == Source::PointedAt)
            } else {
                // A label starts in the column of its pointer, so the bars between them say nothing.
                has_label && !row.is_empty()
            };
            if !stays {
                edits.push(Edit::noise(
                    "source excerpt",
                    Gist::Trouble,
                    at..at + 1,
                    Vec::new(),
                ));
            }
            at += 1;
        }
    }
    edits
}
