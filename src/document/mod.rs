//! The input as engines see it: segments of text, each with its role and its source.

pub mod account;
pub mod command;
pub mod content;
pub mod encoding;
pub mod fence;
pub mod gutter;
pub mod json;
pub mod line;
pub mod shell;
pub mod wire;

use account::Account;
use command::Command;
use content::Content;
use line::{Hold, Line, Mark};
use std::{borrow::Cow, ops::Range, sync::Arc};
use wire::{Holder, Request, Slot, envelope::Envelope};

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

/// The call or command that produced a tool's result.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub tool: String,
    /// The call's place among the calls of the payload, from 1; 0 if the call is absent.
    pub number: usize,
    pub command: Command,
    /// The file that the call reads or edits.
    pub path: Option<String>,
    /// The result shows a file's lines, which must stay exact.
    pub shows_file: bool,
    /// Numbers in front of those lines are the tool's and not the file's.
    pub numbers_lines: bool,
}

#[derive(Clone)]
pub struct Segment<'a> {
    pub role: Role,
    pub source: Arc<Source>,
    pub content: Content,
    /// The index of the payload's message; `None` before the first.
    pub message: Option<usize>,
    /// How many times the conversation had been compacted by here.
    pub epoch: usize,
    /// The bytes of the payload that hold the text.
    pub span: Range<usize>,
    pub holder: Holder,
    pub envelope: Envelope,
    /// For a call's argument, its name.
    pub argument: String,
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
    /// The text is an outline or a sample, which no reference may point into.
    pub is_digest: bool,
    /// Images that go before the text.
    pub pages: Vec<Page>,
    /// What has been done to its lines.
    pub account: Account,
    pub backdrop: Option<Arc<Backdrop>>,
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

impl<'a> Document<'a> {
    /// Raw output, as a document of one segment.
    pub fn raw(text: Cow<'a, str>, source: Arc<Source>) -> Self {
        Self {
            segments: vec![Segment::new(Role::Tool, text, source, Envelope::default())],
            request: None,
        }
    }

    pub fn tokens(&self) -> usize {
        self.segments.iter().map(|segment| segment.tokens).sum()
    }

    pub fn of_role(&self, role: Role) -> impl Iterator<Item = (usize, &Segment<'a>)> {
        self.segments
            .iter()
            .enumerate()
            .filter(move |(_, segment)| segment.role == role)
    }

    /// The last message that the user wrote.
    pub fn latest_request(&self) -> Option<usize> {
        self.segments
            .iter()
            .rfind(|segment| segment.role == Role::User)?
            .message
    }

    /// Removes runs of messages, which are in order and do not include the last.
    pub fn drop_messages(&mut self, runs: &[Range<usize>]) {
        let Some(request) = &mut self.request else {
            return;
        };
        request.edits.extend(runs.iter().map(|run| {
            (
                request.messages[run.start].span.start..request.messages[run.end].span.start,
                String::new(),
            )
        }));
        self.segments.retain_mut(|segment| {
            let Some(message) = segment.message else {
                return true;
            };
            let before = runs.partition_point(|run| run.end <= message);
            // A reference counts calls, so none may reach across the gap.
            segment.epoch += before;
            runs.get(before).is_none_or(|run| !run.contains(&message))
        });
    }

    /// Adds an instruction, whose tokens are not counted.
    pub fn instruct(&mut self, slot: Slot, instruction: &str) {
        match (slot, &mut self.request) {
            (Slot::Insert { at, before, after }, Some(request)) => request.edits.push((
                at..at,
                format!("{before}{}{after}", serde_json::Value::from(instruction)),
            )),
            (Slot::Segment(span), _) => {
                for segment in self
                    .segments
                    .iter_mut()
                    .filter(|segment| segment.span == span)
                {
                    segment.rewritten = Some(format!(
                        "{}\n\n{instruction}{}",
                        segment.text(),
                        if span.is_empty() { "\n" } else { "" }
                    ));
                }
            }
            _ => {}
        }
    }

    /// Whose words a segment holds. Raw text that no command printed and no filter knew is the user's.
    pub fn speaker(&self, segment: &Segment) -> Role {
        let is_typed = self.request.is_none()
            && segment.source.command.is_unknown()
            && segment.marks.is_empty();
        if is_typed && segment.content == Content::Output {
            Role::User
        } else {
            segment.role
        }
    }
}

impl Source {
    /// The one file that the call reads or edits.
    pub fn only_file(&self) -> Option<&str> {
        let mut files = self.command.files();
        self.path.as_deref().or(files
            .next()
            .filter(|file| self.command.programs.is_empty() && files.all(|other| other == *file)))
    }

    /// Whether the result may be a program's report. An agent's other tools return pages, messages and data.
    pub fn runs_programs(&self) -> bool {
        self.tool.is_empty()
            || !self.command.spellings.is_empty()
            || crate::pattern::sets::RUNNING_TOOL.is_match(&self.tool)
    }

    /// Whether the call fetches a saved original.
    pub fn is_retrieval(&self) -> bool {
        wire::tools::retrieves(&self.tool)
            || self
                .command
                .spellings
                .iter()
                .any(|spelling| spelling.starts_with("omnicompress show"))
    }

    /// Whether the call asks for a file or a saved original, which a model may copy edits from.
    pub fn must_stay_exact(&self) -> bool {
        self.shows_file || !self.command.reads.is_empty() || self.is_retrieval()
    }

    pub fn of_command(line: &str) -> Self {
        let command = Command::parse(line);
        let numbers_lines = command
            .spellings
            .iter()
            .any(|program| crate::pattern::sets::NUMBERING_COMMAND.is_match(program));
        Self {
            command,
            numbers_lines,
            ..Self::default()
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
            message: None,
            epoch: 0,
            span: 0..0,
            holder: Holder::TextOnly,
            pages: Vec::new(),
            argument: String::new(),
            envelope,
            original,
            original_tokens: tokens,
            first_line: 1,
            rewritten: None,
            tokens,
            marks: Vec::new(),
            saves_original: false,
            is_digest: false,
            account: Account::default(),
            backdrop: None,
        }
    }

    pub fn text(&self) -> &str {
        self.rewritten.as_deref().unwrap_or(&self.original)
    }

    /// The text that line numbers count in, and that is saved.
    pub fn whole_original(&self) -> &str {
        self.backdrop
            .as_ref()
            .map_or(&self.original, |backdrop| &backdrop.text)
    }

    /// The current text as lines, with what is known about them.
    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines: Vec<Line> = line::split(self.text(), self.first_line).collect();
        if !self.marks.is_empty() {
            lines.iter_mut().zip(&self.marks).for_each(|(line, mark)| {
                line.mark = Mark {
                    crlf: line.mark.crlf,
                    runs_on: false,
                    ..*mark
                }
            });
        } else if self.content != Content::Output
            || content::looks_like_file(lines.iter().map(|line| &*line.text))
        {
            lines
                .iter_mut()
                .for_each(|line| line.mark.hold = Hold::Exact);
        } else if self.rewritten.is_some() {
            lines.iter_mut().for_each(|line| line.mark.origin = 0);
        }
        lines
    }

    /// The tokens that the segment would have with other text.
    pub fn tokens_with(&self, text: &str) -> usize {
        let pages: usize = self.pages.iter().map(|page| page.tokens).sum();
        if self.role == Role::Image {
            0
        } else {
            pages + encoding::count_tokens(&self.envelope.wrap(text))
        }
    }

    pub fn revert(&mut self) {
        (self.rewritten, self.tokens, self.marks) = (None, self.original_tokens, Vec::new());
        (self.saves_original, self.is_digest, self.pages) = (false, false, Vec::new());
        self.account = self.account.fresh();
    }
}
