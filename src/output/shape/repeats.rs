//! A line that follows itself is said once, with its count.

use super::{Found, scan};
use crate::{output::sheet::Sheet, text::line::Hold};

const FEWEST_TIMES: usize = 3;
/// The count costs about as much as this many bytes of the line.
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
    let edits = scan(sheet.lines(), Hold::Answer, |lines| {
        let first = &lines[0];
        let times = lines
            .iter()
            .take_while(|line| line.text == first.text && line.mark.crlf == first.mark.crlf)
            .count();
        let is_worthwhile =
            times >= FEWEST_TIMES && first.text.trim().len() * (times - 1) > WORTHWHILE_BYTES;
        // A diff's header counts its lines.
        if !is_worthwhile || first.mark.part.is_of_diff() {
            return Some(Found::nothing(times));
        }
        Some(Found::factored(
            "repeats",
            times,
            vec![first.with(format!("{} [repeated {times} times]", first.text))],
        ))
    });
    sheet.apply(edits)
}
