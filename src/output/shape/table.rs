//! Aligned and ruled tables without their padding. A table in which any row is in doubt stays as it is.

use super::{Context, Expected, Found, scan};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// With fewer rows than this under a header, columns line up by chance.
const FEWEST_ROWS: usize = 2;
const BARS: [char; 2] = ['|', '│'];

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    let mut is_under_columns = false;
    scan(lines, Hold::Answer, |lines| {
        // Names of groups of columns, on the line above, depend on the padding.
        let has_groups = std::mem::replace(
            &mut is_under_columns,
            lines[0].text.trim_end().contains("  "),
        );
        if lines[0].mark.part.is_of_diff() {
            return None;
        }
        if let Some(found) = barred(lines) {
            return Some(found);
        }
        let found = aligned(lines, context)?;
        is_under_columns = false;
        Some(if has_groups {
            Found::nothing(found.length)
        } else {
            found
        })
    })
}

fn is_rule(line: &Line) -> bool {
    sets::TABLE_RULE.is_match(&line.text)
}

/// A database's table: a header, a rule with crossings, and rows with bars. It becomes cells between single bars.
fn barred<'a>(lines: &[Line<'a>]) -> Option<Found<'a>> {
    // A row of dashes has bars and no crossings, and so has the rule of someone's table in Markdown.
    let is_border = |line: &Line| {
        is_rule(line) && line.text.contains(['+', '┼', '┬', '┴']) && !line.text.contains('|')
    };
    let length = lines
        .iter()
        .take_while(|line| line.text.contains(BARS) || is_border(line))
        .count();
    let inside = match &lines[..length] {
        [] => return None,
        [top, inside @ .., bottom] if is_border(top) && is_border(bottom) => inside,
        block => block,
    };
    let [header, rule, rows @ ..] = inside else {
        return Some(Found::nothing(length));
    };
    // A rule between rows parts them into groups.
    let bars = header.text.matches(BARS).count();
    let columns = |row: &Line| {
        row.text
            .split(BARS)
            .take(bars)
            .map(UnicodeWidthStr::width)
            .collect::<Vec<_>>()
    };
    let is_padded = |row: &Line| row.text.starts_with([' ', '|', '│']);
    let is_row = |row: &Line| {
        is_padded(row)
            && !is_border(row)
            && row.text.matches(BARS).count() == bars
            && columns(row) == columns(header)
    };
    if !is_row(header) || !is_border(rule) || rows.len() < FEWEST_ROWS || !rows.iter().all(is_row) {
        return Some(Found::nothing(length));
    }
    let has_edges = header.text.starts_with(BARS);
    // With one column, no bar would be left to show where the table ends.
    if has_edges && bars < 3 {
        return Some(Found::nothing(length));
    }
    let mut out = Vec::new();
    for (row, position) in [header].into_iter().chain(rows).zip(0..) {
        let mut cells: Vec<&str> = row.text.split(BARS).collect();
        if has_edges {
            if !cells[0].is_empty() || !cells[bars].trim().is_empty() {
                return Some(Found::nothing(length));
            }
            cells = cells[1..bars].to_vec();
        }
        if position > 0 && !cells.iter().all(|cell| has_plain_padding(cell)) {
            return Some(Found::nothing(length));
        }
        let text = cells
            .iter()
            .map(|cell| cell.trim_matches(' '))
            .collect::<Vec<_>>()
            .join("|");
        out.push(row.settled(
            text,
            Rank::Unread,
            if position == 0 {
                Part::Heading
            } else {
                Part::Row
            },
        ));
    }
    Some(Found::if_worthwhile("table", &lines[..length], out))
}

/// Numbers are aligned to the right. Before text, a second space belongs to the value.
fn has_plain_padding(cell: &str) -> bool {
    let value = cell.trim_matches(' ');
    !cell.starts_with("  ") || value.is_empty() || value == "NULL" || value.parse::<f64>().is_ok()
}

/// Columns of single words under one-word names, of which only the last may hold spaces. They become one space apart.
fn aligned<'a>(lines: &[Line<'a>], context: Context) -> Option<Found<'a>> {
    let header = &lines[0];
    if !header.text.trim().contains("  ") || header.text.contains('\t') {
        return None;
    }
    let is_ruled = lines.get(1).is_some_and(is_rule);
    if !is_ruled
        && context.expected < Expected::AmongOthers
        && !sets::TABLE_HEADER.is_match(&header.text)
    {
        return None;
    }
    let start = 1 + usize::from(is_ruled);
    let length = start
        + lines[start..]
            .iter()
            .take_while(|row| !row.is_blank())
            .count();
    let rows = &lines[start..length];
    let names = word_ranges(&header.text);
    let cells: Option<Vec<Vec<Range<usize>>>> =
        rows.iter().map(|row| cells_of(&row.text, &names)).collect();
    let Some(cells) = cells.filter(|cells| cells.len() >= FEWEST_ROWS && header.text.is_ascii())
    else {
        return Some(Found::nothing(length));
    };
    // In a column that is aligned on neither side, indentation means something.
    for column in 0..names.len() {
        let first = &cells[0][column];
        let is_left = cells.iter().all(|row| row[column].start == first.start);
        let is_right = cells.iter().all(|row| row[column].end == first.end);
        if !is_left && !is_right {
            return Some(Found::nothing(length));
        }
    }
    let join = |line: &Line, cells: &[Range<usize>]| {
        cells
            .iter()
            .map(|cell| &line.text[cell.clone()])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut out = vec![header.settled(join(header, &names), Rank::Unread, Part::Heading)];
    for (row, cells) in rows.iter().zip(&cells) {
        out.push(row.settled(join(row, cells), Rank::Unread, Part::Row));
    }
    Some(Found::if_worthwhile("table", &lines[..length], out))
}

/// One cell for each name, if each shares an edge with its name.
fn cells_of(row: &str, names: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
    let mut cells = word_ranges(row);
    let end = cells.last()?.end;
    if cells.len() < names.len() || row.contains('\t') {
        return None;
    }
    cells.truncate(names.len());
    let fits = cells
        .iter()
        .zip(names)
        .all(|(cell, name)| cell.start == name.start || cell.end == name.end);
    cells.last_mut()?.end = end;
    fits.then_some(cells)
}

fn word_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for word in text.split(' ') {
        if !word.is_empty() {
            ranges.push(start..start + word.len());
        }
        start += word.len() + 1;
    }
    ranges
}
