//! `git blame` with each commit above its lines.

use super::{Case, round_trip, squeeze, values};
use proptest::{collection::vec, prelude::*, sample::select};
use regex::Regex;
use std::{collections::HashMap, sync::LazyLock};

static WHOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\^?[0-9a-f]{7,} .*? [+-]\d{4}) +(\d+\).*)$").unwrap());

const COMMITS: &[&str] = &[
    "1a2b3c4d (Ann Lee     2024-03-01 10:00:00 +0100",
    "^9f8e7d6 (Zoë O'Neil  2019-12-24 23:59:59 -0800",
    "12345678 (007         2024-03-01 10:00:00 +0000",
    "00000000 (Not Committed Yet 2025-01-01 00:00:00 +0000",
];
const AWKWARD_COMMITS: &[&str] = &[
    "1a2b3c4d old/name.rs (Ann Lee 2024-03-01 10:00:00 +0100",
    "abcdef12 (Bob (QA)    2023-05-06 07:08:09 +0200",
    "fedcba98 (山田 太郎       2022-02-02 02:02:02 +0900",
];

fn is_row(line: &str) -> bool {
    line.split_once(')')
        .is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

/// Each `12) text` with its commit, and any other line without one.
fn invert(output: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = output.lines().collect();
    let mut known = HashMap::new();
    let mut rows = Vec::new();
    for group in lines.chunk_by(|_, next| is_row(next)) {
        let mut commit = "";
        if let Some(whole) = WHOLE.captures(group[0]) {
            rows.push((squeeze(&whole[1]), whole[2].into()));
        } else if group.len() > 1
            && let Some((hash, _)) = group[0].split_once(' ')
        {
            commit = group[0].strip_suffix(')').unwrap_or_default();
            known.insert(hash, commit);
        } else if group.len() > 1
            && let Some(introduced) = known.get(group[0])
        {
            commit = introduced;
        } else if !group[0].is_empty() {
            rows.push((String::new(), group[0].into()));
        }
        rows.extend(
            group[1..]
                .iter()
                .map(|row| (commit.into(), row.to_string())),
        );
    }
    rows
}

#[test]
fn blamed_lines() {
    let runs = vec(
        (
            values::mostly(COMMITS, AWKWARD_COMMITS),
            vec(values::text(), 1..5),
        ),
        1..7,
    );
    let after = values::after(&["done", "1a2b3c4d", "  indented", "1) a list that follows"]);
    let cases = (select(&[1, 8, 98][..]), runs, after).prop_map(|(first, runs, after)| {
        let mut lines = Vec::new();
        let mut rows = Vec::new();
        for (commit, texts) in runs {
            for text in texts {
                let number = first + lines.len();
                lines.push(format!("{commit} {number:3}) {text}"));
                rows.push((squeeze(commit), format!("{number}) {text}")));
            }
        }
        lines.extend(after.clone());
        rows.extend(after.map(|line| (String::new(), line)));
        Case::new("git blame cart.py", &lines, rows)
    });
    round_trip("blame", cases, invert);
}
