//! One text of a document: what it is, where it stands, and what the engines have made of it so far.

use super::{
    Role, Source,
    account::Account,
    content::{self, Content},
    wire::{Holder, envelope::Envelope},
};
use crate::text::{
    encoding,
    line::{self, Hold, Line, Mark},
};
use std::{borrow::Cow, ops::Range, sync::Arc};

#[derive(Clone)]
pub struct Segment<'a> {
    pub role: Role,
    pub source: Arc<Source>,
    pub content: Content,
    pub envelope: Envelope,
    pub original: Cow<'a, str>,
    pub original_tokens: usize,
    pub place: Place,
    pub work: Work,
}

/// Where a segment stands in its payload or its stream.
#[derive(Clone)]
pub struct Place {
    /// The index of the payload's message; `None` before the first.
    pub message: Option<usize>,
    /// How many times the conversation had been compacted by here.
    pub epoch: usize,
    /// The bytes of the payload that hold the text.
    pub span: Range<usize>,
    pub holder: Holder,
    /// For a call's argument, its name.
    pub argument: String,
    /// The number of the first line, which is not 1 for a later window of a stream.
    pub first_line: u32,
    pub backdrop: Option<Arc<Backdrop>>,
    /// It would take the payload past its limit of lines, so nothing may split it into lines.
    pub is_surplus: bool,
}

/// All that engines change in a segment.
#[derive(Clone, Default)]
pub struct Work {
    pub rewritten: Option<String>,
    pub tokens: usize,
    /// What the last engine knew about each line of `rewritten`.
    pub marks: Vec<Mark>,
    /// A filter may have dropped anything, so the original is to be saved.
    pub saves_original: bool,
    /// The text is an outline or a sample, which no reference may point into.
    pub is_digest: bool,
    /// The envelope is written in its plain form, as it always is around a changed text.
    pub is_unwrapped: bool,
    /// Images that go before the text.
    pub pages: Vec<Page>,
    /// What has been done to its lines.
    pub account: Account,
}

/// For a segment that is a part of live output, all of that output so far.
pub struct Backdrop {
    pub text: String,
    /// Which of its lines make up the segment.
    pub due: Vec<bool>,
    /// Something has been written already, so this part may come to nothing.
    pub follows_output: bool,
}

#[derive(Clone)]
pub struct Page {
    pub png: Vec<u8>,
    /// What the provider bills for it.
    pub tokens: usize,
}

impl Default for Place {
    fn default() -> Self {
        Self {
            message: None,
            epoch: 0,
            span: 0..0,
            holder: Holder::TextOnly,
            argument: String::new(),
            first_line: 1,
            backdrop: None,
            is_surplus: false,
        }
    }
}

impl<'a> Segment<'a> {
    pub fn new(
        role: Role,
        original: Cow<'a, str>,
        source: Arc<Source>,
        envelope: Envelope,
    ) -> Self {
        let tokens = if role == Role::Image {
            0
        } else {
            encoding::count_tokens(&envelope.wrap(&original))
        };
        let content = match role {
            Role::Tool if source.shows_file => Content::File,
            Role::Tool => Content::of(&original, &source.command),
            _ => Content::Output,
        };
        Self {
            role,
            source,
            content,
            envelope,
            original,
            original_tokens: tokens,
            place: Place::default(),
            work: Work {
                tokens,
                ..Work::default()
            },
        }
    }

    pub fn text(&self) -> &str {
        self.work.rewritten.as_deref().unwrap_or(&self.original)
    }

    /// Whether it is raw text, and no part of a payload.
    pub fn is_raw(&self) -> bool {
        self.place.span.is_empty()
    }

    /// The text that line numbers count in, and that is saved.
    pub fn whole_original(&self) -> &str {
        match &self.place.backdrop {
            Some(backdrop) => &backdrop.text,
            None => &self.original,
        }
    }

    /// The current text as lines, with what is known about them.
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines: Vec<Line> = line::split(self.text(), self.place.first_line).collect();
        if !self.work.marks.is_empty() {
            for (line, mark) in lines.iter_mut().zip(&self.work.marks) {
                line.mark = Mark {
                    crlf: line.mark.crlf,
                    runs_on: false,
                    ..*mark
                };
            }
        } else if self.content != Content::Output
            || content::looks_like_file(lines.iter().map(|line| &*line.text))
        {
            for line in &mut lines {
                line.mark.hold = Hold::Exact;
            }
        } else {
            self.forget_stale_numbers(&mut lines);
        }
        lines
    }

    /// Once an engine has changed the text, its lines no longer have the numbers of the original.
    pub fn forget_stale_numbers(&self, lines: &mut [Line]) {
        if self.work.rewritten.is_some() {
            for line in lines {
                line.mark.origin = 0;
            }
        }
    }

    /// The tokens that the segment would have with other text.
    pub fn tokens_with(&self, text: &str) -> usize {
        if self.role == Role::Image {
            return 0;
        }
        let pages: usize = self.work.pages.iter().map(|page| page.tokens).sum();
        pages + encoding::count_tokens(&self.envelope.wrap_plainly(text))
    }

    pub fn is_changed(&self) -> bool {
        self.work.rewritten.is_some() || self.work.is_unwrapped
    }

    /// The text in its envelope, as the reader gets it.
    pub fn shown(&self) -> Cow<'_, str> {
        if self.is_changed() {
            self.envelope.wrap_plainly(self.text())
        } else {
            self.envelope.wrap(self.text())
        }
    }

    /// Whether the reader sees the text with JSON's escapes.
    pub fn is_escaped(&self) -> bool {
        self.envelope.is_quoted() && !(self.is_changed() && self.envelope.has_plain_form())
    }

    pub fn unwrap_envelope(&mut self) {
        self.work.is_unwrapped = true;
        self.work.tokens = self.tokens_with(self.text());
    }

    /// Undoes the work of every engine.
    pub fn revert(&mut self) {
        self.work = Work {
            tokens: self.original_tokens,
            account: self.work.account.fresh(),
            ..Work::default()
        };
    }
}
