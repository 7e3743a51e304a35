//! What a shape or a rule may propose. It changes nothing itself: the sheet checks each edit and applies it.

use crate::text::line::Line;
use std::{fmt, ops::Range};

pub struct Edit<'a, 'r> {
    pub kind: Kind,
    pub rule: Rule<'r>,
    /// The lines of the sheet that are replaced. Edits of one batch are in order and do not overlap.
    pub range: Range<usize>,
    pub with: Vec<Line<'a>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Lines or parts of them go. If one reports trouble, a line that stays must say this.
    Noise(Gist),
    /// The same content in fewer tokens.
    Factor,
    /// Content goes, and a marker counts it.
    Cut,
    /// A trusted filter of the user's asks for it, so it may touch anything but a file.
    Trusted,
}

/// What a line that reports trouble has to say.
#[derive(Clone, Debug, PartialEq)]
pub enum Gist {
    /// All of its words.
    Words,
    /// Only which test it is about.
    Name(String),
    /// Only that there is trouble: it is fixed advice, a running count or quoted source.
    Trouble,
}

/// Who proposes an edit: a shape, or a numbered rule of a filter.
#[derive(Clone, Copy)]
pub struct Rule<'r> {
    pub name: &'r str,
    pub number: Option<usize>,
}

impl<'r> From<&'r str> for Rule<'r> {
    fn from(name: &'r str) -> Self {
        Self { name, number: None }
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.number {
            Some(number) => write!(out, "{} rule {number}", self.name),
            None => out.write_str(self.name),
        }
    }
}

impl<'a, 'r> Edit<'a, 'r> {
    pub fn noise(rule: &'r str, gist: Gist, range: Range<usize>, with: Vec<Line<'a>>) -> Self {
        Self {
            kind: Kind::Noise(gist),
            rule: rule.into(),
            range,
            with,
        }
    }

    /// The line `at` goes as noise.
    pub fn remove_line(rule: &'r str, gist: Gist, at: usize) -> Self {
        Self::noise(rule, gist, at..at + 1, Vec::new())
    }

    /// The line `at` loses its noise, and `with` is what remains.
    pub fn reword_line(rule: &'r str, at: usize, with: Line<'a>) -> Self {
        Self::noise(rule, Gist::Words, at..at + 1, vec![with])
    }

    pub fn factor(rule: &'r str, range: Range<usize>, with: Vec<Line<'a>>) -> Self {
        Self {
            kind: Kind::Factor,
            rule: rule.into(),
            range,
            with,
        }
    }

    pub fn cut(rule: &'r str, range: Range<usize>, with: Vec<Line<'a>>) -> Self {
        Self {
            kind: Kind::Cut,
            rule: rule.into(),
            range,
            with,
        }
    }
}
