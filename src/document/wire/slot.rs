//! Where an added instruction goes in each format.

use super::{Format, reader::role_of};
use crate::{document::Role, text::json::Node};
use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Slot {
    /// At the end of the text with this span.
    Segment(Range<usize>),
    /// As a JSON string between `before` and `after`, inserted at this offset.
    Insert {
        at: usize,
        before: String,
        after: &'static str,
    },
}

pub fn find(text: &str, body: &Node, format: Format) -> Option<Slot> {
    let string = |node: Option<&Node>| {
        node.filter(|node| node.string().is_some())
            .map(|node| Slot::Segment(node.span_in(text)))
    };
    // Goes last in a list or an object.
    let add = |holder: &Node, before: &str, after| {
        let comma = if holder.items().is_empty() && holder.members().is_empty() {
            ""
        } else {
            ","
        };
        Slot::Insert {
            at: holder.span_in(text).end - 1,
            before: format!("{comma}{before}"),
            after,
        }
    };
    let list = |node: Option<&Node>, before, after| {
        node.filter(|node| node.is_array())
            .map(|node| add(node, before, after))
    };
    // Of repeated keys the last counts, so a new one overrides a null.
    let member = |before, after| body.is_object().then(|| add(body, before, after));
    let system_message = |message: &Node| {
        string(
            message
                .get("content")
                .filter(|_| role_of(message) == Role::System),
        )
    };
    let messages = body.list_or_self("messages");
    match format {
        Format::Chat | Format::Anthropic => (messages.first().and_then(system_message))
            .or_else(|| string(body.get("system")))
            .or_else(|| list(body.get("system"), r#"{"type":"text","text":"#, "}"))
            .or_else(|| messages.iter().find_map(system_message))
            .or_else(|| member(r#""system":"#, "").filter(|_| format == Format::Anthropic))
            .or_else(|| {
                list(
                    body.get("messages")
                        .or(Some(body))
                        .filter(|_| format == Format::Chat),
                    r#"{"role":"system","content":"#,
                    "}",
                )
            }),
        Format::Responses => {
            string(body.get("instructions")).or_else(|| member(r#""instructions":"#, ""))
        }
        Format::Gemini => {
            let parts = body
                .get("systemInstruction")
                .or(body.get("system_instruction"))
                .and_then(|system| system.get("parts"));
            // A request that uses a stored cache may not have an instruction of its own.
            list(parts, r#"{"text":"#, "}").or_else(|| {
                member(r#""systemInstruction":{"parts":[{"text":"#, "}]}")
                    .filter(|_| body.get("cachedContent").is_none())
            })
        }
        Format::Mcp | Format::Other => None,
    }
}
