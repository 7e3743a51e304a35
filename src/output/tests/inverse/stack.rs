//! `[the same frame 3 more times]`. Library frames and underlines are noise, so these traces have none.

use super::{Case, round_trip, values};
use proptest::{collection::vec, prelude::*};

fn times(line: &str) -> Option<usize> {
    line.trim_start()
        .strip_prefix("[the same frame ")?
        .split(' ')
        .next()?
        .parse()
        .ok()
}

fn invert(output: &str) -> Vec<String> {
    let margin = |line: &str| line.len() - line.trim_start().len();
    let mut lines: Vec<String> = Vec::new();
    for line in output.lines() {
        let Some(times) = times(line) else {
            lines.push(line.into());
            continue;
        };
        // The note is in line with the first line of its frame.
        let start = lines
            .iter()
            .rposition(|above| margin(above) <= margin(line))
            .unwrap_or(0);
        let frame = lines[start..].to_vec();
        lines.extend(std::iter::repeat_n(frame, times).flatten());
    }
    lines
}

fn check(opening: &'static str, print: fn(&str, u32, &str) -> String) {
    let path = values::mostly(
        &["/app/cart", "/app/tax"],
        &["/app/my docs/a", "/app/é", "C:\\app\\a", "/app/12"],
    );
    let runs = vec((path, 1..3u32, values::text(), 1..5usize), 1..6);
    let after = values::after(&[
        "RecursionError: too deep",
        "  indented",
        "      deeper",
        "3 more",
    ]);
    let cases = (runs, after).prop_map(|(runs, after)| {
        let mut lines: Vec<String> = opening.lines().map(String::from).collect();
        for (path, number, source, times) in runs {
            lines.extend(
                print(path, number, source.trim())
                    .repeat(times)
                    .lines()
                    .map(String::from),
            );
        }
        lines.extend(after);
        Case::new("./job.sh", &lines, lines.clone())
    });
    round_trip("stack-trace", cases, invert);
}

#[test]
fn python_frames() {
    check(
        "Traceback (most recent call last):",
        |path, number, source| {
            let source = if source.is_empty() {
                String::new()
            } else {
                format!("    {source}\n")
            };
            format!("  File \"{path}.py\", line {number}, in total\n{source}")
        },
    );
}

#[test]
fn node_frames() {
    check("RangeError: too deep", |path, number, _| {
        format!("    at total ({path}.js:{number}:5)\n")
    });
}

#[test]
fn go_frames() {
    check(
        "panic: too deep\n\ngoroutine 1 [running]:",
        |path, number, _| format!("example.com/shop.total(0x1)\n\t{path}.go:{number} +0x27\n"),
    );
}
