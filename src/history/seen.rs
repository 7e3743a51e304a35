//! A text that the reader has seen, and the two ways to find a line in it: by its number and by its first words.

use super::lines::{self, HashedLine, View};
use crate::{document::Segment, text::gutter::Gutter};
use std::{cell::OnceCell, ops::RangeInclusive};

pub struct Seen<'t> {
    pub segment: &'t Segment<'t>,
    pub lines: Vec<HashedLine<'t>>,
    /// Most texts are never searched, so these are sorted on first use.
    openings: OnceCell<Vec<Opening<'t>>>,
    numbering: OnceCell<Numbering<'t>>,
}

/// One way to read a line.
pub struct Opening<'t> {
    /// Less its indentation.
    words: &'t str,
    pub line: usize,
    pub view: View,
}

/// A line that starts with a number, whether or not its neighbours count with it.
pub struct NumberedLine<'t> {
    pub number: u32,
    pub body: &'t str,
    pub line: usize,
}

#[derive(Default)]
struct Numbering<'t> {
    lines: Vec<NumberedLine<'t>>,
    unknown: Vec<RangeInclusive<u32>>,
}

impl<'t> Seen<'t> {
    pub fn of(segment: &'t Segment<'t>) -> Self {
        Self {
            segment,
            lines: lines::of(segment),
            openings: OnceCell::new(),
            numbering: OnceCell::new(),
        }
    }

    /// The lines that begin with `quote`, after any number, sign and indentation. A reader may think of hidden ones too.
    pub fn beginning_with(&self, quote: &str) -> impl Iterator<Item = &Opening<'t>> {
        let openings = self.openings.get_or_init(|| openings(&self.lines));
        let first = openings.partition_point(|opening| opening.words < quote);
        openings[first..]
            .iter()
            .take_while(move |opening| opening.words.starts_with(quote))
    }

    /// The lines with these numbers, in their order. Hidden ones count, since their reference gives their numbers.
    pub fn numbered(&self, numbers: RangeInclusive<u32>) -> &[NumberedLine<'t>] {
        let lines = &self.numbering().lines;
        let start = lines.partition_point(|line| line.number < *numbers.start());
        let end = lines.partition_point(|line| line.number <= *numbers.end());
        &lines[start..end]
    }

    /// The numbers that stand in references which the text came with.
    pub fn unknown_numbers(&self) -> &[RangeInclusive<u32>] {
        &self.numbering().unknown
    }

    pub fn numbered_line(&self, line: usize) -> Option<NumberedLine<'t>> {
        let gutter = Gutter::of(self.lines[line].read_as(View::Printed)?)?;
        Some(NumberedLine {
            number: gutter.number,
            body: gutter.body,
            line,
        })
    }

    fn numbering(&self) -> &Numbering<'t> {
        self.numbering.get_or_init(|| {
            let mut numbering = Numbering::default();
            for (at, line) in self.lines.iter().enumerate() {
                numbering.lines.extend(self.numbered_line(at));
                if line.is_reference() {
                    numbering.unknown.extend(numbers_in(line.text));
                }
            }
            numbering.lines.sort_by_key(|line| line.number);
            numbering
        })
    }
}

fn openings<'t>(lines: &[HashedLine<'t>]) -> Vec<Opening<'t>> {
    let mut openings = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        for view in View::ALL {
            let is_same_as_plain = view == View::Printed && line.number.is_none();
            if !is_same_as_plain && let Some(text) = line.read_as(view) {
                openings.push(Opening {
                    words: text.trim_start(),
                    line: at,
                    view,
                });
            }
        }
    }
    openings.sort_unstable_by_key(|opening| opening.words);
    openings
}

/// The `3-9` of `[lines 3-9 same as …]`.
fn numbers_in(reference: &str) -> Option<RangeInclusive<u32>> {
    let (numbers, _) = reference.strip_prefix("[lines ")?.split_once(' ')?;
    let (first, last) = numbers.split_once('-')?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}
