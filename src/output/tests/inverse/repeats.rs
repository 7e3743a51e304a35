//! `line [repeated 3 times]`.

use super::{Case, round_trip, values};
use proptest::{collection::vec, prelude::*};

pub fn invert(output: &str) -> String {
    let mut text = String::new();
    for line in output.split_inclusive('\n') {
        let (body, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let counted = body
            .strip_suffix(" times]")
            .and_then(|rest| rest.rsplit_once(" [repeated "));
        match counted.and_then(|(body, times)| Some((body, times.parse().ok()?))) {
            Some((body, times)) => text += &format!("{body}{ending}").repeat(times),
            None => text += line,
        }
    }
    text
}

fn check(endings: impl Strategy<Value = &'static str>) {
    // Not source, which would be taken for a file, and not hits, which would be taken for a search.
    let text = values::mostly(
        &[
            "the worker on port 80",
            "  retry: the database",
            "warning: the lock",
        ],
        &[
            "",
            "  ",
            "12",
            "	-5",
            "naïve 日本語 ✓",
            "say \"hi\", it's: 12:30",
        ],
    );
    let cases = vec((text, endings, 1..8usize), 1..6).prop_map(|runs| {
        let mut lines = vec!["starting".to_string()];
        for (text, ending, times) in runs {
            lines.extend(vec![format!("{text}{ending}"); times]);
        }
        Case::new("./job.sh", &lines, lines.join("\n") + "\n")
    });
    round_trip("repeats", cases, invert);
}

#[test]
fn repeated_lines() {
    check(values::mostly(
        &[" is still waiting"],
        &["", " ", " 3 times]", " [repeated often]"],
    ));
}

#[test]
fn lines_that_differ_by_a_carriage_return() {
    check(prop::sample::select(
        &[" is still waiting", " is still waiting\r"][..],
    ));
}

#[test]
fn lines_that_carry_a_count_of_their_own() {
    check(values::mostly(
        &[" is still waiting"],
        &[" [repeated 3 times]"],
    ));
}
