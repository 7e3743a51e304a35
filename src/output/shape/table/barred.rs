//! A database's table: a header, a rule with crossings, and rows with bars. It becomes cells between single bars.

use super::{FEWEST_ROWS, is_rule};
use crate::{
    output::shape::Found,
    text::line::{Line, Part, Rank},
};
use unicode_width::UnicodeWidthStr;

const BARS: [char; 2] = ['|', '│'];
/// With one column, no bar would be left to show where the table ends.
const FEWEST_COLUMNS: usize = 2;

pub fn find<'a>(lines: &[Line<'a>]) -> Option<Found<'a>> {
    let length = lines
        .iter()
        .take_while(|line| line.text.contains(BARS) || is_border(line))
        .count();
    if length == 0 {
        return None;
    }
    let table = &lines[..length];
    Some(match unpadded(table) {
        Some(out) => Found::if_worthwhile("table", table, out),
        None => Found::nothing(length),
    })
}

fn unpadded<'a>(table: &[Line<'a>]) -> Option<Vec<Line<'a>>> {
    let inside = match table {
        [top, inside @ .., bottom] if is_border(top) && is_border(bottom) => inside,
        _ => table,
    };
    let [header, rule, rows @ ..] = inside else {
        return None;
    };
    if !is_row(header) || !is_border(rule) || rows.len() < FEWEST_ROWS {
        return None;
    }
    let widths = column_widths(header);
    if !rows
        .iter()
        .all(|row| is_row(row) && column_widths(row) == widths)
    {
        return None;
    }

    let names = cells(header, header)?;
    if names.len() < FEWEST_COLUMNS {
        return None;
    }
    let mut out = vec![header.settled(join(&names), Rank::Unread, Part::Heading)];
    for row in rows {
        let cells = cells(row, header)?;
        if !cells.iter().all(|cell| has_plain_padding(cell)) {
            return None;
        }
        out.push(row.settled(join(&cells), Rank::Unread, Part::Row));
    }
    Some(out)
}

/// A row of dashes has bars and no crossings, and so has the rule of someone's table in Markdown.
fn is_border(line: &Line) -> bool {
    is_rule(line) && line.text.contains(['+', '┼', '┬', '┴']) && !line.text.contains('|')
}

/// A border between rows is none: it parts them into groups, so the table stays.
fn is_row(line: &Line) -> bool {
    line.text.starts_with([' ', '|', '│']) && !is_border(line)
}

/// The width of what stands before each bar. The last cell may have no padding.
fn column_widths(row: &Line) -> Vec<usize> {
    let mut widths: Vec<usize> = row.text.split(BARS).map(UnicodeWidthStr::width).collect();
    widths.pop();
    widths
}

/// The padded cells. `None` if the header has an edge and the row has text outside its own.
fn cells<'l>(row: &'l Line, header: &Line) -> Option<Vec<&'l str>> {
    let cells: Vec<&str> = row.text.split(BARS).collect();
    if !header.text.starts_with(BARS) {
        return Some(cells);
    }
    match &cells[..] {
        ["", inside @ .., after] if after.trim().is_empty() => Some(inside.to_vec()),
        _ => None,
    }
}

fn join(cells: &[&str]) -> String {
    let values: Vec<&str> = cells.iter().map(|cell| cell.trim_matches(' ')).collect();
    values.join("|")
}

/// Numbers are aligned to the right. Before text, a second space belongs to the value.
fn has_plain_padding(cell: &str) -> bool {
    let value = cell.trim_matches(' ');
    !cell.starts_with("  ") || value.is_empty() || value == "NULL" || value.parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_stays, numbered, shaped},
    };

    const BORDER: &str = "+----+------+\n";

    fn table(rows: usize) -> String {
        format!(
            "{BORDER}| id | name |\n{BORDER}{}{BORDER}",
            numbered(rows, "|  # | Ann  |")
        )
    }

    #[test]
    fn borders_and_padding_go() {
        assert_eq!(
            shaped(Shape::Table, Expected::No, &table(2)),
            "id|name\n1|Ann\n2|Ann\n"
        );
    }

    #[test]
    fn a_table_in_markdown_stays() {
        let text = format!(
            "| id | name |\n|----|------|\n{}",
            numbered(9, "|  # | Ann  |")
        );
        assert_stays(Shape::Table, Expected::No, &text);
    }

    #[test]
    fn one_row_or_one_column_is_too_few() {
        assert_stays(Shape::Table, Expected::No, &table(1));
        let column = format!("+----+\n| id |\n+----+\n{}+----+\n", numbered(9, "|  # |"));
        assert_stays(Shape::Table, Expected::No, &column);
    }
}
