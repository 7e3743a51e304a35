//! The part of a saved original that a reader asks for.

use super::originals::Original;
use regex::bytes::Regex;
use std::{
    io::{self, BufRead, BufReader, Write},
    ops::RangeInclusive,
};

#[derive(Default)]
pub struct Selection {
    pub lines: Option<RangeInclusive<usize>>,
    /// Matching lines are written with their numbers.
    pub pattern: Option<Regex>,
}

impl Selection {
    /// Writes the selected lines, and says whether there were any. The original counts the redactions in them.
    pub fn copy(&self, original: &mut Original, out: &mut impl Write) -> io::Result<bool> {
        let is_whole = self.lines.is_none() && self.pattern.is_none();
        if is_whole && original.redactions.is_empty() {
            io::copy(&mut original.text, out)?;
            return Ok(true);
        }
        let wanted = self.lines.clone().unwrap_or(1..=usize::MAX);
        let mut text = BufReader::new(&original.text);
        let mut line = Vec::new();
        let mut found = false;
        for number in 1..=*wanted.end() {
            line.clear();
            if text.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if !wanted.contains(&number) {
                continue;
            }
            if let Some(pattern) = &self.pattern {
                if !pattern.is_match(line.trim_ascii_end()) {
                    continue;
                }
                write!(out, "{number}:")?;
            }
            original.redactions.give(number as u64);
            out.write_all(&line)?;
            found = true;
        }
        Ok(found)
    }
}
