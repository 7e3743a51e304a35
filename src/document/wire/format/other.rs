//! A request with nothing to compress, such as one for embeddings, a batch of requests, or the messages that a
//! framework stores for its own code to read back.

use super::{Format, Spec};
use crate::{
    document::wire::{self, blocks, messages},
    text::json::Node,
};

pub const SPEC: Spec = Spec {
    detect,
    read: |_, _| {},
    instruction_slot: |_, _| None,
    text_part: blocks::text_part,
    image_part: None,
    provider: None,
    is_cached_by_default: false,
};

/// Those of the InvokeModel bodies that hold one prompt and no messages.
const COMPLETION_KEYS: [&str; 3] = [
    "max_gen_len",
    "max_tokens_to_sample",
    "textGenerationConfig",
];
const LANGCHAIN_KINDS: [&str; 6] = ["human", "ai", "tool", "system", "function", "chat"];

fn detect(body: &Node) -> bool {
    if body.has_any(&["model", "modelId"])
        && body.has_any(&["input", "prompt", "messages", "content"])
    {
        return true;
    }
    let is_invocation =
        body.get("modelId").is_some() && body.get("body").is_some_and(Node::is_string);
    let is_completion = body.has_any(&["prompt", "inputText"]) && body.has_any(&COMPLETION_KEYS);
    let list = body.get("messages").unwrap_or(body);
    is_invocation
        || is_completion
        || is_langchain(list.items())
        || list.is_list_of(is_ui_message)
        || body.has_list_of("requests", |request| {
            Format::of(wire::body(request)).is_some()
        })
}

/// Events have types such as `system` and `tool` too, so a person or a model must speak.
fn is_langchain(list: &[Node]) -> bool {
    let is_message = |item: &Node| langchain_kind(item).is_some() || messages::is_message(item);
    list.iter().all(is_message)
        && list
            .iter()
            .any(|item| matches!(langchain_kind(item), Some("human" | "ai")))
}

/// LangChain writes a message's fields flat, under `data`, or as the `kwargs` of its class.
fn langchain_kind(message: &Node) -> Option<&'static str> {
    let fields = message
        .get("data")
        .or(message.get("kwargs"))
        .unwrap_or(message);
    fields.get("content")?;
    let name = match message.kind() {
        "constructor" => message.list("id").last()?.raw.trim_matches('"'),
        kind => kind,
    };
    let name = name.trim_end_matches("Chunk").trim_end_matches("Message");
    LANGCHAIN_KINDS
        .into_iter()
        .find(|kind| kind.eq_ignore_ascii_case(name))
}

/// The Vercel AI SDK's UI messages hold results as the application's own code takes them.
fn is_ui_message(message: &Node) -> bool {
    let is_typed = |part: &Node| !part.kind().is_empty();
    message.string_at("role").is_some()
        && message.get("parts").is_some_and(Node::is_array)
        && message.list("parts").iter().all(is_typed)
}
