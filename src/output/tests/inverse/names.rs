//! The names of `ls`, side by side.

use super::{Case, round_trip, values};
use proptest::{collection::btree_set, prelude::*};

/// The words of a line, as a shell splits them.
pub fn split(line: &str) -> Vec<String> {
    let mut names = vec![String::new()];
    let mut is_quoted = false;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        let last = names.len() - 1;
        match character {
            '\'' => is_quoted = !is_quoted,
            ' ' if !is_quoted => names.push(String::new()),
            '\\' if !is_quoted => names[last].extend(characters.next()),
            _ => names[last].push(character),
        }
    }
    names
}

fn invert(output: &str) -> Vec<String> {
    let is_whole = |line: &str| line.ends_with(':') || line.starts_with("ls: ");
    output
        .lines()
        .flat_map(|line| {
            if is_whole(line) {
                vec![line.into()]
            } else {
                split(line)
            }
        })
        .collect()
}

fn names() -> impl Strategy<Value = Vec<String>> {
    let name = (
        values::mostly(&["", "a", "b", "c"], &[" ", "'"]),
        values::name(),
        values::mostly(&[""], &[":", " "]),
    );
    btree_set(
        name.prop_map(|(start, name, end)| format!("{start}{name}{end}")),
        0..60,
    )
    .prop_map(Vec::from_iter)
}

#[test]
fn one_folder() {
    let after = values::after(&["ls: cannot access 'x y': No such file or directory"]);
    let cases = (names(), after).prop_map(|(mut lines, after)| {
        lines.extend(after);
        Case::new("ls -A", &lines, lines.clone())
    });
    round_trip("names", cases, invert);
}

#[test]
fn several_folders() {
    let cases = prop::collection::vec((values::name(), names()), 1..4).prop_map(|folders| {
        let mut lines = Vec::new();
        for (folder, names) in folders {
            lines.push(format!("./{folder}:"));
            lines.extend(names);
            lines.push(String::new());
        }
        lines.pop();
        Case::new("ls -R", &lines, lines.clone())
    });
    round_trip("names", cases, invert);
}
