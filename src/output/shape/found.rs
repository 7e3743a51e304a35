//! Walks an output for a shape, and gathers what the shape makes of each block.

use crate::{
    output::{
        edit::{Edit, Kind},
        runs,
    },
    text::line::{Hold, Line, Part, Rank},
};

/// A new layout must save this many bytes, and one part in `WORTHWHILE_SHARE`, to be worth learning.
const WORTHWHILE_BYTES: usize = 24;
const WORTHWHILE_SHARE: usize = 16;
/// A run of spaces or of one sign is about one token, however long it is. So is a line break.
const BYTES_PER_TOKEN: usize = 4;

/// What a shape makes of the lines at the start of a slice. The ranges of its edits count from there.
pub struct Found<'a> {
    pub length: usize,
    pub edits: Vec<Edit<'a, 'static>>,
}

impl<'a> Found<'a> {
    /// Lines that are to stay as they are.
    pub fn nothing(length: usize) -> Self {
        Self {
            length,
            edits: Vec::new(),
        }
    }

    pub fn factored(rule: &'static str, length: usize, with: Vec<Line<'a>>) -> Self {
        Self {
            length,
            edits: vec![Edit::factor(rule, 0..length, with)],
        }
    }

    /// A factoring of `old`, unless the gain is too small for a new layout.
    pub fn if_worthwhile(rule: &'static str, old: &[Line], with: Vec<Line<'a>>) -> Self {
        let before = weight(old);
        let gain = before.saturating_sub(weight(&with));
        if gain < WORTHWHILE_BYTES || gain * WORTHWHILE_SHARE < before {
            return Self::nothing(old.len());
        }
        Self::factored(rule, old.len(), with)
    }
}

/// Offers `find` each position among the lines that are held no tighter than `hold`.
pub fn scan<'a>(
    lines: &[Line<'a>],
    hold: Hold,
    mut find: impl FnMut(&[Line<'a>]) -> Option<Found<'a>>,
) -> Vec<Edit<'a, 'static>> {
    let mut edits = Vec::new();
    for run in runs::matching(lines, |line| line.mark.hold <= hold) {
        let mut at = run.start;
        while at < run.end {
            let found = find(&lines[at..run.end]).unwrap_or(Found::nothing(1));
            // A shape cannot see past its run, so it cannot tell whether the next line would read as one of its rows.
            let is_end_unclear =
                at + found.length >= run.end && lines.get(run.end).is_some_and(may_read_as_row);
            for mut edit in found.edits {
                if is_end_unclear && edit.kind == Kind::Factor {
                    continue;
                }
                edit.range = at + edit.range.start..at + edit.range.end;
                edits.push(edit);
            }
            at += found.length.max(1);
        }
    }
    edits
}

fn may_read_as_row(line: &Line) -> bool {
    !line.is_blank() && line.mark.part == Part::Body
}

/// Ends a new layout with a blank line, so that the line after the first `length` does not read as a part of it.
pub fn close<'a>(out: &mut Vec<Line<'a>>, lines: &[Line<'a>], length: usize) {
    if lines.get(length).is_some_and(|next| !next.is_blank()) {
        out.push(lines[length - 1].settled("", Rank::Plain, Part::Body));
    }
}

/// The size of `lines` in bytes, less what costs no tokens.
fn weight(lines: &[Line]) -> usize {
    let mut weight = 0;
    for line in lines {
        for run in line
            .text
            .as_bytes()
            .chunk_by(|a, b| a == b && !a.is_ascii_alphanumeric())
        {
            weight += run.len().min(BYTES_PER_TOKEN);
        }
        weight += BYTES_PER_TOKEN;
    }
    weight
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::lines;

    fn is_worthwhile(weight: usize, gain: usize) -> bool {
        let old = "x".repeat(weight - BYTES_PER_TOKEN);
        !Found::if_worthwhile("test", &lines(&old), lines(&old[gain..]))
            .edits
            .is_empty()
    }

    #[test]
    fn a_layout_must_save_enough_bytes() {
        assert!(!is_worthwhile(100, WORTHWHILE_BYTES - 1));
        assert!(is_worthwhile(100, WORTHWHILE_BYTES));
    }

    #[test]
    fn a_layout_must_save_a_large_enough_share() {
        assert!(!is_worthwhile(100 * WORTHWHILE_SHARE, 99));
        assert!(is_worthwhile(100 * WORTHWHILE_SHARE, 100));
    }

    #[test]
    fn a_run_of_one_sign_weighs_one_token_at_most() {
        let weights = ["---", "----", "-----"].map(|text| weight(&lines(text)));
        assert_eq!(weights, [7, 8, 8]);
    }

    #[test]
    fn nothing_is_factored_right_above_a_held_line() {
        let edits_above = |text| {
            let mut lines = lines(text);
            lines[1].mark.hold = Hold::Exact;
            scan(&lines, Hold::Free, |_| {
                Some(Found::factored("test", 1, Vec::new()))
            })
            .len()
        };
        assert_eq!(edits_above("row\nheld\n"), 0);
        assert_eq!(edits_above("row\n\n"), 1);
    }
}
