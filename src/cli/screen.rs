//! Output for a person: tables, diffs, and other people's text made safe for a terminal.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use std::{
    io::{self, Write},
    time::Duration,
};
use terminal_size::{Width, terminal_size_of};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

/// After this long a coarser diff is taken, since the best one may need quadratic time.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);
/// Enough unchanged lines to place a change.
const DIFF_CONTEXT: usize = 2;

/// `text` with its control characters and direction overrides spelt out.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_hidden(character) {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_hidden(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// `line`, cut to the terminal's width if there is one.
pub fn fit(line: &str) -> String {
    match terminal_size_of(io::stdout()) {
        Some((Width(width @ 1..), _)) => cut(line, width.into()),
        _ => line.into(),
    }
}

fn cut(line: &str, width: usize) -> String {
    if line.chars().count() <= width {
        return line.into();
    }
    line.chars().take(width - 1).chain(['…']).collect()
}

/// A number with commas between its thousands.
pub fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    if number.abs() < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number.abs() % 1000)
    }
}

/// Prints aligned columns; those of numbers are aligned right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let one_line = |cell: &str| visible(cell).replace(['\n', '\t'], " ");
    let rows: Vec<Vec<String>> = rows
        .into_iter()
        .map(|row| row.iter().map(|cell| one_line(cell)).collect())
        .collect();
    let header: Vec<String> = header.iter().map(|name| one_line(name)).collect();
    let mut columns: Vec<Column> = header.iter().map(|name| Column::new(name)).collect();
    for row in &rows {
        for (column, cell) in columns.iter_mut().zip(row) {
            column.make_room_for(cell);
        }
    }
    let mut out = anstream::stdout().lock();
    writeln!(out, "{BOLD}{}{BOLD:#}", table_line(&header, &columns))?;
    for row in &rows {
        writeln!(out, "{}", table_line(row, &columns))?;
    }
    Ok(())
}

struct Column {
    width: usize,
    is_numeric: bool,
}

impl Column {
    fn new(name: &str) -> Self {
        Self {
            width: name.chars().count(),
            is_numeric: true,
        }
    }

    fn make_room_for(&mut self, cell: &str) {
        self.width = self.width.max(cell.chars().count());
        if !cell
            .chars()
            .all(|c| c.is_ascii_digit() || ".,%+-".contains(c))
        {
            self.is_numeric = false;
        }
    }

    fn pad(&self, cell: &str) -> String {
        let width = self.width;
        if self.is_numeric {
            format!("{cell:>width$}")
        } else {
            format!("{cell:width$}")
        }
    }
}

fn table_line(row: &[String], columns: &[Column]) -> String {
    let cells = columns.iter().zip(row);
    let padded: Vec<String> = cells.map(|(column, cell)| column.pad(cell)).collect();
    fit(padded.join("  ").trim_end())
}

/// Prints the lines that differ, with a little context.
pub fn diff(before: &str, after: &str) -> Result<()> {
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(before, after);
    let mut out = anstream::stdout().lock();
    for (at, hunk) in diff.grouped_ops(DIFF_CONTEXT).iter().enumerate() {
        if at > 0 {
            writeln!(out, "{DIM}…{DIM:#}")?;
        }
        for change in hunk.iter().flat_map(|edit| diff.iter_changes(edit)) {
            let style = match change.tag() {
                ChangeTag::Delete => RED,
                ChangeTag::Insert => GREEN,
                ChangeTag::Equal => DIM,
            };
            let text = visible(change.value()).replace('\t', "    ");
            let line = fit(&format!("{}{}", change.tag(), text.trim_end_matches('\n')));
            writeln!(out, "{style}{line}{style:#}")?;
        }
    }
    Ok(())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    Ok(writeln!(io::stdout(), "{text}")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_only_past_the_width() {
        assert_eq!(cut("äbcd", 4), "äbcd");
        assert_eq!(cut("äbcde", 4), "äbc…");
    }

    #[test]
    fn commas_start_at_a_thousand() {
        assert_eq!(grouped(999), "999");
        assert_eq!(grouped(1000), "1,000");
        assert_eq!(grouped(-1_000_005), "-1,000,005");
    }
}
