//! Tables without their padding.

use super::{Case, round_trip, values};
use proptest::{collection::vec, prelude::*, sample::select};

type Rows = Vec<Vec<String>>;

const NAMES: [&str; 4] = ["NAME", "STATUS", "AGE", "COMMAND"];
const CELLS: &[&str] = &[
    "web", "Running", "12", "0", "-5", "1.5", "10:30", "a/b", "NULL", "\"x\"", "<none>", "-",
];
const AWKWARD_CELLS: &[&str] = &[
    "",
    "two words",
    "a  b",
    "  nested",
    "café",
    "日本",
    "a|b",
    "---",
    "wider-than-any-column-is",
    "1 2 3",
];

/// The header says how many cells a row has, and the last takes the rest. A blank line ends the table.
fn invert_aligned(output: &str) -> Rows {
    let header: Vec<String> = output
        .lines()
        .take(1)
        .flat_map(str::split_whitespace)
        .map(String::from)
        .collect();
    let mut columns = header.len();
    let mut rows = vec![header];
    for line in output.lines().skip(1) {
        if line.is_empty() {
            columns = 1;
        }
        rows.push(line.splitn(columns, ' ').map(String::from).collect());
    }
    rows
}

/// The rows that have as many cells as the header, and what follows them.
fn invert_barred(output: &str) -> (Rows, Vec<String>) {
    let columns = output
        .lines()
        .next()
        .map_or(0, |header| header.split('|').count());
    let rows = output
        .lines()
        .map(|line| line.split('|').map(String::from).collect::<Vec<_>>());
    let rows: Rows = rows.take_while(|row| row.len() == columns).collect();
    let rest = output
        .lines()
        .skip(rows.len())
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect();
    (rows, rest)
}

/// A header and its rows.
fn table(columns: std::ops::Range<usize>) -> impl Strategy<Value = Rows> {
    let cell = prop_oneof![2 => select(CELLS), 1 => values::mostly(CELLS, AWKWARD_CELLS)];
    let first = values::mostly(&["NAME"], &["CONTAINER ID", "GRÖSSE", "1"]);
    (columns, first, vec(vec(cell, NAMES.len()), 2..8)).prop_map(|(columns, first, mut rows)| {
        rows.insert(0, [&[first], &NAMES[1..]].concat());
        rows.iter()
            .map(|row| row[..columns].iter().map(|cell| cell.to_string()).collect())
            .collect()
    })
}

#[test]
fn aligned() {
    let layout = vec((7..14usize, prop::bool::weighted(0.3)), NAMES.len());
    let after = values::after(&[
        "done",
        "3 of them are up",
        "  indented",
        "\nthat is all of them",
    ]);
    let cases = (table(3..5), layout, after).prop_map(|(mut rows, layout, after)| {
        // A column that is aligned to the right has no indents.
        for (cell, _) in rows
            .iter_mut()
            .flat_map(|row| row.iter_mut().zip(&layout))
            .filter(|(_, column)| column.1)
        {
            *cell = cell.trim_start().into();
        }
        let pad = |(cell, &(width, is_right)): (&String, &(usize, bool))| {
            if is_right {
                format!("{cell:>width$}")
            } else {
                format!("{cell:width$}")
            }
        };
        let print = |row: &Vec<String>| {
            row.iter()
                .zip(&layout)
                .map(pad)
                .collect::<Vec<_>>()
                .join("  ")
        };
        let mut lines: Vec<String> = rows
            .iter()
            .map(|row| print(row).trim_end().into())
            .collect();
        for line in after.iter().flat_map(|after| after.lines()) {
            lines.push(line.into());
            rows.push(vec![line.into()]);
        }
        Case::new("kubectl get pods", &lines, rows)
    });
    round_trip("table", cases, invert_aligned);
}

/// As psql prints it, or with edges as MySQL and DuckDB do.
fn draw(rows: &Rows, style: usize) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let (bar, dash) = if style == 2 {
        ("│", "─")
    } else {
        ("|", "-")
    };
    let join = |cells: Vec<String>, [left, middle, right]: [&str; 3]| match style {
        0 => cells.join(middle),
        _ => format!("{left}{}{right}", cells.join(middle)),
    };
    let rule = |corners| {
        let dashes = (0..rows[0].len()).map(|column| dash.repeat(width(column) + 2));
        join(
            dashes.collect(),
            if style == 2 { corners } else { ["+"; 3] },
        )
    };
    let pad = |(column, cell): (usize, &String)| match cell.parse::<f64>() {
        Ok(_) => format!(" {cell:>0$} ", width(column)),
        Err(_) => format!(" {cell:0$} ", width(column)),
    };
    let mut lines: Vec<String> = rows
        .iter()
        .map(|row| join(row.iter().enumerate().map(pad).collect(), [bar; 3]))
        .collect();
    lines.insert(1, rule(["├", "┼", "┤"]));
    if style > 0 {
        lines.insert(0, rule(["┌", "┬", "┐"]));
        lines.push(rule(["└", "┴", "┘"]));
    }
    lines
}

#[test]
fn barred() {
    let after = values::after(&["(3 rows)", "3 rows in set", "either|or", "  indented"]);
    let cases = (table(1..5), 0..3usize, after).prop_map(|(rows, style, after)| {
        let lines: Vec<String> = draw(&rows, style)
            .into_iter()
            .chain(after.clone())
            .collect();
        Case::new("./query.sh", &lines, (rows, Vec::from_iter(after)))
    });
    round_trip("table", cases, invert_barred);
}
