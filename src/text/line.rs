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
    /// The line has no ending, because it goes on in the next window.
    pub runs_on: bool,
    /// The line belongs to another part of live output, and is here only as context.
    pub is_backdrop: bool,
}

/// How far a line is protected from later steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Hold {
    #[default]
    Free,
    /// The user asked for it: it may be factored, but no part of it is noise.
    Answer,
    /// A rule kept it, or a test printed it: it stays as it is, unless it is part of a stack trace or code frame.
    Kept,
    /// A failure's message, values or captured output: only the budget can remove it.
    Evidence,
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
    /// Begins one file's diff.
    DiffFile,
    /// An added or removed line of a diff.
    Change,
    /// Any other line of a diff or a commit.
    Context,
}

impl Part {
    pub fn is_of_diff(self) -> bool {
        matches!(self, Self::DiffFile | Self::Change | Self::Context)
    }
}

impl<'a> Line<'a> {
    /// The same line in other words.
    pub fn with(&self, text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            mark: self.mark,
        }
    }

    /// A shape's final text for this line.
    pub fn settled(&self, text: impl Into<Cow<'a, str>>, rank: Rank, part: Part) -> Self {
        Self {
            text: text.into(),
            mark: Mark {
                hold: Hold::Settled,
                rank,
                part,
                ..self.mark
            },
        }
    }

    /// The text from byte `start` on, still borrowed if it was.
    pub fn from(&self, start: usize) -> Cow<'a, str> {
        slice(&self.text, start..self.text.len())
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text
            .bytes()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count()
    }

    /// The rank, judged now if no step has set it.
    pub fn rank(&self) -> Rank {
        if self.mark.rank == Rank::Unread {
            Rank::of(&self.text)
        } else {
            self.mark.rank
        }
    }

    /// Its bytes, with its ending.
    pub fn size(&self) -> usize {
        self.text.len() + 1 + usize::from(self.mark.crlf)
    }

    pub fn into_owned(self) -> Line<'static> {
        Line {
            text: self.text.into_owned().into(),
            mark: self.mark,
        }
    }
}

impl Rank {
    /// By any word of trouble in it.
    pub fn of(text: &str) -> Self {
        if !sets::TROUBLE.is_match(text) || sets::HARMLESS.is_match(text) {
            Self::Plain
        } else if sets::FAILURE.is_match(text) {
            Self::Failure
        } else {
            Self::Warning
        }
    }
}

/// Whether a line says that something went wrong, and does not merely name a crate or a test after errors.
pub fn reports_trouble(text: &str) -> bool {
    sets::TROUBLE_REPORT.is_match(text) && !sets::HARMLESS.is_match(text) && !is_passing(text)
}

/// Whether a line is that of a test that passed or has only begun, whatever its name says.
pub fn is_passing(text: &str) -> bool {
    // Every ending that says so has one of these last, which spares reading most lines through.
    let may_end_so = text.ends_with(['k', ')', 'D', ']', 'c', 'd']);
    sets::PASSING.is_match(text) || (may_end_so && sets::PASSING_END.is_match(text))
}

/// The lines of `text`, numbered from `first`, each without its line ending.
pub fn split(text: &str, first: u32) -> impl Iterator<Item = Line<'_>> {
    text.split_inclusive('\n')
        .zip(0..)
        .map(move |(line, index)| {
            let origin = first.saturating_add(index);
            let crlf = line.ends_with("\r\n");
            let text = line
                .strip_suffix(if crlf { "\r\n" } else { "\n" })
                .unwrap_or(line);
            Line {
                text: text.into(),
                mark: Mark {
                    origin,
                    crlf,
                    ..Mark::default()
                },
            }
        })
}

/// The text of `lines`, each with its ending.
pub fn join(lines: &[Line]) -> String {
    let mut text = String::with_capacity(size(lines));
    for line in lines {
        text.push_str(&line.text);
        if !line.mark.runs_on {
            text.push_str(if line.mark.crlf { "\r\n" } else { "\n" });
        }
    }
    text
}

/// The text of `lines`, which ends in a line break only if `model` does.
pub fn join_like(lines: &[Line], model: &str) -> String {
    let mut text = join(lines);
    if let Some(last) = lines.last()
        && !model.ends_with('\n')
        && !last.mark.runs_on
    {
        text.truncate(text.len() - (last.size() - last.text.len()));
    }
    text
}

pub fn size(lines: &[Line]) -> usize {
    lines.iter().map(Line::size).sum()
}

/// `count` and the noun, in the plural where it must be.
pub fn counted(count: usize, plural: &str) -> String {
    format!(
        "{count} {}",
        plural
            .strip_suffix('s')
            .filter(|_| count == 1)
            .unwrap_or(plural)
    )
}

/// A part of `text`, still borrowed if `text` was.
pub fn slice<'a>(text: &Cow<'a, str>, range: std::ops::Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].into()),
    }
}
