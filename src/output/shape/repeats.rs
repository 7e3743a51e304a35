//! A line that follows itself is said once, with its count.

use super::{Found, scan};
use crate::{
    output::sheet::Sheet,
    text::line::{Hold, Line},
};

/// A pair is quicker to read than a count.
const FEWEST_TIMES: usize = 3;
/// The repeats must hold more bytes than this to be worth a count.
const WORTHWHILE_BYTES: usize = 80;

pub fn apply(sheet: &mut Sheet) -> bool {
    // A program's own counts could not be told from ours.
    if sheet
        .lines()
        .iter()
        .any(|line| line.text.ends_with(" times]"))
    {
        return false;
    }
    sheet.apply(scan(sheet.lines(), Hold::Answer, |lines| {
        Some(count(lines))
    }))
}

fn count<'a>(lines: &[Line<'a>]) -> Found<'a> {
    let first = &lines[0];
    let times = lines
        .iter()
        .take_while(|line| line.text == first.text && line.mark.crlf == first.mark.crlf)
        .count();
    let is_worthwhile =
        times >= FEWEST_TIMES && first.text.trim().len() * (times - 1) > WORTHWHILE_BYTES;
    // A diff's header counts its lines.
    if !is_worthwhile || first.mark.part.is_of_diff() {
        return Found::nothing(times);
    }
    let counted = first.with(format!("{} [repeated {times} times]", first.text));
    Found::factored("repeats", times, vec![counted])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        output::tests::{numbered, sheet},
        text::line,
    };

    fn counts(length: usize, times: usize) -> bool {
        apply(&mut sheet(&("x".repeat(length) + "\n").repeat(times)))
    }

    #[test]
    fn equal_lines_are_counted() {
        let text = "waiting for the database\n".repeat(9) + "ready\n";
        let mut sheet = sheet(&text);
        apply(&mut sheet);
        assert_eq!(
            line::join(sheet.lines()),
            "waiting for the database [repeated 9 times]\nready\n"
        );
    }

    #[test]
    fn lines_that_differ_in_a_number_stay() {
        assert!(!apply(&mut sheet(&numbered(
            9,
            "waiting for the database #"
        ))));
    }

    #[test]
    fn it_takes_three_lines() {
        assert!(!counts(100, FEWEST_TIMES - 1));
        assert!(counts(100, FEWEST_TIMES));
    }

    #[test]
    fn the_repeats_must_hold_enough_bytes() {
        assert!(!counts(1, 1 + WORTHWHILE_BYTES));
        assert!(counts(1, 2 + WORTHWHILE_BYTES));
    }
}
