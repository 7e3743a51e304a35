//! The part of a saved original that a reader asks for.

use regex::bytes::Regex;
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    ops::RangeInclusive,
};

#[derive(Default)]
pub struct Selection {
    pub lines: Option<RangeInclusive<usize>>,
    /// Matching lines are written with their numbers.
    pub pattern: Option<Regex>,
}

impl Selection {
    /// Writes the selected lines, and says whether there were any.
    pub fn copy(&self, mut original: impl Read, out: &mut impl Write) -> io::Result<bool> {
        if self.lines.is_none() && self.pattern.is_none() {
            return io::copy(&mut original, out).map(|_| true);
        }
        let wanted = self.lines.clone().unwrap_or(1..=usize::MAX);
        let (mut original, mut line, mut found) = (BufReader::new(original), Vec::new(), false);
        for number in 1..=*wanted.end() {
            line.clear();
            if original.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if wanted.contains(&number)
                && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(line.trim_ascii_end()))
            {
                if self.pattern.is_some() {
                    write!(out, "{number}:")?;
                }
                out.write_all(&line)?;
                found = true;
            }
        }
        Ok(found)
    }
}
