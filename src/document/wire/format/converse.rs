//! Amazon Bedrock's Converse, which is also what Amazon's own models take through InvokeModel.

use super::Spec;
use crate::{
    document::{
        Role,
        wire::{
            Slot,
            reader::{Reader, role_of},
            values,
        },
    },
    text::json::Node,
};
use serde_json::{Value, json};
use std::slice;

pub const SPEC: Spec = Spec {
    detect,
    read,
    instruction_slot,
    text_part,
    image_part: None,
    provider: Some("bedrock"),
    is_cached_by_default: false,
};

/// A block has no `type`: its one key says what it is.
const BLOCK_KEYS: [&str; 9] = [
    "text",
    "toolUse",
    "toolResult",
    "reasoningContent",
    "guardContent",
    "image",
    "document",
    "video",
    "audio",
];

fn detect(body: &Node) -> bool {
    let messages = body.list_or_self("messages");
    let mut blocks = messages.iter().flat_map(|message| message.list("content"));
    messages.iter().all(is_message) && blocks.any(|block| block.has_any(&BLOCK_KEYS))
}

fn is_message(message: &Node) -> bool {
    let role = message.string_at("role");
    let is_untyped = |block: &Node| block.is_object() && block.kind().is_empty();
    matches!(role.as_deref(), Some("user" | "assistant" | "system"))
        && message.get("content").is_some_and(Node::is_array)
        && message.list("content").iter().all(is_untyped)
}

fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.request.may_be_signed |= hides_model(body);
    if let Some(config) = body.get("toolConfig") {
        for tool in config.list("tools") {
            if let Some(spec) = tool.get("toolSpec") {
                reader.tools(slice::from_ref(spec));
            }
        }
    }
    for block in body.list("system") {
        read_block(reader, Role::System, block);
    }
    for message in body.list_or_self("messages") {
        let role = role_of(message);
        reader.begin_message(message, role);
        for block in message.list("content") {
            read_block(reader, role, block);
        }
    }
}

/// On the wire the model is in the URL, and the ARN of a profile need not name it. Only Amazon's have a `schemaVersion`.
fn hides_model(body: &Node) -> bool {
    let model = body.string_at("modelId");
    model.is_none_or(|model| model.starts_with("arn:")) && body.get("schemaVersion").is_none()
}

fn read_block<'a>(reader: &mut Reader<'a>, role: Role, block: &Node<'a>) {
    for (key, value) in block.members() {
        match *key {
            "text" => reader.text(role, Some(value)),
            "toolUse" => {
                let name = value.string_at("name").unwrap_or_default();
                reader.call(value.string_at("toolUseId"), &name, value.get("input"));
            }
            // In the model's own message, it is the result of one of the provider's tools.
            "toolResult" if role == Role::User => read_result(reader, value),
            "reasoningContent" => {
                let reasoning = value.get("reasoningText").unwrap_or(value);
                reader.request.may_be_signed |=
                    reasoning.has_any(&["signature", "redactedContent"]);
                reader.thinking(reasoning.get("text"));
            }
            _ => count_texts(reader, value),
        }
    }
}

fn read_result<'a>(reader: &mut Reader<'a>, result: &Node<'a>) {
    let source = reader.answer(result.string_at("toolUseId"), None);
    for block in result.list("content") {
        match block.get("text").or(block.get("json")) {
            Some(value) => values::read_result(reader, &source, Some(value)),
            None => count_texts(reader, block),
        }
    }
}

/// Documents, search results, and guarded or cited text stay as they are. Each has its words under `text`, at some depth.
fn count_texts<'a>(reader: &mut Reader<'a>, value: &Node<'a>) {
    reader.text(Role::Fixed, value.get("text"));
    let members = value.members().iter().map(|(_, member)| member);
    for inner in members.chain(value.items()) {
        count_texts(reader, inner);
    }
}

fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    if let Some(system) = body.get("system")
        && system.is_array()
    {
        return Slot::new_item(text, system, r#"{"text":"#, "}");
    }
    // A request that uses a stored prompt may not have a `system` of its own.
    let model = body.string_at("modelId").unwrap_or_default();
    if model.contains(":prompt/") || body.get("promptVariables").is_some() {
        return None;
    }
    Slot::new_member(text, body, r#""system":[{"text":"#, "}]")
}

fn text_part(text: &str) -> Value {
    json!({ "text": text })
}
