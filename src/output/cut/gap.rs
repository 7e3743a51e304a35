//! The marker that stands where lines were cut.

use crate::{
    output::{edit::Edit, runs},
    text::line::{self, Hold, Line, Mark, Part, Rank, counted},
};
use std::ops::{Range, RangeInclusive};

/// `[3 lines cut: 7-9]`, with the numbers of the lines in the input where those are known.
pub fn text(count: usize, numbers: Option<RangeInclusive<u32>>) -> String {
    let lines = counted(count, "lines");
    match numbers {
        Some(numbers) => format!("[{lines} cut: {}-{}]", numbers.start(), numbers.end()),
        None => format!("[{lines} cut]"),
    }
}

/// The most bytes that a marker among `lines` can take, with its line ending.
pub(super) fn largest_marker(lines: &[Line]) -> usize {
    let last_origin = lines.iter().map(|line| line.mark.origin).max().unwrap_or(0);
    let last = last_origin.max(lines.len() as u32);
    // A count of one would drop the plural's letter.
    text(last.max(2) as usize, Some(last..=last)).len() + 1
}

/// Replaces each run of lines that are not `kept` with a marker, unless the marker is the longer.
pub(super) fn edits<'a>(
    lines: &[Line<'a>],
    kept: &[bool],
    rule: &'static str,
) -> Vec<Edit<'a, 'static>> {
    let mut edits = Vec::new();
    for range in runs::matching(kept, |&is_kept| !is_kept) {
        let going = &lines[range.clone()];
        let marker = marker(going, lines.get(range.end));
        if is_whole_diff_body(lines, &range) {
            // The header has the counts, so it needs only the range.
            let header = &lines[range.start - 1];
            let first = marker.mark.origin;
            let last = first + marker.mark.cut - 1;
            let mut header = header.with(format!("{} [cut: {first}-{last}]", header.text));
            header.mark.cut = marker.mark.cut;
            edits.push(Edit::cut(rule, range.start - 1..range.end, vec![header]));
        } else if line::size(going) > marker.size() || going.iter().any(is_marker) {
            edits.push(Edit::cut(rule, range, vec![marker]));
        }
    }
    edits
}

fn is_whole_diff_body(lines: &[Line], range: &Range<usize>) -> bool {
    let is_body = |line: &Line| matches!(line.mark.part, Part::Context | Part::Change);
    let above = lines[..range.start].last();
    above.is_some_and(|header| header.mark.part == Part::DiffFile)
        && lines[range.clone()].iter().all(is_body)
        && !lines.get(range.end).is_some_and(is_body)
}

fn is_marker(line: &Line) -> bool {
    line.mark.part == Part::Gap
}

fn marker(going: &[Line], next: Option<&Line>) -> Line<'static> {
    // An earlier marker that goes passes on its count.
    let length = |line: &Line| if is_marker(line) { line.mark.cut } else { 1 };
    let mut count: u32 = going.iter().map(length).sum();
    let first = going.iter().map(|line| line.mark.origin).min().unwrap_or(0);
    let mut numbers = None;
    if first > 0 {
        let own_end = going
            .iter()
            .map(|line| line.mark.origin + length(line))
            .max();
        // A shape may have put many lines of the input on the last one, so the gap runs up to what follows it.
        let end = own_end
            .max(next.map(|next| next.mark.origin))
            .unwrap_or(first);
        count = count.max(end - first);
        numbers = Some(first..=end - 1);
    }
    Line {
        text: text(count as usize, numbers).into(),
        mark: Mark {
            origin: first,
            cut: count,
            hold: Hold::Settled,
            rank: Rank::Plain,
            part: Part::Gap,
            ..Mark::default()
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::lines;

    #[test]
    fn a_marker_gives_the_numbers_in_the_input() {
        let mut lines = lines("a\nb\nc\nd\n");
        assert_eq!(marker(&lines[1..2], lines.get(2)).text, "[1 line cut: 2-2]");
        lines[3].mark.origin = 9;
        assert_eq!(
            marker(&lines[1..3], lines.get(3)).text,
            "[7 lines cut: 2-8]"
        );
        lines[0].mark.origin = 0;
        assert_eq!(marker(&lines[..2], None).text, "[2 lines cut]");
    }

    #[test]
    fn lines_no_longer_than_their_marker_stay() {
        let is_cut = |length| !edits(&lines(&"x".repeat(length)), &[false], "test").is_empty();
        let marker = "[1 line cut: 1-1]".len();
        assert!(!is_cut(marker));
        assert!(is_cut(marker + 1));
    }
}
