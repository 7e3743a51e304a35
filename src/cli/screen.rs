//! Output for a person: tables, diffs, and other people's text made safe for a terminal.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use std::io::{self, Write};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

/// `text` with its control characters and direction overrides spelt out.
pub fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n")
        .chars()
        .map(|c| {
            if is_hidden(c) {
                c.escape_debug().to_string()
            } else {
                c.into()
            }
        })
        .collect()
}

/// `line`, cut to the terminal's width if there is one.
pub fn fit(line: &str) -> String {
    match terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0)) {
        Some(width @ 1..) if line.chars().count() > width => {
            line.chars().take(width - 1).chain(['…']).collect()
        }
        _ => line.into(),
    }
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
    let header = header.iter().map(|name| name.to_string()).collect();
    let rows: Vec<Vec<String>> = [header]
        .into_iter()
        .chain(rows)
        .map(|row| {
            row.iter()
                .map(|cell| visible(cell).replace(['\n', '\t'], " "))
                .collect()
        })
        .collect();
    let column = |at: usize| rows.iter().filter_map(move |row| row.get(at));
    let is_number = |cell: &String| {
        cell.chars()
            .all(|c| c.is_ascii_digit() || ".,%+-".contains(c))
    };
    let layout: Vec<(usize, bool)> = (0..rows[0].len())
        .map(|at| {
            (
                column(at)
                    .map(|cell| cell.chars().count())
                    .max()
                    .unwrap_or(0),
                column(at).skip(1).all(is_number),
            )
        })
        .collect();
    let mut out = anstream::stdout().lock();
    for (at, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&layout).map(|(cell, &(width, right))| {
            if right {
                format!("{cell:>width$}")
            } else {
                format!("{cell:width$}")
            }
        });
        let style = if at == 0 { BOLD } else { Style::new() };
        writeln!(
            out,
            "{style}{}{style:#}",
            fit(cells.collect::<Vec<_>>().join("  ").trim_end())
        )?;
    }
    Ok(())
}

/// Prints the lines that differ, with a little context.
pub fn diff(before: &str, after: &str) -> Result<()> {
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_millis(500))
        .diff_lines(before, after);
    let mut out = anstream::stdout().lock();
    for (at, group) in diff.grouped_ops(2).iter().enumerate() {
        if at > 0 {
            writeln!(out, "{DIM}…{DIM:#}")?;
        }
        for change in group
            .iter()
            .flat_map(|operation| diff.iter_changes(operation))
        {
            let style = match change.tag() {
                similar::ChangeTag::Delete => RED,
                similar::ChangeTag::Insert => GREEN,
                similar::ChangeTag::Equal => DIM,
            };
            let line = visible(change.value())
                .trim_end_matches('\n')
                .replace('\t', "    ");
            writeln!(
                out,
                "{style}{}{style:#}",
                fit(&format!("{}{line}", change.tag()))
            )?;
        }
    }
    Ok(())
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(
        io::stdout(),
        "{}",
        serde_json::to_string_pretty(value)?
    )?)
}
