//! Very long lines give up their middle before other lines are cut.

use super::MARKER_BYTES;
use crate::{
    output::{edit::Edit, sheet::Sheet},
    text::line::{Hold, Line},
};

/// A line longer than this is likely to be data, whose ends show what it is.
const LONG_LINE: usize = 2000;
/// Ordinary lines are sure of only one part in this many of the limit, and no line is clipped to less than that.
const ORDINARY_SHARE: usize = 4;
/// The start of a line says more than its end, which gets one part in this many.
const TAIL_SHARE: usize = 4;

/// The most bytes that an ordinary line has, under a limit of `limit`.
pub fn ordinary_length(limit: usize) -> usize {
    LONG_LINE.min(limit / ORDINARY_SHARE)
}

pub fn clip(sheet: &mut Sheet, limit: usize) {
    let room = room_for_each(sheet.lines(), limit);
    let mut edits = Vec::new();
    for (at, line) in sheet.lines().iter().enumerate() {
        if line.mark.hold != Hold::Exact && line.text.len() > room + MARKER_BYTES {
            edits.push(Edit::cut(
                "long line",
                at..at + 1,
                vec![clipped(line, room)],
            ));
        }
    }
    sheet.apply(edits);
}

/// Long lines share what the others leave.
fn room_for_each(lines: &[Line], limit: usize) -> usize {
    let is_long = |line: &&Line| line.text.len() > LONG_LINE;
    let long = lines.iter().filter(is_long).count();
    let others: usize = lines
        .iter()
        .filter(|line| !is_long(line))
        .map(Line::size)
        .sum();
    let left = limit.saturating_sub(others + long * MARKER_BYTES);
    let shared = left.max(limit - limit.div_ceil(ORDINARY_SHARE));
    (shared / long.max(1)).max(ordinary_length(limit))
}

fn clipped<'a>(line: &Line<'a>, room: usize) -> Line<'a> {
    let text = &line.text;
    let head = text.floor_char_boundary(room - room.div_ceil(TAIL_SHARE));
    let tail = text.floor_char_boundary(text.len() - room / TAIL_SHARE);
    let mut clipped = line.with(format!(
        "{}[{} bytes cut]{}",
        &text[..head],
        tail - head,
        &text[tail..]
    ));
    clipped.mark.cut += 1;
    clipped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::{lines, sheet};

    #[test]
    fn a_line_keeps_more_of_its_start_than_of_its_end() {
        assert_eq!(
            clipped(&lines("0123456789abcdef")[0], 8).text,
            "012345[8 bytes cut]ef"
        );
        assert_eq!(clipped(&lines("éééééééé")[0], 4).text, "é[12 bytes cut]é");
    }

    #[test]
    fn only_long_lines_divide_the_room() {
        let room = |length| room_for_each(&lines(&("x".repeat(length) + "\n").repeat(2)), 4000);
        assert_eq!(room(LONG_LINE), 3000);
        assert_eq!(room(LONG_LINE + 1), 2000 - MARKER_BYTES);
    }

    #[test]
    fn a_line_is_clipped_only_if_that_pays_for_its_marker() {
        let is_clipped = |length| {
            let text = "x".repeat(length);
            let mut sheet = sheet(&text);
            clip(&mut sheet, 400);
            sheet.lines()[0].mark.cut > 0
        };
        assert!(!is_clipped(300 + MARKER_BYTES));
        assert!(is_clipped(300 + MARKER_BYTES + 1));
    }
}
