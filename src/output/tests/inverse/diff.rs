//! Trimmed hunks still turn the old file into the new one, at the positions that they give.

use super::{Case, assert_fair_share, for_changed_outputs, values};
use crate::output::filter::Intensity;
use proptest::{collection::vec, prelude::*, sample::select};
use similar::TextDiff;
use std::cell::Cell;

/// How many lines are before `start[,count]`, and its count. An empty range names the line before it.
fn range(text: &str) -> Option<(usize, usize)> {
    let (start, count) = text[1..].split_once(',').unwrap_or((&text[1..], "1"));
    let start: usize = start.parse().ok()?;
    let count: usize = count.parse().ok()?;
    let before = if count == 0 {
        start
    } else {
        start.checked_sub(1)?
    };
    Some((before, count))
}

/// Like `patch`, but with no fuzz, and the positions in the new file must be true as well.
fn apply(old: &str, diff: &str) -> Result<String, &'static str> {
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let mut new = Vec::new();
    let mut taken = 0;
    let mut lines = diff.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if line.starts_with('\\') {
            return Err("a note about a missing newline follows no line");
        }
        let Some(header) = line.strip_prefix("@@ ") else {
            continue;
        };
        let ranges: Option<Vec<_>> = header.split(' ').take(2).map(range).collect();
        let Some(&[(old_start, old_count), (new_start, new_count)]) = ranges.as_deref() else {
            return Err("a header cannot be read");
        };
        new.extend(old.get(taken..old_start).ok_or("a hunk is out of order")?);
        taken = old_start;
        if new.len() != new_start {
            return Err("a position in the new file is false");
        }
        while taken < old_start + old_count || new.len() < new_start + new_count {
            let (sign, mut text) = lines
                .next()
                .and_then(|line| line.split_at_checked(1))
                .ok_or("a hunk is short")?;
            if lines.next_if(|next| next.starts_with('\\')).is_some() {
                text = text.trim_end_matches('\n');
            }
            if sign != "+" {
                old.get(taken)
                    .filter(|line| **line == text)
                    .ok_or("a line is not in the old file there")?;
                taken += 1;
            }
            if sign != "-" {
                new.push(text);
            }
        }
    }
    new.extend(&old[taken..]);
    Ok(new.concat())
}

fn check(endings: &'static [&str]) {
    let awkward = &[
        "-- a/cart.py",
        "++ b/cart.py",
        "@@ -1 +1 @@",
        "\\ backslash",
        "error: only a word",
        "",
    ];
    let text = prop_oneof![
        values::text(),
        values::mostly(&["def total():", "    pass", "fn main() {"], awkward)
    ];
    let lines = vec((values::mostly(&[" "], &["-", "+"]), text), 1..40);
    let intensity = select(&[Intensity::Standard, Intensity::Aggressive][..]);
    let after = values::after(&["done", " 1 file changed", "- a list", "+ echo done"]);
    let cases = (lines, select(endings), select(endings), intensity, after);
    let cases = cases.prop_map(|(lines, old_end, new_end, intensity, after)| {
        let without = |sign| {
            lines
                .iter()
                .filter(|line| line.0 != sign)
                .map(|line| line.1)
                .collect::<Vec<_>>()
        };
        let old = without("+").join("\n") + old_end;
        let new = without("-").join("\n") + new_end;
        let hunks = TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header("a/cart.py", "b/cart.py")
            .to_string();
        let diff =
            format!("diff --git a/cart.py b/cart.py\nindex 1a2b3c4..5d6e7f8 100644\n{hunks}");
        let printed: Vec<String> = diff.lines().map(String::from).chain(after).collect();
        let mut case = Case::new("git diff", &printed, (old, new));
        case.settings.intensity = intensity;
        case
    });
    let trimmed = Cell::new(0);
    let context = |diff: &str| diff.lines().filter(|line| line.starts_with(' ')).count();
    for_changed_outputs("diff", cases, |case, output| {
        let (old, new) = &case.rows;
        if context(output) < context(&case.input) {
            trimmed.update(|count| count + 1);
        }
        prop_assert_eq!(apply(old, output), Ok(new.clone()));
        Ok(())
    });
    // The header is always shortened, so the technique alone does not show that context went.
    assert_fair_share(trimmed.get());
}

#[test]
fn trimmed_hunks() {
    check(&["\n"]);
}

#[test]
fn files_without_a_final_newline() {
    check(&["\n", ""]);
}
