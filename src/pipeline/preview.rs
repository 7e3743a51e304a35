//! What compressing an input would do, message by message. Nothing is saved.

use super::{Compressor, Options};
use crate::{
    document::{Document, Role, Segment, wire::Format},
    error::Error,
    stats::Stats,
};
use serde::Serialize;
use serde_json::json;

/// The characters of a path or program in a label, which has to fit on a line beside its figures.
const LONGEST_SUBJECT: usize = 60;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    #[serde(flatten)]
    pub stats: Stats,
    /// `None` for raw text.
    pub format: Option<Format>,
    pub messages: Vec<Message>,
    pub changes: Vec<Change>,
    /// The rewrites that the guard refused.
    pub undone: Vec<String>,
    /// The whole input for a person to read: raw text as it is, and a conversation as `role: content` lines.
    #[serde(skip)]
    pub before: String,
    /// The output, in the same form.
    #[serde(skip)]
    pub after: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub index: Option<usize>,
    pub label: String,
    pub original_tokens: usize,
    pub compressed_tokens: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub label: String,
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    pub original: String,
    pub compressed: String,
    #[serde(skip)]
    pub pages: Vec<crate::document::Page>,
}

/// What is kept of the document, which does not outlive the call.
struct Seen {
    format: Option<Format>,
    messages: Vec<Message>,
    changes: Vec<Change>,
    /// Where each segment is, in words.
    places: Vec<String>,
    /// `None` for raw text.
    conversation: Option<Sides>,
}

struct Sides {
    before: String,
    after: String,
}

impl Compressor {
    pub(crate) fn preview(&self, input: &[u8], options: &Options) -> Result<Preview, Error> {
        let options = Options {
            dry_run: true,
            ..options.clone()
        };
        let (compressed, seen) = self.examine(input, &options, Seen::of)?;
        let mut undone = Vec::new();
        for step in &compressed.stats.engine_breakdown {
            for rewrite in &step.undone {
                let place = &seen.places[rewrite.segment];
                undone.push(format!(
                    "{}, because {}, in {place}",
                    step.engine, rewrite.reason
                ));
            }
        }
        let Sides { before, after } = seen.conversation.unwrap_or_else(|| Sides {
            before: String::from_utf8_lossy(input).into(),
            after: String::from_utf8_lossy(&compressed.output).into(),
        });
        Ok(Preview {
            stats: compressed.stats,
            format: seen.format,
            messages: seen.messages,
            changes: seen.changes,
            undone,
            before,
            after,
        })
    }
}

impl Seen {
    fn of(document: &Document) -> Self {
        Self {
            format: document.request.as_ref().map(|request| request.format),
            messages: messages(document),
            changes: document.segments.iter().filter_map(change).collect(),
            places: document.segments.iter().map(place).collect(),
            conversation: conversation(document),
        }
    }
}

fn messages(document: &Document) -> Vec<Message> {
    let is_definition =
        |segment: &Segment| segment.place.message.is_none() && segment.role != Role::System;
    let is_same_message = |a: &Segment, b: &Segment| {
        a.place.message == b.place.message && is_definition(a) == is_definition(b)
    };
    let mut messages = Vec::new();
    for segments in document.segments.chunk_by(is_same_message) {
        let main = segments
            .iter()
            .find(|segment| segment.role != Role::Fixed)
            .unwrap_or(&segments[0]);
        let label = if is_definition(main) && document.request.is_some() {
            "tool definitions".into()
        } else {
            label(main)
        };
        messages.push(Message {
            index: main.place.message,
            label,
            original_tokens: segments.iter().map(|segment| segment.original_tokens).sum(),
            compressed_tokens: segments.iter().map(|segment| segment.work.tokens).sum(),
        });
    }
    messages
}

fn change(segment: &Segment) -> Option<Change> {
    if !segment.is_changed() {
        return None;
    }
    let mut original = segment.original.to_string();
    let mut compressed = segment.text().to_string();
    if segment.work.is_unwrapped {
        original = segment.envelope.wrap(&segment.original).into();
        compressed = segment.shown().into();
    }
    Some(Change {
        label: place(segment),
        original_tokens: segment.original_tokens,
        compressed_tokens: segment.work.tokens,
        original,
        compressed,
        pages: segment.work.pages.clone(),
    })
}

fn conversation(document: &Document) -> Option<Sides> {
    document.request.as_ref()?;
    let mut before = Vec::new();
    let mut after = Vec::new();
    for segment in &document.segments {
        if segment.role == Role::Fixed {
            continue;
        }
        let role = json!(segment.role);
        let role = role.as_str().unwrap_or_default();
        before.push(format!(
            "{role}: {}",
            segment.envelope.wrap(&segment.original)
        ));
        after.push(format!("{role}: {}", segment.shown()));
    }
    Some(Sides {
        before: before.join("\n"),
        after: after.join("\n"),
    })
}

pub(super) fn place(segment: &Segment) -> String {
    match segment.place.message {
        Some(index) => format!("message {index}, {}", label(segment)),
        None => label(segment),
    }
}

fn label(segment: &Segment) -> String {
    let source = &segment.source;
    let subject = source
        .path
        .as_deref()
        .or(source.command.files().next())
        .or(source.command.programs.first().map(String::as_str));
    let subject = shortened(subject.unwrap_or_default());
    let kind = match segment.role {
        Role::Tool if segment.place.span.is_empty() => "text",
        Role::Tool => "result",
        Role::System => "system",
        Role::User => "user",
        Role::Assistant | Role::Call | Role::Fixed => "assistant",
        Role::Description => "tool description",
        Role::Image => "image",
    };
    let mut parts = vec![kind, &source.tool, &subject];
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

fn shortened(subject: &str) -> String {
    let first_line = subject.chars().take_while(|&c| c != '\n');
    first_line.take(LONGEST_SUBJECT).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_is_one_short_line() {
        let longest = "é".repeat(LONGEST_SUBJECT);
        assert_eq!(shortened(&longest), longest);
        assert_eq!(shortened(&format!("{longest}x")), longest);
        assert_eq!(shortened("a\nb"), "a");
    }
}
