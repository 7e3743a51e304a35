//! `ls -l` under `[unless shown: …]`.

use super::{Case, names, round_trip, squeeze, values};
use proptest::{collection::vec, prelude::*};
use regex::Regex;
use std::sync::LazyLock;

static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^([-dlc][-rwx]{9}\S? .*?) +((?:\d+, +)?\S+) +([A-Z][a-z]{2} +\d+ +[\d:]{4,5}) (.*)$",
    )
    .unwrap()
});

/// The attributes, size, date and name of a whole row, or else the line.
fn cells(line: &str) -> Vec<String> {
    match WHOLE.captures(line) {
        Some(row) => vec![
            squeeze(&row[1]),
            squeeze(&row[2]),
            squeeze(&row[3]),
            row[4].into(),
        ],
        None => vec![line.into()],
    }
}

fn invert(output: &str) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut shared = None;
    for line in output.lines() {
        let sized = line
            .split_once(' ')
            .filter(|_| line.starts_with(|c: char| c.is_ascii_digit()));
        if let Some(heading) = line.strip_prefix("[unless shown: ") {
            shared = heading.strip_suffix(']');
        } else if let (Some(shared), Some((size, rest))) = (shared, sized) {
            rows.push(cells(&match shared.split_once(", ") {
                Some((attributes, date)) if rest.starts_with('\'') => {
                    format!(
                        "{attributes} {size} {date} {}",
                        names::split(rest).join("\n")
                    )
                }
                Some((attributes, date)) => format!("{attributes} {size} {date} {rest}"),
                None => format!("{shared} {line}"),
            }));
        } else {
            if !WHOLE.is_match(line) {
                shared = None;
            }
            if !line.is_empty() {
                rows.push(cells(line));
            }
        }
    }
    rows
}

fn row() -> impl Strategy<Value = [String; 4]> {
    let attributes = values::mostly(
        &["-rw-r--r--  1 dev  staff"],
        &[
            "drwxr-xr-x 12 root root",
            "-rw-r--r--@ 1 1000 1000",
            "-rw-r--r--  1 zoë  domain users",
            "-rw-r--r--  1 dev",
        ],
    );
    let size = values::mostly(&["120", "4096", "0"], &["1.5K", "123456789012", "1,   3"]);
    let date = values::mostly(&["Mar  1 10:00"], &["Dec 24  2019", "Mar 11 09:15"]);
    let start = values::mostly(&[""], &[" ", "link -> ", "my link -> ", "'"]);
    (attributes, size, date, start, values::name()).prop_map(
        |(attributes, size, date, start, name)| {
            [
                attributes.into(),
                size.into(),
                date.into(),
                format!("{start}{name}"),
            ]
        },
    )
}

#[test]
fn long_listing() {
    let after = values::after(&[
        "3 files",
        "12 notes.md",
        "  7 indented",
        "done",
        "ls: cannot access 'b'",
    ]);
    let cases = (vec(row(), 1..14), after).prop_map(|(files, after)| {
        let mut lines = vec!["total 20".to_string()];
        let mut rows = vec![lines.clone()];
        for [attributes, size, date, name] in files {
            lines.push(format!("{attributes} {size:>6} {date} {name}"));
            rows.push(vec![
                squeeze(&attributes),
                squeeze(&size),
                squeeze(&date),
                name,
            ]);
        }
        lines.extend(after.clone());
        rows.extend(after.map(|line| vec![line]));
        Case::new("ls -l", &lines, rows)
    });
    round_trip("long-listing", cases, invert);
}
