//! A diff over the budget: every file keeps its name and counts, and the room is spread over the files.

use super::priority::{Priority, Tier};
use crate::{
    output::{edit::Edit, sheet::Sheet},
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use std::ops::Range;

/// Each file gets this many lines in its turn, since fewer would not be worth a marker.
const LINES_A_TURN: usize = 8;

/// Adds `(+12 -3)` to each file's header, unless an earlier cut has.
pub fn count_changes(sheet: &mut Sheet) {
    let lines = sheet.lines();
    let mut edits = Vec::new();
    for file in files(lines) {
        let header = &lines[file.start];
        if header.mark.rank == Rank::Summary || header.mark.hold == Hold::Exact {
            continue;
        }
        let Changes { added, removed } = Changes::of(&lines[file.clone()]);
        let mut counted = header.with(format!("{} (+{added} -{removed})", header.text));
        counted.mark.rank = Rank::Summary;
        edits.push(Edit::factor(
            "diff counts",
            file.start..file.start + 1,
            vec![counted],
        ));
    }
    sheet.apply(edits);
}

/// Edits come before new source, and that before data, lockfiles and what was deleted.
pub fn prioritise(lines: &[Line], priorities: &mut [Priority]) {
    for file in files(lines) {
        let tier = tier_of(&lines[file.clone()]);
        priorities[file.start] = Priority {
            tier: Tier::DiffFile,
            order: 0,
        };
        for (position, at) in file.skip(1).enumerate() {
            priorities[at] = Priority {
                tier,
                order: (position / LINES_A_TURN) as u32,
            };
        }
    }
}

fn tier_of(file: &[Line]) -> Tier {
    let header = &file[0].text;
    if sets::GENERATED_FILE.is_match(header) {
        return Tier::Passing;
    }
    let has_empty_side =
        |line: &Line| line.text.starts_with("@@ -0,0 ") || line.text.contains(" +0,0 @@");
    if !file.iter().any(has_empty_side) {
        return Tier::Edit;
    }
    let Changes { added, removed } = Changes::of(file);
    if added == 0 && removed > 0 {
        Tier::Passing
    } else if sets::DATA_FILE.is_match(header) {
        Tier::Ordinary
    } else {
        Tier::NewFile
    }
}

fn files(lines: &[Line]) -> Vec<Range<usize>> {
    let mut files = Vec::new();
    for start in (0..lines.len()).filter(|&at| lines[at].mark.part == Part::DiffFile) {
        let is_body =
            |line: &&Line| matches!(line.mark.part, Part::Context | Part::Change | Part::Gap);
        let body = lines[start + 1..]
            .iter()
            .take_while(is_body)
            .take_while(|line| !line.text.starts_with("commit "));
        files.push(start..start + 1 + body.count());
    }
    files
}

struct Changes {
    added: usize,
    removed: usize,
}

impl Changes {
    fn of(lines: &[Line]) -> Self {
        let count = |sign| {
            let changed = lines.iter().filter(|line| line.mark.part == Part::Change);
            changed.filter(|line| line.text.starts_with(sign)).count()
        };
        Self {
            added: count('+'),
            removed: count('-'),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        cut::priority,
        shape,
        tests::{numbered, sheet},
    };

    fn priorities(name: &str, hunk: &str) -> Vec<Priority> {
        let text = format!("diff --git a/{name} b/{name}\n{hunk}");
        let mut sheet = sheet(&text);
        shape::diff::mark(&mut sheet);
        priority::of(sheet.lines())
    }

    #[test]
    fn edits_come_before_new_source_data_and_deletions() {
        let tier = |name, hunk| priorities(name, hunk)[2].tier;
        assert_eq!(tier("a.rs", "@@ -1 +1 @@\n-a\n+b\n"), Tier::Edit);
        assert_eq!(tier("a.rs", "@@ -0,0 +1 @@\n+b\n"), Tier::NewFile);
        assert_eq!(tier("a.csv", "@@ -0,0 +1 @@\n+b\n"), Tier::Ordinary);
        assert_eq!(tier("a.rs", "@@ -1 +0,0 @@\n-a\n"), Tier::Passing);
        assert_eq!(tier("Cargo.lock", "@@ -1 +1 @@\n-a\n+b\n"), Tier::Passing);
    }

    #[test]
    fn a_files_second_turn_begins_after_eight_lines() {
        let priorities = priorities("a.rs", &format!("@@ -0,0 +1,20 @@\n{}", numbered(20, "+#")));
        assert_eq!(priorities[LINES_A_TURN].order, 0);
        assert_eq!(priorities[LINES_A_TURN + 1].order, 1);
    }
}
