//! Chat payloads. Each wire format has a small reader that finds the segments; text is spliced back in place.

pub mod envelope;
mod gemini;
mod mcp;
mod messages;
mod reader;
mod responses;
mod slot;
pub mod tools;

pub use slot::Slot;

use super::{Document, Role};
use crate::text::json::Node;
use base64::prelude::*;
use reader::Reader;
use serde_json::{Value, json};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Mcp,
    /// A request with nothing to compress, such as one for embeddings.
    Other,
}

/// What a payload says besides its text.
#[derive(Clone, Debug)]
pub struct Request {
    pub format: Format,
    pub model: Option<String>,
    pub tools: Vec<String>,
    pub messages: Vec<Message>,
    pub max_output: Option<usize>,
    /// The request asks for its prefix to be cached.
    pub asks_for_cache: bool,
    pub instruction_slot: Option<Slot>,
    /// Changes to the payload's structure: bytes, and what replaces them.
    pub edits: Vec<(Range<usize>, String)>,
    /// The provider may clear old tool results.
    pub may_lose_history: bool,
    /// The request has or asks for thinking, whose signature covers all that precedes it.
    pub signs_history: bool,
}

/// What holds a text, and so how images can go beside it.
#[derive(Clone, Copy)]
pub enum Holder {
    TextOnly,
    /// The string is a whole content, which may as well be a list of parts.
    Content,
    /// The string is in the part that starts at this offset.
    Part(usize),
}

#[derive(Clone, Debug)]
pub struct Message {
    pub span: Range<usize>,
    pub role: Role,
    /// How many times the model has spoken, up to and including this message.
    pub turn: usize,
}

/// The request inside a batch file's line or a JSON-RPC response, or else the value itself.
pub fn body<'n, 'a>(root: &'n Node<'a>) -> &'n Node<'a> {
    let wrapped = |key: &str| {
        root.get(key)
            .filter(|inner| inner.is_object() && Format::of(root).is_none())
    };
    [
        "body",
        "params",
        "request",
        "generateContentRequest",
        "result",
    ]
    .into_iter()
    .find_map(wrapped)
    .unwrap_or(root)
}

impl Format {
    pub fn of(body: &Node) -> Option<Self> {
        let all = |list: &Node, is_item: &dyn Fn(&Node) -> bool| {
            !list.items().is_empty() && list.items().iter().all(is_item)
        };
        let list = |key: &str, is_item: &dyn Fn(&Node) -> bool| {
            body.get(key).is_some_and(|list| all(list, is_item))
        };
        match () {
            _ if all(body, &gemini::is_turn) || list("contents", &gemini::is_turn) => {
                Some(Self::Gemini)
            }
            _ if all(body, &messages::is_turn) || list("messages", &messages::is_turn) => {
                Some(messages::dialect(body))
            }
            _ if all(body, &responses::is_known_item) || responses::is_request(body) => {
                Some(Self::Responses)
            }
            _ if mcp::is_result(body) => Some(Self::Mcp),
            _ if body.get("model").is_some()
                && ["input", "prompt", "messages", "content"]
                    .iter()
                    .any(|key| body.get(key).is_some()) =>
            {
                Some(Self::Other)
            }
            _ if list("requests", &|request| {
                Self::of(self::body(request)).is_some()
            }) =>
            {
                Some(Self::Other)
            }
            _ => None,
        }
    }

    fn text_part(self, text: &str) -> Value {
        match self {
            Self::Gemini => json!({ "text": text }),
            Self::Responses => json!({ "type": "input_text", "text": text }),
            _ => json!({ "type": "text", "text": text }),
        }
    }

    fn image_part(self, png: &[u8]) -> Value {
        let data = BASE64_STANDARD.encode(png);
        let url = || format!("data:image/png;base64,{data}");
        match self {
            Self::Gemini => json!({ "inlineData": { "mimeType": "image/png", "data": data } }),
            Self::Responses => {
                json!({ "type": "input_image", "image_url": url(), "detail": "high" })
            }
            Self::Anthropic => {
                json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": data } })
            }
            _ => json!({ "type": "image_url", "image_url": { "url": url(), "detail": "high" } }),
        }
    }

    pub fn provider(self) -> Option<&'static str> {
        match self {
            Self::Chat | Self::Responses => Some("openai"),
            Self::Anthropic => Some("anthropic"),
            Self::Gemini => Some("google"),
            Self::Mcp | Self::Other => None,
        }
    }
}

/// The document of `body`, which is a part of `text`.
pub fn read<'a>(text: &'a str, body: &Node<'a>, format: Format) -> Document<'a> {
    let mut reader = Reader::new(text, body, format);
    match format {
        Format::Chat | Format::Anthropic => messages::read(&mut reader, body),
        Format::Responses => responses::read(&mut reader, body),
        Format::Gemini => gemini::read(&mut reader, body),
        Format::Mcp => mcp::read(&mut reader, body),
        Format::Other => {}
    }
    reader.finish()
}

/// The replacement for each rewritten segment.
pub fn edits(document: &Document) -> Vec<(Range<usize>, String)> {
    let Some(request) = &document.request else {
        return Vec::new();
    };
    let mut edits = request.edits.clone();
    for segment in &document.segments {
        let Some(text) = segment
            .work
            .rewritten
            .as_ref()
            .map(|text| segment.envelope.wrap(text))
        else {
            continue;
        };
        let images: String = segment
            .work
            .pages
            .iter()
            .map(|page| format!("{},", request.format.image_part(&page.png)))
            .collect();
        let json = match segment.place.holder {
            _ if segment.role == Role::Image => request.format.text_part(&text).to_string(),
            Holder::Content if !images.is_empty() => {
                format!("[{images}{}]", request.format.text_part(&text))
            }
            _ => Value::from(text).to_string(),
        };
        if let Holder::Part(start) = segment.place.holder {
            edits.push((start..start, images));
        }
        edits.push((segment.place.span.clone(), json));
    }
    edits
}

/// `text` with each range replaced. An edit inside an earlier one is moot.
pub fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut spliced, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        if span.start >= copied {
            spliced.extend([&text[copied..span.start], &replacement]);
            copied = span.end;
        }
    }
    spliced + &text[copied..]
}
