//! Failures that share their details.

use super::{Case, indent, round_trip, values};
use proptest::{collection::vec, prelude::*};

/// Each test's name and its details without their margin. Merging does not keep the order.
type Failures = Vec<(String, Vec<String>)>;

fn title(line: &str) -> Option<&str> {
    line.strip_prefix("FAILED ")
        .filter(|name| !name.contains(' '))
}

fn bare(details: &[&str]) -> Vec<String> {
    let is_filled = |line: &&str| !line.trim().is_empty();
    let start = details.iter().position(is_filled).unwrap_or(0);
    let end = details
        .iter()
        .rposition(is_filled)
        .map_or(0, |last| last + 1);
    let margin = details
        .iter()
        .copied()
        .filter(is_filled)
        .map(indent)
        .min()
        .unwrap_or(0);
    details[start..end]
        .iter()
        .map(|line| line[margin.min(indent(line))..].into())
        .collect()
}

fn invert(output: &str) -> Failures {
    let lines: Vec<&str> = output
        .lines()
        .take_while(|line| !line.starts_with("test result: "))
        .collect();
    let mut failures = Failures::new();
    for block in lines.chunk_by(|_, next| title(next).is_none()) {
        let Some(name) = title(block[0]) else {
            continue;
        };
        failures.push((name.into(), Vec::new()));
        let note = block.get(1).and_then(|line| {
            line.strip_prefix("[these ")?
                .strip_suffix(" failed in the same way:]")
        });
        let count = note.and_then(|count| count.parse().ok());
        let start = if count.is_some() { 2 } else { 1 };
        let details = bare(&block[start..]);
        for failure in failures.iter_mut().rev().take(count.unwrap_or(1)) {
            failure.1.clone_from(&details);
        }
    }
    failures.sort();
    failures
}

#[test]
fn merged_failures() {
    let line = prop_oneof![
        values::text(),
        values::mostly(
            &["  left: 3", " right: -3", "the till is closed"],
            &["FAILED to connect", "right: 3"]
        ),
    ];
    let cases = (vec(vec(line, 0..5), 3), vec(0..3usize, 2..8)).prop_map(|(kinds, picks)| {
        let names: Vec<String> = (0..picks.len())
            .map(|number| format!("shop::adds_{number}"))
            .collect();
        let mut lines = vec![format!("running {} tests", names.len())];
        lines.extend(names.iter().map(|name| format!("test {name} ... FAILED")));
        lines.push("\nfailures:\n".into());
        let mut failures = Failures::new();
        for (name, pick) in names.iter().zip(picks) {
            lines.push(format!(
                "---- {name} stdout ----\n{}\n",
                kinds[pick].join("\n")
            ));
            failures.push((name.clone(), bare(&kinds[pick])));
        }
        lines.push(format!("\nfailures:\n    {}\n", names.join("\n    ")));
        lines.push(format!(
            "test result: FAILED. 0 passed; {} failed",
            names.len()
        ));
        Case::new("cargo test", &lines, failures)
    });
    round_trip("failures", cases, invert);
}
