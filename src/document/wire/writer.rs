//! Puts rewritten text back into a payload. Every other byte stays as it was.

use super::Format;
use crate::document::{Document, Page, Role, Segment};
use base64::prelude::*;
use serde_json::Value;
use std::ops::Range;

/// What holds a text, and so how images can go beside it.
#[derive(Clone, Copy)]
pub enum Holder {
    TextOnly,
    /// The string is a whole content, which may as well be a list of parts.
    Content,
    /// The string is in the part that starts at this offset.
    Part(usize),
}

/// The replacement for each rewritten segment.
pub fn edits(document: &Document) -> Vec<(Range<usize>, String)> {
    let Some(request) = &document.request else {
        return Vec::new();
    };
    let text_part = request.format.spec().text_part;
    let mut edits = request.edits.clone();
    for outputs in document
        .segments
        .chunk_by(|a, b| a.role == Role::Tool && a.place.span == b.place.span)
    {
        if !outputs.iter().any(Segment::is_changed) {
            continue;
        }
        let segment = &outputs[0];
        let text: String = outputs.iter().map(Segment::shown).collect();
        let images = image_parts(request.format, &segment.work.pages);
        let holder = segment.place.holder;
        let json = if segment.role == Role::Image {
            text_part(&text).to_string()
        } else if matches!(holder, Holder::Content) && !images.is_empty() {
            format!("[{images}{}]", text_part(&text))
        } else {
            Value::from(text).to_string()
        };
        if let Holder::Part(start) = holder {
            edits.push((start..start, images));
        }
        edits.push((segment.place.span.clone(), json));
    }
    edits
}

/// A part for each page, each followed by a comma.
fn image_parts(format: Format, pages: &[Page]) -> String {
    let Some(image_part) = format.spec().image_part else {
        return String::new();
    };
    pages
        .iter()
        .map(|page| format!("{},", image_part(&BASE64_STANDARD.encode(&page.png))))
        .collect()
}

/// `text` with each range replaced. An edit inside an earlier one is ignored.
pub fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut spliced = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, replacement) in edits {
        if span.start >= copied {
            spliced += &text[copied..span.start];
            spliced += &replacement;
            copied = span.end;
        }
    }
    spliced + &text[copied..]
}
