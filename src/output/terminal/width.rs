//! The width of the terminal, for programs that pad each line to it and write no line breaks.

use crate::text::line::Line;
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthStr;

const PLAUSIBLE_WIDTHS: RangeInclusive<usize> = 40..=400;
/// Fewer frames could share a divisor by chance.
const FEWEST_FRAMES: usize = 3;
/// The share of frames that must fit a width. A wide character at the margin pushes a few of them over.
const FITTING_PERCENT: usize = 90;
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
        let fitting = lengths
            .iter()
            .filter(|length| length.is_multiple_of(*width));
        fitting.count() * 100 >= lengths.len() * FITTING_PERCENT
    };
    PLAUSIBLE_WIDTHS
        .rev()
        .find(fits)
        .filter(|width| longest >= 2 * width)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::lines;

    fn width_of(lengths: &[usize]) -> Option<usize> {
        let frame = |length: &usize| "x".repeat(*length) + "\r" + ERASE_ROW;
        infer(&lines(&lengths.iter().map(frame).collect::<String>()))
    }

    #[test]
    fn a_width_needs_enough_frames() {
        assert_eq!(width_of(&[61, 122]), None);
        assert_eq!(width_of(&[61, 122, 61]), Some(61));
    }

    #[test]
    fn nine_frames_in_ten_must_fit() {
        let with_misfit =
            |fitting: usize| width_of(&[vec![61; fitting - 1], vec![122, 97]].concat());
        assert_eq!(with_misfit(8), None);
        assert_eq!(with_misfit(9), Some(61));
    }
}
