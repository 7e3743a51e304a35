//! Hits under their path, read back as grep printed them.

use super::{Case, round_trip, values};
use proptest::{collection::vec, prelude::*};

const AFTER: &[&str] = &[
    "grep: secret: Permission denied",
    "40:a hit in one file",
    "3 matches",
    "  indented",
    "done",
];

/// The numbers, the separator and the text of `12,48:text` or `13-text`.
fn row(line: &str) -> Option<(Vec<u32>, char, &str)> {
    let (numbers, rest) = line.split_at(line.find([':', '-'])?);
    let numbers = numbers
        .split(',')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    Some((numbers, rest.chars().next()?, &rest[1..]))
}

/// Context is next to another line, which tells it from a name such as `10-intro.md`.
fn is_row(lines: &[&str], at: usize) -> bool {
    let number = |at: usize| {
        lines
            .get(at)
            .and_then(|line| row(line))
            .map(|(numbers, ..)| numbers[0])
    };
    lines
        .get(at)
        .and_then(|line| row(line))
        .is_some_and(|(numbers, separator, _)| {
            let follows = at
                .checked_sub(1)
                .and_then(number)
                .is_some_and(|last| last + 1 == numbers[0]);
            separator == ':' || follows || number(at + 1) == Some(numbers[0] + 1)
        })
}

fn numbered_rows(path: &str, lines: &[&str]) -> Vec<String> {
    let mut rows = Vec::new();
    for (numbers, separator, text) in lines.iter().filter_map(|line| row(line)) {
        rows.extend(numbers.iter().map(|&number| {
            (
                number,
                format!("{path}{separator}{number}{separator}{text}"),
            )
        }));
    }
    rows.sort();
    rows.into_iter().map(|(_, row)| row).collect()
}

fn invert(output: &str) -> Vec<String> {
    let lines: Vec<&str> = output.lines().collect();
    let mut hits = Vec::new();
    let mut folder = "";
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        let rest = &lines[at..];
        // Rows without numbers run up to a blank line.
        let unnumbered = rest.iter().position(|line| line.is_empty());
        let numbered = (at..lines.len())
            .take_while(|&at| is_row(&lines, at))
            .count();
        if let Some(name) = line
            .strip_prefix("[in ")
            .and_then(|rest| rest.strip_suffix(']'))
        {
            folder = name;
        } else if line == format!("[end of {folder}]") {
            folder = "";
        } else if line.is_empty() || line == "--" {
            continue;
        } else if line.contains([':', ' ']) || unnumbered.unwrap_or(numbered) == 0 {
            hits.push(format!("{folder}{line}"));
        } else if let Some(length) = unnumbered {
            hits.extend(
                rest[..length]
                    .iter()
                    .map(|text| format!("{folder}{line}:{text}")),
            );
            at += length;
        } else {
            hits.extend(numbered_rows(&format!("{folder}{line}"), &rest[..numbered]));
            at += numbered;
        }
    }
    hits
}

/// For each file, its hits: how far each is from the last, its text, and the context that follows it.
type Files = Vec<(String, Vec<(u32, &'static str, &'static str)>)>;

fn files() -> impl Strategy<Value = Files> {
    let hits = || vec((1..12u32, values::text(), values::text()), 1..6);
    (
        values::folder(),
        vec((values::folder(), values::name(), hits()), 1..6),
    )
        .prop_map(|(root, files)| {
            let files = files
                .into_iter()
                .map(|(folder, name, hits)| (format!("{root}{folder}{name}"), hits));
            files
                .collect::<indexmap::IndexMap<_, _>>()
                .into_iter()
                .collect()
        })
}

fn check(command: &'static str, print: fn(&str, u32, &str, &str) -> Vec<String>) {
    let cases = (files(), values::after(AFTER)).prop_map(|(files, after)| {
        let mut lines = Vec::new();
        for (path, hits) in files {
            let mut number = 0;
            for (step, text, context) in hits {
                number += step + 2;
                lines.extend(print(&path, number, text, context));
            }
        }
        lines.pop_if(|last| last == "--");
        lines.extend(after);
        Case::new(
            command,
            &lines,
            lines.iter().filter(|line| *line != "--").cloned().collect(),
        )
    });
    round_trip("search", cases, invert);
}

#[test]
fn numbered_hits() {
    check("grep -rn x", |path, number, text, _| {
        vec![format!("{path}:{number}:{text}")]
    });
}

#[test]
fn hits_with_context() {
    check("grep -rn -A1 x", |path, number, text, context| {
        vec![
            format!("{path}:{number}:{text}"),
            format!("{path}-{}-{context}", number + 1),
            "--".into(),
        ]
    });
}

#[test]
fn hits_without_numbers() {
    check("grep -r x", |path, _, text, other| {
        vec![format!("{path}:{text}"), format!("{path}:x {other}")]
    });
}
