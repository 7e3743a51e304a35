//! The width of the terminal, for programs that pad each line to it and write no line breaks.

use crate::text::line::Line;
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthStr;

const PLAUSIBLE_WIDTHS: RangeInclusive<usize> = 40..=400;
/// Fewer frames could share a divisor by chance.
const FEWEST_FRAMES: usize = 3;
const ERASE_ROW: &str = "\x1b[2K";

/// The greatest width of which nearly all erased frames are a multiple, if some take several rows.
pub fn infer(lines: &[Line]) -> Option<usize> {
    let mut lengths = Vec::new();
    for line in lines
        .iter()
        .filter(|line| line.text.len() > 2 * PLAUSIBLE_WIDTHS.start())
    {
        if !line.text.contains(ERASE_ROW) {
            continue;
        }
        // What follows the last carriage return is not erased, and so not padded.
        let erased = line.text.rsplit_once('\r').map_or("", |(erased, _)| erased);
        for frame in erased.split('\r') {
            let length: usize = anstream::adapter::strip_str(frame)
                .map(UnicodeWidthStr::width)
                .sum();
            if length >= *PLAUSIBLE_WIDTHS.start() {
                lengths.push(length);
            }
        }
    }
    if lengths.len() < FEWEST_FRAMES {
        return None;
    }
    let longest = *lengths.iter().max()?;
    let fits = |width: &usize| {
        lengths.iter().filter(|&length| length % width == 0).count() * 10 >= lengths.len() * 9
    };
    PLAUSIBLE_WIDTHS
        .rev()
        .find(fits)
        .filter(|width| longest >= 2 * width)
}
