//! OpenAI Chat Completions and Ollama's chat, or a bare array of their messages.

use super::Spec;
use crate::{
    document::wire::{Slot, blocks, messages},
    text::json::Node,
};
use serde_json::{Value, json};

pub const SPEC: Spec = Spec {
    detect: messages::detect,
    read: messages::read,
    instruction_slot,
    text_part: blocks::text_part,
    image_part: Some(image_part),
    provider: Some("openai"),
    is_cached_by_default: false,
};

fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    if let Some(slot) = messages::end_of_system_prompt(text, body) {
        return Some(slot);
    }
    let list = body.get("messages").unwrap_or(body);
    // Many chat templates take a system message only at the start.
    Slot::first_item(text, list, r#"{"role":"system","content":"#, "},")
}

fn image_part(png: &str) -> Value {
    let url = format!("data:image/png;base64,{png}");
    json!({ "type": "image_url", "image_url": { "url": url, "detail": "high" } })
}
