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

/// How far a line is protected from later steps, from the loosest hold to the tightest.
///
/// The order matters: a step names the tightest hold that it reaches, and compares with `<=`. The checks of
/// `output::check` refuse an edit that a hold forbids.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Hold {
    /// Nothing has claimed it. It may be dropped as noise, reworded, factored, folded or cut.
    #[default]
    Free,
    /// The user asked for it, as for the hits of a search. It may be factored or cut, and folded once the output is
    /// over its budget, but it is never noise. Built-in filters skip it; a user's filter does not.
    Answer,
    /// A rule kept it, or a test printed it. A later rule may reword it but not drop it. The shapes for stack traces,
    /// code frames and layout may shorten it, and it may be cut, or folded once the output is over its budget.
    Kept,
    /// A failure's message, values or captured output. Filters skip it and it is never noise or folded. Factoring
    /// must leave a copy that differs only in indentation. It may be cut.
    Evidence,
    /// A shape wrote it, or it is a marker. Filters skip it, and it is never noise or folded. It may be cut.
    Settled,
    /// File contents. No filter, shape or cut may touch it, and it does not count against the budget.
    Exact,
}

/// How much a line matters. It forbids no edit, but decides what a cut keeps first: the higher, the sooner.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Rank {
    /// No step has judged it, so [`Line::rank`] goes by its words. If it is a passing test, it is cut first.
    #[default]
    Unread,
    /// Ordinary, or part of an answer, in which "error" is only a word. It may be cut early.
    Plain,
    /// Outlasts plain lines in a cut, with a little of what follows it.
    Warning,
    /// Outlasts warnings in a cut, with the lines around it. Repeats of one failure count for less.
    Failure,
    /// A tool's totals, or a note that other lines depend on. It is cut last and never folded. Like a line that
    /// reports trouble, it allows another line that says the same to go as noise.
    Summary,
}

/// A line's place in the structure of the output. A cut that keeps a line keeps the heading or title above it too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Part {
    /// It stands alone. No other part may be folded.
    #[default]
    Body,
    /// Names the file, folder or columns of the rows that follow. It stays while one of them does.
    Heading,
    /// Makes sense only under its heading, so it may be cut but not kept alone.
    Row,
    /// Names a failure. It stays while any of its details do, which run to the next `Title` or `Close`. It allows
    /// another line that names the same failure to go as noise.
    Title,
    /// Names a failure in a closing list. It counts as a `Title` does, but has no details to keep.
    Listed,
    /// Ends the details of a failure: what follows does not need the title.
    Close,
    /// The example that stands for the folded entries of a log. The first of its kind is kept as a warning is.
    Entry,
    /// The marker for lines that were cut. A later cut merges it into its own marker.
    Gap,
    /// Begins one file's diff, and is the heading of its lines. Filters may only keep it.
    DiffFile,
    /// An added or removed line of a diff. It is checked as [`Hold::Evidence`] is: it may only be cut.
    Change,
    /// Any other line of a diff or a commit. Filters may only keep it, and its words never count as trouble.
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

    fn ending(&self) -> &'static str {
        if self.mark.crlf { "\r\n" } else { "\n" }
    }

    /// Its bytes, with its ending.
    pub fn size(&self) -> usize {
        self.text.len() + self.ending().len()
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
    // Every match of `PASSING_END` ends in one of these, so most lines need no search.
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
            text.push_str(line.ending());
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
        text.truncate(text.len() - last.ending().len());
    }
    text
}

pub fn size(lines: &[Line]) -> usize {
    lines.iter().map(Line::size).sum()
}

/// How many lines of the input were cut in favour of the lines with these marks.
pub fn cut_count<'m>(marks: impl IntoIterator<Item = &'m Mark>) -> usize {
    marks.into_iter().map(|mark| mark.cut as usize).sum()
}

/// `count` and the noun, in the plural where it must be.
pub fn counted(count: usize, plural: &str) -> String {
    match plural.strip_suffix('s') {
        Some(singular) if count == 1 => format!("1 {singular}"),
        _ => format!("{count} {plural}"),
    }
}

/// A part of `text`, still borrowed if `text` was.
pub fn slice<'a>(text: &Cow<'a, str>, range: std::ops::Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].into()),
    }
}
