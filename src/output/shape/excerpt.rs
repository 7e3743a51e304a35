//! Source excerpts with a gutter. The lines that are pointed at stay as printed, and so do pointers with labels.

use super::{Found, scan, split_number};
use crate::{
    output::edit::{Edit, Gist},
    pattern::sets,
    text::line::{Hold, Line},
};

/// How much source an excerpt is to show.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    PointedAt,
    /// Only lines that a label speaks of.
    Labelled,
}

/// Reduces each code frame, as test runners and bundlers print them, to its failing line.
pub fn propose<'a>(lines: &[Line<'a>]) -> Vec<Edit<'a, 'static>> {
    let mut is_under_location = false;
    scan(lines, Hold::Kept, |lines| {
        let rows = rows(lines);
        let is_above_location = || {
            let next = lines[rows.len()..].iter().find(|line| !line.is_blank());
            next.is_some_and(is_location)
        };
        // Among a failure's details, an excerpt with no location beside it may be a value that was compared.
        let is_frame = rows.iter().any(ExcerptRow::is_pointer)
            && (lines[0].mark.hold == Hold::Free || is_under_location || is_above_location());
        is_under_location = rows.is_empty() && is_location(&lines[0]);
        if !is_frame {
            return Some(Found::nothing(rows.len()));
        }
        Some(Found {
            length: rows.len(),
            edits: reduce(&rows, 0, None, Shown::PointedAt),
        })
    })
}

fn is_location(line: &Line) -> bool {
    sets::FRAME.is_match(&line.text)
}

/// A line of an excerpt: numbered source, or the pointers and labels under it.
#[derive(Default)]
pub struct ExcerptRow<'t> {
    number: Option<&'t str>,
    /// It is a line of a suggested edit.
    is_edit: bool,
    is_pointed_at: bool,
    /// The column of the bar or sign, and what follows that.
    column: usize,
    text: &'t str,
}

/// The rows of the excerpt at the start of `lines`.
pub fn rows<'l>(lines: &'l [Line]) -> Vec<ExcerptRow<'l>> {
    let mut rows: Vec<ExcerptRow> = Vec::new();
    for line in lines {
        let row = match rows.first() {
            None => ExcerptRow::parse(&line.text).filter(|row| !row.is_edit),
            Some(first) => ExcerptRow::parse_below(&line.text, first.column),
        };
        let Some(row) = row else {
            break;
        };
        rows.push(row);
    }
    rows
}

impl<'t> ExcerptRow<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let pointed = line.trim_start().strip_prefix('>');
        let rest = pointed.unwrap_or(line).trim_start();
        let (number, rest) = match split_number(rest) {
            Some((number, rest)) => (Some(number), rest.trim_start()),
            None => (None, rest),
        };
        let sign = rest.chars().next()?;
        let text = &rest[sign.len_utf8()..];
        let is_edit = matches!(sign, '+' | '-' | '~') && (text.is_empty() || text.starts_with(' '));
        if !is_edit && !matches!(sign, '|' | '│') {
            return None;
        }
        Some(Self {
            number,
            is_edit,
            is_pointed_at: pointed.is_some(),
            column: line.len() - rest.len(),
            text,
        })
    }

    /// A further row of an excerpt whose bar is in `column`, or the `...` that stands for rows left out.
    fn parse_below(line: &'t str, column: usize) -> Option<Self> {
        if line.trim_end_matches([' ', '|']) == "..." {
            return Some(Self {
                column,
                ..Self::default()
            });
        }
        Self::parse(line).filter(|row| row.column == column)
    }

    fn is_pointer(&self) -> bool {
        self.is_pointed_at || (self.number.is_none() && self.text.contains('^'))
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
    rows: &[ExcerptRow],
    start: usize,
    own_line: Option<&str>,
    shown: Shown,
) -> Vec<Edit<'a, 'static>> {
    let mut edits = Vec::new();
    let mut at = start;
    // Each group is a line of source with the rows under it.
    for group in rows.chunk_by(|_, next| !next.is_source()) {
        let first = &group[0];
        let has_label = group.iter().any(ExcerptRow::has_label);
        let is_marked = group[1..].iter().any(|row| !row.is_empty());
        let opens_span = first.text.starts_with(" / ");
        let is_meant = is_marked
            || opens_span
            || first.is_pointed_at
            || first.is_edit
            || (own_line.is_some() && first.number == own_line);
        for row in group {
            let stays = if row.is_source() {
                has_label || (is_meant && shown == Shown::PointedAt)
            } else {
                // A label starts in the column of its pointer, so the bars between them say nothing.
                has_label && !row.is_empty()
            };
            if !stays {
                edits.push(Edit::remove_line("source excerpt", Gist::Trouble, at));
            }
            at += 1;
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_stays, shaped},
    };

    const FRAME: &str = "  3 | const cart = [];\n> 4 | expect(total).toBe(2);\n    |               ^\n  5 | done();\n";

    #[test]
    fn a_frame_becomes_its_failing_line() {
        assert_eq!(
            shaped(Shape::CodeFrames, Expected::Alone, FRAME),
            "> 4 | expect(total).toBe(2);\n"
        );
    }

    #[test]
    fn a_pointer_with_a_label_stays() {
        let text = "3 | let a;\n4 | a + 1\n  | ^ not set\n";
        assert_eq!(
            shaped(Shape::CodeFrames, Expected::Alone, text),
            "4 | a + 1\n  | ^ not set\n"
        );
    }

    #[test]
    fn numbered_rows_without_a_pointer_stay() {
        assert_stays(
            Shape::CodeFrames,
            Expected::Alone,
            " 1 | Ann\n 2 | Bob\n 3 | Cy\n",
        );
    }
}
