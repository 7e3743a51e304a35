//! Aligned and ruled tables: padding and rules go, and a column with one value is said once.

use super::{Context, Step};
use crate::{
    document::line::{Hold, Line, Part, Rank},
    pattern::sets,
};

const WIDEST_ROW: usize = 2000;
/// A constant column is lifted out of a table with this many rows.
const MANY_ROWS: usize = 5;

pub fn apply(lines: &mut Vec<Line>, context: Context) -> bool {
    super::rewrite(lines, Hold::Free, |lines| {
        let is_rule = |line: &Line| sets::TABLE_RULE.is_match(&line.text);
        let start = usize::from(is_rule(&lines[0]));
        let header = &lines.get(start)?.text;
        let ruled = lines.get(start + 1).is_some_and(is_rule);
        if ruled && start == 0 && lines.get(3).is_some_and(is_rule) {
            // This is a title, and the header is between the two rules.
            return None;
        }
        let barred = ruled && header.contains(['|', '│']);
        let aligned =
            || header.trim().contains("  ") && (ruled || context.expected || sets::TABLE_HEADER.is_match(header));
        // A table in Markdown is someone's text, and a first column with no name cannot be told from the second.
        let is_markdown =
            barred && lines[start + 1].text.trim_start().starts_with('|') && !lines[start + 1].text.contains('+');
        let margin = lines[start].indent();
        let has_row_names = || {
            lines
                .get(start + 1)
                .and_then(|row| row.text.get(..margin))
                .is_some_and(|name| name.trim_start().ends_with("  "))
        };
        if is_markdown
            || has_row_names()
            || header.len() > WIDEST_ROW
            || !(barred || aligned() || (ruled && context.expected))
        {
            return None;
        }
        let mut layout = Layout::new(header, barred)?;
        let fits = |line: &&Line| is_rule(line) || layout.admit(&line.text);
        let length = start + 1 + lines[start + 1..].iter().take_while(fits).count();
        let rows: Vec<&Line> = lines[..length].iter().filter(|line| !is_rule(line)).collect();
        let cells = layout.cells(&rows);
        Some(match rows.len() > 2 && !cells.iter().flatten().any(|cell| barred && cell.contains('|')) {
            true => Step::Replace(length, write(&rows, cells, barred)),
            false => Step::Skip(length),
        })
    })
}

/// The character columns that are a gutter in every row so far.
struct Layout {
    gutters: Vec<usize>,
    barred: bool,
    /// How many gutters the header has; a row that closes most of them is not of the table.
    header_gutters: usize,
}

impl Layout {
    fn new(header: &str, barred: bool) -> Option<Self> {
        let margin = if barred { 0 } else { header.len() - header.trim_start().len() };
        let columns = header.trim_end().chars().enumerate().skip(margin);
        let gutters: Vec<usize> = columns.filter(|&(_, c)| Self::is_gutter(c, barred)).map(|(at, _)| at).collect();
        let header_gutters = runs(&gutters).filter(|run| barred || run.len() > 1).count();
        (!gutters.is_empty()).then_some(Self { gutters, barred, header_gutters })
    }

    fn is_gutter(character: char, barred: bool) -> bool {
        if barred { matches!(character, '|' | '│') } else { character == ' ' }
    }

    fn admit(&mut self, row: &str) -> bool {
        let characters: Vec<char> = row.chars().take(WIDEST_ROW).collect();
        let is_open = |&at: &usize| characters.get(at).map_or(!self.barred, |&c| Self::is_gutter(c, self.barred));
        let open: Vec<usize> = self.gutters.iter().copied().filter(is_open).collect();
        let spans_columns = open.first().is_some_and(|&gutter| gutter < row.trim_end().chars().count());
        let fits = spans_columns && runs(&open).count() >= self.header_gutters.max(1) && !row.contains('\t');
        if fits {
            self.gutters = open;
        }
        fits
    }

    fn cells(&self, rows: &[&Line]) -> Vec<Vec<String>> {
        let rows: Vec<Vec<char>> = rows.iter().map(|row| row.text.chars().collect()).collect();
        let mut cuts = if self.barred { self.gutters.clone() } else { runs(&self.gutters).map(|run| run[0]).collect() };
        // A gutter parts two columns only if a name and some value follow it; else it parts two words.
        let mut end = usize::MAX;
        for at in (0..cuts.len()).rev().filter(|_| !self.barred) {
            let is_filled = |row: &Vec<char>| row.iter().take(end).skip(cuts[at]).any(|&c| c != ' ');
            if is_filled(&rows[0]) && (rows[0].get(cuts[at] + 1) == Some(&' ') || rows[1..].iter().any(is_filled)) {
                end = cuts[at];
            } else {
                cuts.remove(at);
            }
        }
        let starts = || [0].into_iter().chain(cuts.iter().map(|cut| cut + 1));
        let cell = |row: &[char], (start, end): (usize, usize)| {
            let text: String = row.iter().take(end).skip(start).collect();
            text.trim().to_string()
        };
        rows.iter()
            .map(|row| starts().zip(cuts.iter().copied().chain([usize::MAX])).map(|span| cell(row, span)).collect())
            .collect()
    }
}

fn runs(columns: &[usize]) -> impl Iterator<Item = &[usize]> {
    columns.chunk_by(|a, b| a + 1 == *b)
}

fn write<'a>(rows: &[&Line<'a>], mut cells: Vec<Vec<String>>, barred: bool) -> Vec<Line<'a>> {
    let mut constants = Vec::new();
    for column in (0..cells[0].len()).rev() {
        let (name, value) = (&cells[0][column], &cells[1][column]);
        let constant = cells[1..].iter().all(|row| row[column] == *value);
        let liftable = rows.len() > MANY_ROWS && value.len() > 3 && !name.is_empty() && cells[0].len() > 2;
        if constant && (liftable || (name.is_empty() && value.is_empty())) {
            constants.extend(liftable.then(|| format!("{name} {value}")));
            cells.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    constants.reverse();
    let needs_edges = |row: &Vec<String>| row.iter().rev().skip(1).any(|cell| cell.is_empty() || cell.contains(' '));
    let separator = match () {
        _ if barred => "|",
        _ if cells[1..].iter().any(needs_edges) => "\t",
        _ => " ",
    };
    let mut out = Vec::new();
    if !constants.is_empty() {
        out.push(rows[0].settled(format!("[in every row: {}]", constants.join("; ")), Rank::Warning, Part::Body));
    }
    for (at, (row, line)) in cells.iter().zip(rows).enumerate() {
        let (text, part) = (row.join(separator), if at == 0 { Part::Heading } else { Part::Row });
        out.push(line.settled(text.trim_end().to_string(), Rank::Unread, part));
    }
    out
}
