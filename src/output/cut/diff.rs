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
        let (added, removed) = changes(&lines[file.clone()]);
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
        let own = &lines[file.clone()];
        let (added, removed) = changes(own);
        let is_whole = own
            .iter()
            .any(|line| line.text.starts_with("@@ -0,0 ") || line.text.contains(" +0,0 @@"));
        let tier = if sets::GENERATED_FILE.is_match(&own[0].text)
            || (is_whole && added == 0 && removed > 0)
        {
            Tier::Passing
        } else if is_whole && sets::DATA_FILE.is_match(&own[0].text) {
            Tier::Ordinary
        } else if is_whole {
            Tier::NewFile
        } else {
            Tier::Edit
        };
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

fn changes(lines: &[Line]) -> (usize, usize) {
    let count = |sign| {
        lines
            .iter()
            .filter(|line| line.mark.part == Part::Change && line.text.starts_with(sign))
            .count()
    };
    (count('+'), count('-'))
}
