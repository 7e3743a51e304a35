//! What compressing an input would do, message by message. Nothing is saved.

use super::{Compressor, Options};
use crate::{
    document::{Document, Role, Segment, wire::Format},
    error::Error,
    stats::Stats,
};
use serde::Serialize;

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

impl Compressor {
    pub(crate) fn preview(&self, input: &[u8], options: &Options) -> Result<Preview, Error> {
        let look = |document: &Document| {
            let places: Vec<String> = document.segments.iter().map(place).collect();
            (
                document.request.as_ref().map(|request| request.format),
                messages(document),
                changes(document),
                places,
            )
        };
        let (compressed, (format, messages, changes, places)) = self.examine(
            input,
            &Options {
                dry_run: true,
                ..options.clone()
            },
            look,
        )?;
        let stats = compressed.stats;
        let undone = stats.engine_breakdown.iter().flat_map(|step| {
            step.undone.iter().map(|undone| {
                format!(
                    "{}, because {}, in {}",
                    step.engine, undone.reason, places[undone.segment]
                )
            })
        });
        Ok(Preview {
            undone: undone.collect(),
            stats,
            format,
            messages,
            changes,
        })
    }
}

fn messages(document: &Document) -> Vec<Message> {
    let is_definition =
        |segment: &Segment| segment.place.message.is_none() && segment.role != Role::System;
    let messages = document
        .segments
        .chunk_by(|a, b| a.place.message == b.place.message && is_definition(a) == is_definition(b))
        .map(|segments| {
            let main = segments
                .iter()
                .find(|segment| segment.role != Role::Fixed)
                .unwrap_or(&segments[0]);
            Message {
                index: main.place.message,
                label: if is_definition(main) && document.request.is_some() {
                    "tool definitions".into()
                } else {
                    label(main)
                },
                original_tokens: segments.iter().map(|segment| segment.original_tokens).sum(),
                compressed_tokens: segments.iter().map(|segment| segment.work.tokens).sum(),
            }
        });
    messages.collect()
}

fn changes(document: &Document) -> Vec<Change> {
    let changes = document.segments.iter().filter_map(|segment| {
        let (compressed, original) = (
            segment.work.rewritten.clone()?,
            segment.original.to_string(),
        );
        Some(Change {
            label: place(segment),
            pages: segment.work.pages.clone(),
            original_tokens: segment.original_tokens,
            compressed_tokens: segment.work.tokens,
            original,
            compressed,
        })
    });
    changes.collect()
}

pub(super) fn place(segment: &Segment) -> String {
    segment.place.message.map_or_else(
        || label(segment),
        |index| format!("message {index}, {}", label(segment)),
    )
}

fn label(segment: &Segment) -> String {
    let source = &segment.source;
    let subject = source
        .path
        .as_deref()
        .or(source.command.files().next())
        .or(source.command.programs.first().map(String::as_str));
    let subject: String = subject
        .unwrap_or_default()
        .chars()
        .take_while(|&c| c != '\n')
        .take(60)
        .collect();
    let kind = match segment.role {
        Role::Tool if segment.place.span.is_empty() => "text",
        Role::Tool => "result",
        Role::System => "system",
        Role::User => "user",
        Role::Assistant | Role::Call | Role::Fixed => "assistant",
        Role::Description => "tool description",
        Role::Image => "image",
    };
    [kind, &source.tool, &subject]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
