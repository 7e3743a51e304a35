//! What a payload says besides its text.

use super::{Format, Slot};
use crate::{document::Role, text::json::Node};
use std::{borrow::Cow, ops::Range};

const MAX_OUTPUT_KEYS: [&str; 4] = [
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxOutputTokens",
];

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

#[derive(Clone, Debug)]
pub struct Message {
    pub span: Range<usize>,
    pub role: Role,
    /// How many times the model has spoken, up to and including this message.
    pub turn: usize,
}

impl Request {
    /// Gateways pass one format's options on in another, so these keys count in every format. A format with keys
    /// of its own sets the fields through `Reader::request`.
    pub(super) fn of(text: &str, body: &Node, format: Format) -> Self {
        Self {
            format,
            model: body.string_at("model").map(Cow::into_owned),
            tools: Vec::new(),
            messages: Vec::new(),
            max_output: max_output(body),
            asks_for_cache: asks_for_cache(body),
            instruction_slot: (format.spec().instruction_slot)(text, body),
            edits: Vec::new(),
            may_lose_history: may_lose_history(body),
            signs_history: asks_for_thinking(body),
        }
    }
}

fn max_output(body: &Node) -> Option<usize> {
    let config = body.get("generationConfig").unwrap_or(body);
    MAX_OUTPUT_KEYS
        .iter()
        .find_map(|key| config.get(key)?.raw.parse().ok())
}

fn asks_for_cache(body: &Node) -> bool {
    body.get("prompt_cache_key").is_some()
        || memchr::memmem::find(body.raw.as_bytes(), br#""cache_control""#).is_some()
}

fn may_lose_history(body: &Node) -> bool {
    if body.string_at("truncation").as_deref() == Some("auto") {
        return true;
    }
    let Some(management) = body.get("context_management") else {
        return false;
    };
    let clears_only_thinking =
        management.has_list_of("edits", |edit| edit.kind().starts_with("clear_thinking"));
    management.raw != "null" && !clears_only_thinking
}

fn asks_for_thinking(body: &Node) -> bool {
    body.get("thinking")
        .is_some_and(|thinking| thinking.is_object() && thinking.kind() != "disabled")
}
