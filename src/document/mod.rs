//! The input as engines see it: segments of text, each with its role and its source.

pub mod command;
pub mod content;
pub mod encoding;
pub mod json;
pub mod line;
mod shell;

use command::Command;
use content::Content;
use line::{Hold, Line, Mark};
use std::borrow::Cow;

pub struct Document<'a> {
    pub segments: Vec<Segment<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A tool's result, or raw output.
    Tool,
}

/// What produced a tool's result.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub command: Command,
    pub exit_code: Option<i32>,
}

pub struct Segment<'a> {
    pub role: Role,
    pub source: Source,
    pub content: Content,
    pub original: Cow<'a, str>,
    pub original_tokens: usize,
    /// The number of the first line, which is not 1 for a later window of a stream.
    pub first_line: u32,
    pub rewritten: Option<String>,
    pub tokens: usize,
    /// What the last engine knew about each line of `rewritten`.
    pub marks: Vec<Mark>,
    /// A filter may have dropped anything, so the original is to be saved.
    pub saves_original: bool,
}

impl<'a> Document<'a> {
    /// Raw output, as a document of one segment.
    pub fn raw(text: Cow<'a, str>, source: Source) -> Self {
        Self { segments: vec![Segment::new(Role::Tool, text, source)] }
    }

    pub fn tokens(&self) -> usize {
        self.segments.iter().map(|segment| segment.tokens).sum()
    }
}

impl<'a> Segment<'a> {
    pub fn new(role: Role, original: Cow<'a, str>, source: Source) -> Self {
        let tokens = encoding::count_tokens(&original);
        Self {
            role,
            content: Content::of(&original, &source.command),
            source,
            original,
            original_tokens: tokens,
            first_line: 1,
            rewritten: None,
            tokens,
            marks: Vec::new(),
            saves_original: false,
        }
    }

    pub fn text(&self) -> &str {
        self.rewritten.as_deref().unwrap_or(&self.original)
    }

    /// The current text as lines, with what is known about them.
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines: Vec<Line> = line::split(self.text(), self.first_line).collect();
        if !self.marks.is_empty() {
            lines
                .iter_mut()
                .zip(&self.marks)
                .for_each(|(line, mark)| line.mark = Mark { crlf: line.mark.crlf, ..*mark });
        } else if self.content != Content::Output || content::looks_like_file(lines.iter().map(|line| &*line.text)) {
            lines.iter_mut().for_each(|line| line.mark.hold = Hold::Exact);
        } else if self.rewritten.is_some() {
            lines.iter_mut().for_each(|line| line.mark.origin = 0);
        }
        lines
    }

    pub fn revert(&mut self) {
        (self.rewritten, self.tokens, self.marks, self.saves_original) =
            (None, self.original_tokens, Vec::new(), false);
    }
}
