//! Columns of single words under one-word names, of which only the last may hold spaces. They become one space apart.

use super::{FEWEST_ROWS, is_rule};
use crate::{
    output::shape::{Context, Found},
    pattern::sets,
    text::line::{Line, Part, Rank},
};
use std::ops::Range;

/// Where the cells of one line are.
type Cells = Vec<Range<usize>>;

pub fn find<'a>(lines: &[Line<'a>], context: Context) -> Option<Found<'a>> {
    let header = &lines[0];
    if !header.text.trim().contains("  ") || header.text.contains('\t') {
        return None;
    }
    let is_ruled = lines.get(1).is_some_and(is_rule);
    if !is_ruled && !context.is_expected() && !sets::TABLE_HEADER.is_match(&header.text) {
        return None;
    }
    let start = if is_ruled { 2 } else { 1 };
    let length = start
        + lines[start..]
            .iter()
            .take_while(|row| !row.is_blank())
            .count();
    Some(match unpadded(header, &lines[start..length]) {
        Some(out) => Found::if_worthwhile("table", &lines[..length], out),
        None => Found::nothing(length),
    })
}

fn unpadded<'a>(header: &Line<'a>, rows: &[Line<'a>]) -> Option<Vec<Line<'a>>> {
    if rows.len() < FEWEST_ROWS || !header.text.is_ascii() {
        return None;
    }
    let names = word_ranges(&header.text);
    let table: Vec<Cells> = rows
        .iter()
        .map(|row| cells_of(&row.text, &names))
        .collect::<Option<_>>()?;
    if !(0..names.len()).all(|column| is_aligned(&table, column)) {
        return None;
    }
    let mut out = vec![header.settled(join(header, &names), Rank::Unread, Part::Heading)];
    for (row, cells) in rows.iter().zip(&table) {
        out.push(row.settled(join(row, cells), Rank::Unread, Part::Row));
    }
    Some(out)
}

/// In a column that is aligned on neither side, indentation means something.
fn is_aligned(table: &[Cells], column: usize) -> bool {
    let first = &table[0][column];
    table.iter().all(|row| row[column].start == first.start)
        || table.iter().all(|row| row[column].end == first.end)
}

fn join(line: &Line, cells: &[Range<usize>]) -> String {
    let values: Vec<&str> = cells.iter().map(|cell| &line.text[cell.clone()]).collect();
    values.join(" ")
}

/// One cell for each name, if each shares an edge with its name. The last takes the rest of the row.
fn cells_of(row: &str, names: &[Range<usize>]) -> Option<Cells> {
    let mut cells = word_ranges(row);
    if cells.len() < names.len() || row.contains('\t') {
        return None;
    }
    let fits = |(cell, name): (&Range<usize>, &Range<usize>)| {
        cell.start == name.start || cell.end == name.end
    };
    if !cells.iter().zip(names).all(fits) {
        return None;
    }
    let end = cells.last()?.end;
    cells.truncate(names.len());
    cells.last_mut()?.end = end;
    Some(cells)
}

fn word_ranges(text: &str) -> Cells {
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

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_stays, numbered, shaped},
    };

    const HEADER: &str = "NAME     READY    STATUS     AGE    NODE    NOTE\n";
    const ROW: &str = "web-#    1/1      Running    3d     blue    all is well";

    #[test]
    fn padding_goes() {
        let expected = "\
NAME READY STATUS AGE NODE NOTE
web-1 1/1 Running 3d blue all is well
web-2 1/1 Running 3d blue all is well
";
        assert_eq!(
            shaped(
                Shape::Table,
                Expected::No,
                &format!("{HEADER}{}", numbered(2, ROW))
            ),
            expected
        );
    }

    #[test]
    fn one_row_is_too_few() {
        assert_stays(
            Shape::Table,
            Expected::No,
            &format!("{HEADER}{}", numbered(1, ROW)),
        );
    }

    #[test]
    fn a_table_with_an_empty_cell_stays() {
        let rows = numbered(3, ROW) + &numbered(1, &ROW.replace("3d", "  "));
        assert_stays(Shape::Table, Expected::No, &format!("{HEADER}{rows}"));
    }

    #[test]
    fn a_table_under_names_of_groups_stays() {
        let text = format!("pod      state\n{HEADER}{}", numbered(3, ROW));
        assert_stays(Shape::Table, Expected::No, &text);
    }
}
