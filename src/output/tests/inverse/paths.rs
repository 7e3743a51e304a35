//! Paths under their folders: bare, with a measure, with a count of changes, or under git's label.

use super::{Case, indent, names, round_trip, values};
use proptest::{collection::vec, prelude::*, sample::select};
use regex::Regex;
use std::sync::LazyLock;

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(modified:|new file:|deleted:|renamed:)( |$)").unwrap());

/// Each row with its whole path. `open` has the folder of each level of indentation that the lines start in.
fn unfold(lines: &[&str], mut open: Vec<String>) -> Vec<String> {
    let mut rows = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let depth = indent(line);
        if line.is_empty() || depth > open.len() {
            open.clear();
            if !line.is_empty() {
                rows.push(line.to_string());
            }
            continue;
        }
        open.truncate(depth);
        let text = &line[depth..];
        if text.ends_with('/')
            && !text.contains("/: ")
            && lines
                .get(at + 1)
                .is_some_and(|next| indent(next) == depth + 1)
        {
            open.push(text.into());
            continue;
        }
        let (folder, rest) = match text.split_once("/: ") {
            Some((folder, rest)) => (format!("{}{folder}/", open.concat()), rest),
            None => (open.concat(), text),
        };
        let is_shared = depth > 0 || !folder.is_empty();
        if let Some((measure, name)) = rest.rsplit_once('\t') {
            rows.push(format!("{measure}\t{folder}{name}"));
        } else if !is_shared || rest.contains(['"', '(', '|']) || rest.contains(" -> ") {
            rows.push(format!("{folder}{rest}"));
        } else {
            rows.extend(
                names::split(rest)
                    .iter()
                    .map(|name| format!("{folder}{name}")),
            );
        }
    }
    rows
}

fn invert(output: &str) -> Vec<String> {
    unfold(&output.lines().collect::<Vec<_>>(), Vec::new())
}

/// Rows that were left alone keep their padding, which says nothing.
fn invert_counts(output: &str) -> Vec<String> {
    let unpad = |row: &String| {
        if row.starts_with(' ') {
            row.trim_start().replacen(' ', "\t", 1)
        } else {
            row.clone()
        }
    };
    invert(output).iter().map(unpad).collect()
}

/// Each path with its label, and any other line without one.
fn invert_status(output: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = output.lines().collect();
    let mut rows = Vec::new();
    for group in lines.chunk_by(|_, next| next.starts_with(' ') && !LABEL.is_match(next)) {
        let label = LABEL
            .captures(group[0])
            .map_or("", |found| found.get(1).map_or("", |label| label.as_str()));
        let mut below = group.to_vec();
        below[0] = &group[0][label.len()..];
        if label.is_empty() {
            rows.push((String::new(), below.remove(0).into()));
        }
        below.retain(|line| !line.is_empty());
        rows.extend(
            unfold(&below, vec![String::new()])
                .into_iter()
                .map(|path| (label.into(), path)),
        );
    }
    rows
}

/// Git quotes a path with these characters in it.
fn as_git_prints(path: &str, special: &[char]) -> String {
    if path.contains(special) {
        format!("{path:?}")
    } else {
        path.into()
    }
}

#[test]
fn bare_paths() {
    let after = values::after(&[
        "find: 'keys': Permission denied",
        " and so on",
        "  two more",
        "3 files",
        "done",
    ]);
    let cases = (
        values::paths(),
        vec(values::mostly(&[""], &["/"]), 24),
        after,
    )
        .prop_map(|(paths, ends, after)| {
            let lines: Vec<String> = paths
                .into_iter()
                .zip(ends)
                .map(|(path, end)| path + end)
                .chain(after)
                .collect();
            Case::new("git ls-files", &lines, lines.clone())
        });
    round_trip("paths", cases, invert);
}

#[test]
fn sizes() {
    let sizes = vec(select(&["4", "0", "1.5M", "12K", "123456789"][..]), 24);
    let after = values::after(&["du: cannot read 'keys'", " and so on", "done"]);
    let cases = (values::paths(), sizes, after).prop_map(|(paths, sizes, after)| {
        let lines = paths
            .iter()
            .zip(sizes)
            .map(|(path, size)| format!("{size}\t{path}"));
        let lines: Vec<String> = lines.chain(after).collect();
        Case::new("du -a", &lines, lines.clone())
    });
    round_trip("paths", cases, invert);
}

#[test]
fn counts_of_lines() {
    let cases = (values::paths(), vec(0..2000u32, 24)).prop_map(|(mut paths, counts)| {
        paths.push("total".into());
        let rows = || paths.iter().zip(&counts);
        let lines: Vec<String> = rows()
            .map(|(path, count)| format!("{count:6} {path}"))
            .collect();
        Case::new(
            "wc -l $files",
            &lines,
            rows()
                .map(|(path, count)| format!("{count}\t{path}"))
                .collect(),
        )
    });
    round_trip("paths", cases, invert_counts);
}

#[test]
fn diffstat() {
    let changes = vec(
        select(
            &[
                "  2 +-",
                "120 ++++----",
                "  0",
                "Bin 0 -> 12 bytes",
                "  7 ---",
            ][..],
        ),
        24,
    );
    let moved = values::after(&[
        "src/{old => new}/cart.py",
        "a.txt => src/b.txt",
        ".../deep/down/tax.rs",
    ]);
    let cases = (values::paths(), moved, changes).prop_map(|(mut paths, moved, changes)| {
        paths.extend(moved);
        let rows = || {
            paths
                .iter()
                .map(|path| as_git_prints(path, &['"', '\\']))
                .zip(&changes)
        };
        let total = || [" 3 files changed, 9 insertions(+)".to_string()];
        let lines: Vec<String> = rows()
            .map(|(path, change)| format!(" {path:70} | {change}"))
            .chain(total())
            .collect();
        let rows = rows()
            .map(|(path, change)| format!("{path} | {}", change.trim()))
            .chain(total());
        Case::new("git diff --stat", &lines, rows.collect())
    });
    round_trip("paths", cases, invert);
}

#[test]
fn long_status() {
    let changes = vec(
        (
            select(&["modified:", "new file:", "deleted:", "renamed:"][..]),
            values::paths(),
        ),
        1..4,
    );
    let cases = (changes, values::paths()).prop_map(|(changes, untracked)| {
        let plain = |text: &str| (text.to_string(), (String::new(), text.to_string()));
        let mut printed = vec![plain("On branch main"), plain("Changes to be committed:")];
        for (label, paths) in changes {
            for path in paths {
                let from = if label == "renamed:" {
                    "old.txt -> "
                } else {
                    ""
                };
                let path = format!("{from}{}", as_git_prints(&path, &['"', '\\']));
                printed.push((format!("\t{label:12}{path}"), (label.into(), path)));
            }
        }
        printed.extend([plain(""), plain("Untracked files:")]);
        for path in untracked
            .iter()
            .map(|path| as_git_prints(path, &['"', '\\']))
        {
            printed.push((format!("\t{path}"), (String::new(), path)));
        }
        let (lines, rows): (Vec<_>, Vec<_>) = printed.into_iter().unzip();
        Case::new("git status", &lines, rows)
    });
    round_trip("paths", cases, invert_status);
}
