//! Findings under their path, or with all the places of one message.

use super::{Case, round_trip, values};
use proptest::{collection::vec, prelude::*, sample::select};
use regex::Regex;
use std::sync::LazyLock;

/// The place, the message and the details. Any other line has only a message. Grouping does not keep the order.
type Finding = (String, String, Vec<String>);

static PLACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(.+?):(\d[\d:,]*)(?: |$)").unwrap());

const PATHS: &[&str] = &[
    "src/shop/billing/cart.c",
    "src/shop/billing/tax.c",
    "include/storefront/till.h",
];
const AWKWARD_PATHS: &[&str] = &[
    "my docs/a.c",
    "12.c",
    "2024/10-a.c",
    "données/é.c",
    "C:\\src\\a.c",
    "Makefile",
];
const MESSAGES: &[&str] = &[
    "warning: this variable is never read",
    "error: expected ';' before \"}\"",
    "error: no",
];
const AWKWARD_MESSAGES: &[&str] = &[
    "error: b.c:5:6: is where it began",
    "warning: 3,4: -5  is négatif",
    "warning: trailing ",
    "error: 12",
];
const DETAILS: &[&[&str]] = &[
    &["  expected: 3", "     found: -3"],
    &["  7:8: looks like a row"],
];
const NOTES: &[&[&str]] = &[
    &["lib/old.h:3:1: note: declared here"],
    &["  the first reason", "lib/old.h:3:1: note: declared here"],
];

fn positions(line: &str) -> Option<&str> {
    let (positions, _) = line.split_once(": ")?;
    positions
        .split([':', ','])
        .all(|number| number.parse::<u32>().is_ok())
        .then_some(positions)
}

fn is_note(line: &str) -> bool {
    line.contains(": note: ")
}

fn invert(output: &str) -> Vec<Finding> {
    let lines: Vec<&str> = output.lines().collect();
    let groups: Vec<&[&str]> = lines
        .chunk_by(|last, next| !last.is_empty() && (next.starts_with(' ') || is_note(next)))
        .collect();
    let mut findings = Vec::new();
    let mut heading = None;
    for (at, group) in groups.iter().enumerate() {
        let head = group[0];
        let mut details = &group[1..];
        let (located, mut message) = head.split_once(": ").unwrap_or_default();
        let mut places: Vec<String> = Vec::new();
        if let (Some(path), Some(positions)) = (heading, positions(head)) {
            places.extend(
                positions
                    .split(',')
                    .map(|position| format!("{path}:{position}")),
            );
        } else if let Some(place) = details.first().and_then(|line| line.strip_prefix(" --> ")) {
            heading = None;
            message = head;
            details = &details[1..];
            places.push(place.into());
        } else {
            let is_above_row = groups
                .get(at + 1)
                .is_some_and(|next| positions(next[0]).is_some());
            let is_heading = is_above_row && !head.is_empty() && !head.contains(' ');
            heading = is_heading.then_some(head);
            for file in PLACES.captures_iter(located) {
                places.extend(
                    file[2]
                        .split(',')
                        .map(|position| format!("{}:{position}", &file[1])),
                );
            }
        }
        if places.is_empty() && heading.is_none() {
            let others = group.iter().filter(|line| !line.is_empty());
            findings.extend(others.map(|line| (String::new(), line.to_string(), Vec::new())));
        }
        // A compiler starts a note at the margin, so an indented one shows that the details were moved in.
        let is_moved_in = details
            .iter()
            .any(|line| is_note(line) && line.starts_with(' '));
        let margin = if is_moved_in { 1 } else { 0 };
        let details: Vec<String> = details.iter().map(|line| line[margin..].into()).collect();
        findings.extend(
            places
                .into_iter()
                .map(|place| (place, message.into(), details.clone())),
        );
    }
    findings.sort();
    findings
}

fn check(
    print: fn(&Finding) -> Vec<String>,
    details: Vec<&'static [&str]>,
    after: &'static [&str],
) {
    let details = prop_oneof![4 => Just(&[][..]), 1 => select(details)];
    let place = (
        values::mostly(PATHS, AWKWARD_PATHS),
        1..40u32,
        values::mostly(&[":1", ":17"], &[""]),
    );
    let finding = (place, values::mostly(MESSAGES, AWKWARD_MESSAGES), details);
    let finding = finding.prop_map(|((path, line, column), message, details)| {
        (
            format!("{path}:{line}{column}"),
            message.into(),
            details.iter().map(|line| line.to_string()).collect(),
        )
    });
    let cases = (vec(finding, 1..12), values::after(after)).prop_map(|(mut findings, after)| {
        let mut lines: Vec<String> = findings.iter().flat_map(print).collect();
        lines.extend(after.clone());
        findings.extend(after.map(|line| (String::new(), line, Vec::new())));
        findings.sort();
        Case::new("flake8", &lines, findings)
    });
    round_trip("diagnostics", cases, invert);
}

#[test]
fn findings_on_one_line() {
    let after = &[
        "done",
        "2 errors generated.",
        "12: not a finding",
        "make: *** [all] Error 1",
        "notes.md",
    ];
    check(
        |(place, message, details)| [&[format!("{place}: {message}")], &details[..]].concat(),
        [DETAILS, NOTES].concat(),
        after,
    );
}

#[test]
fn findings_with_an_arrow() {
    let after = &[
        "done",
        "2 errors generated.",
        "12: not a finding",
        "  indented",
        "notes.md",
    ];
    check(
        |(place, message, details)| {
            [
                &[message.clone(), format!(" --> {place}")],
                &details[..],
                &[String::new()],
            ]
            .concat()
        },
        DETAILS.into(),
        after,
    );
}
