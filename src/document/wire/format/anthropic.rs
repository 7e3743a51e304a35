//! Anthropic Messages, also as Bedrock's InvokeModel and Vertex take them.

use super::Spec;
use crate::{
    document::wire::{Slot, blocks, messages},
    text::json::Node,
};
use serde_json::{Value, json};

pub const SPEC: Spec = Spec {
    detect,
    read: messages::read,
    instruction_slot,
    text_part: blocks::text_part,
    image_part: Some(image_part),
    provider: Some("anthropic"),
    is_cached_by_default: false,
};

fn detect(body: &Node) -> bool {
    messages::detect(body) && differs_from_chat(body)
}

fn differs_from_chat(body: &Node) -> bool {
    let is_own_block = |block: &Node| {
        matches!(
            block.kind(),
            "tool_use" | "tool_result" | "thinking" | "image"
        )
    };
    let has_own_block = |message: &Node| message.list("content").iter().any(is_own_block);
    let has_tool_with = |key| {
        body.list("tools")
            .iter()
            .any(|tool| tool.get(key).is_some())
    };
    if body.has_any(&["system", "anthropic_version"])
        || has_tool_with("input_schema")
        || body.list_or_self("messages").iter().any(has_own_block)
    {
        return true;
    }
    // Gateways take Claude's names in Chat Completions too.
    let model = body.string_at("model").unwrap_or_default();
    let has_chat_calls = |message: &Node| message.has_any(&["tool_calls", "tool_call_id"]);
    model.starts_with("claude")
        && !has_tool_with("function")
        && !messages::is_ollama(body)
        && !body.list("messages").iter().any(has_chat_calls)
}

fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    messages::end_of_system_prompt(text, body)
        .or_else(|| Slot::new_member(text, body, r#""system":"#, ""))
}

fn image_part(png: &str) -> Value {
    json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": png } })
}
