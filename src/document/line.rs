//! A line of output with what is known about it: where it came from, who may change it and how much it matters.

use crate::pattern::sets;
use std::borrow::Cow;

#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub text: Cow<'a, str>,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    /// The number of the line in the input, from 1; 0 when it is not known.
    pub origin: u32,
    /// How many lines of the input were cut in favour of this one.
    pub cut: u32,
    pub hold: Hold,
    pub rank: Rank,
    pub part: Part,
    /// The line ends in CR LF, and that is worth telling the reader.
    pub crlf: bool,
}

/// How far a line is protected from later steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Hold {
    #[default]
    Free,
    /// A rule kept it: it stays where it is, unless it is part of a stack trace or code frame.
    Kept,
    /// A shape wrote it: only the budget can remove it.
    Settled,
    /// File contents: nothing touches it.
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Rank {
    /// To be judged by its words.
    #[default]
    Unread,
    /// Ordinary, or part of an answer, in which "error" is only a word.
    Plain,
    Warning,
    Failure,
    Summary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Part {
    #[default]
    Body,
    /// Names the file or folder of the rows that follow.
    Heading,
    /// Makes sense only under its heading.
    Row,
    /// Names a failure, whose details follow.
    Title,
    /// Names a failure in a closing list.
    Listed,
    /// Ends the details of a failure.
    Close,
    /// Opens an entry of a log that was folded.
    Entry,
    /// Stands for lines that the budget cut.
    Gap,
}

impl<'a> Line<'a> {
    /// The same line in other words.
    pub fn with(&self, text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), mark: self.mark }
    }

    /// A shape's final text for this line.
    pub fn settled(&self, text: impl Into<Cow<'a, str>>, rank: Rank, part: Part) -> Self {
        Self { text: text.into(), mark: Mark { hold: Hold::Settled, rank, part, ..self.mark } }
    }

    /// The text from byte `start` on, still borrowed if it was.
    pub fn from(&self, start: usize) -> Cow<'a, str> {
        slice(&self.text, start..self.text.len())
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// The rank, judged now if no step has set it.
    pub fn rank(&mut self) -> Rank {
        if self.mark.rank == Rank::Unread {
            self.mark.rank = Rank::of(&self.text);
        }
        self.mark.rank
    }
}

impl Rank {
    pub fn of(text: &str) -> Self {
        match () {
            _ if !sets::TROUBLE.is_match(text) || sets::HARMLESS.is_match(text) => Self::Plain,
            _ if sets::FAILURE.is_match(text) => Self::Failure,
            _ => Self::Warning,
        }
    }
}

/// The lines of `text`, numbered from `first`, each without its line ending.
pub fn split(text: &str, first: u32) -> impl Iterator<Item = Line<'_>> {
    text.split_inclusive('\n').zip(first..).map(|(line, origin)| {
        let crlf = line.ends_with("\r\n");
        let text = line.strip_suffix(if crlf { "\r\n" } else { "\n" }).unwrap_or(line);
        Line { text: text.into(), mark: Mark { origin, crlf, ..Mark::default() } }
    })
}

/// The text of `lines`, each with its ending.
pub fn join(lines: &[Line]) -> String {
    let mut text = String::with_capacity(size(lines));
    for line in lines {
        text.extend([&*line.text, if line.mark.crlf { "\r\n" } else { "\n" }]);
    }
    text
}

pub fn size(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.text.len() + 1 + usize::from(line.mark.crlf)).sum()
}

/// `count` and the noun, in the plural where it must be.
pub fn counted(count: usize, plural: &str) -> String {
    format!("{count} {}", plural.strip_suffix('s').filter(|_| count == 1).unwrap_or(plural))
}

/// A part of `text`, still borrowed if `text` was.
pub fn slice<'a>(text: &Cow<'a, str>, range: std::ops::Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].into()),
    }
}
