//! The input as engines see it: segments of text, each with its role and its source.

pub mod account;
pub mod command;
pub mod content;
mod model_name;
mod segment;
pub mod shell;
mod source;
mod subject;
pub mod wire;
mod words;

pub use segment::{Backdrop, Page, Segment, Work};
pub use source::Source;
pub use subject::Subject;

use content::Content;
use std::{borrow::Cow, ops::Range, sync::Arc};
use wire::{Request, Slot, envelope::Envelope};

/// Engines keep about a hundred bytes for each line, however short it is. No context window holds more lines than this.
pub const MOST_LINES: usize = 1_000_000;

/// What a text counts towards `MOST_LINES`. Each frame of a progress bar becomes a line too.
pub fn most_lines_in(text: &str) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).count()
}

#[derive(Clone)]
pub struct Document<'a> {
    /// In the order in which a model reads them.
    pub segments: Vec<Segment<'a>>,
    /// `None` for raw text, which is one segment.
    pub request: Option<Request>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    /// A tool's result, or raw text.
    Tool,
    /// The description of a tool.
    Description,
    /// An inline image; the text is its format.
    Image,
    /// An argument of a tool call. Never rewritten.
    Call,
    /// Thinking, schemas and cited text. Never rewritten.
    Fixed,
}

impl<'a> Document<'a> {
    /// Raw output, as a document of one segment.
    pub fn raw(text: Cow<'a, str>, source: Arc<Source>) -> Self {
        Self {
            segments: vec![Segment::new(Role::Tool, text, source, Envelope::default())],
            request: None,
        }
    }

    pub fn tokens(&self) -> usize {
        self.segments
            .iter()
            .map(|segment| segment.work.tokens)
            .sum()
    }

    pub fn of_role(&self, role: Role) -> impl Iterator<Item = (usize, &Segment<'a>)> {
        self.segments
            .iter()
            .enumerate()
            .filter(move |(_, segment)| segment.role == role)
    }

    /// Outputs that share one string are unwrapped together, since half of it could not stay JSON.
    pub fn unwrap_shared_envelopes(&mut self) {
        for outputs in self
            .segments
            .chunk_by_mut(|a, b| a.role == Role::Tool && a.place.span == b.place.span)
        {
            if outputs.len() > 1 && outputs.iter().any(Segment::is_changed) {
                for output in outputs.iter_mut().filter(|output| !output.is_changed()) {
                    output.unwrap_envelope();
                }
            }
        }
    }

    /// The last message that the user wrote.
    pub fn latest_request(&self) -> Option<usize> {
        self.segments
            .iter()
            .rfind(|segment| segment.role == Role::User)?
            .place
            .message
    }

    /// Bounds memory: a text that would take the document past `MOST_LINES` is left as it is. That depends on earlier
    /// texts alone.
    pub fn fix_surplus_lines(&mut self) {
        let mut room = MOST_LINES;
        // Texts that share one string of the payload are written together.
        for texts in self
            .segments
            .chunk_by_mut(|a, b| a.place.span == b.place.span)
        {
            let lines: usize = texts.iter().map(|text| most_lines_in(&text.original)).sum();
            if lines <= room {
                room -= lines;
                continue;
            }
            log::debug!("a text of {lines} lines is left as it is, to bound memory");
            for text in texts {
                text.role = Role::Fixed;
                text.place.is_surplus = true;
            }
        }
    }

    /// Removes runs of messages, which are in order and do not include the last.
    pub fn drop_messages(&mut self, runs: &[Range<usize>]) {
        let Some(request) = &mut self.request else {
            return;
        };
        for run in runs {
            let start = request.messages[run.start].span.start;
            let end = request.messages[run.end].span.start;
            request.edits.push((start..end, String::new()));
        }
        self.segments.retain(|segment| {
            let Some(message) = segment.place.message else {
                return true;
            };
            let before = runs.partition_point(|run| run.end <= message);
            runs.get(before).is_none_or(|run| !run.contains(&message))
        });
    }

    /// Adds an instruction, whose tokens are not counted.
    pub fn instruct(&mut self, slot: Slot, instruction: &str) {
        match slot {
            Slot::Insert { at, before, after } => {
                if let Some(request) = &mut self.request {
                    let string = serde_json::Value::from(instruction);
                    request
                        .edits
                        .push((at..at, format!("{before}{string}{after}")));
                }
            }
            Slot::Segment(span) => {
                for segment in &mut self.segments {
                    if segment.place.span == span {
                        let ending = if segment.is_raw() { "\n" } else { "" };
                        let text = format!("{}\n\n{instruction}{ending}", segment.text());
                        segment.work.rewritten = Some(text);
                    }
                }
            }
        }
    }

    /// Whose words a segment holds. Raw text that no command printed and no filter knew is the user's.
    pub fn speaker(&self, segment: &Segment) -> Role {
        let is_typed = self.request.is_none()
            && segment.source.command.is_unknown()
            && segment.work.marks.is_empty();
        if is_typed && segment.content == Content::Output {
            Role::User
        } else {
            segment.role
        }
    }
}
