//! OpenAI Chat Completions and Anthropic Messages, which gateways mix, and a bare array of either's messages.

use super::{
    Format,
    reader::{Reader, role_of},
};
use crate::{
    document::{Role, Source},
    text::json::Node,
};
use std::sync::Arc;

pub fn is_turn(message: &Node) -> bool {
    let has_role = message
        .string_at("role")
        .is_some_and(|role| !role.is_empty());
    has_role
        && ["content", "tool_calls", "function_call"]
            .iter()
            .any(|key| message.get(key).is_some())
        && !message
            .list("content")
            .iter()
            .any(|part| part.kind().ends_with("put_text"))
}

pub fn dialect(body: &Node) -> Format {
    let mut blocks = body
        .list_or_self("messages")
        .iter()
        .flat_map(|message| message.list("content"));
    let is_anthropic = ["system", "anthropic_version"]
        .iter()
        .any(|key| body.get(key).is_some())
        || blocks.any(|block| {
            matches!(
                block.kind(),
                "tool_use" | "tool_result" | "thinking" | "image"
            )
        })
        || body
            .string_at("model")
            .is_some_and(|model| model.starts_with("claude"));
    if is_anthropic {
        Format::Anthropic
    } else {
        Format::Chat
    }
}

pub fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    content(reader, Role::System, None, body.get("system"), false);
    for message in body.list_or_self("messages") {
        let role = role_of(message);
        reader.begin_message(message, role);
        let source = (role == Role::Tool)
            .then(|| reader.answer(message.string_at("tool_call_id"), message.string_at("name")));
        content(
            reader,
            role,
            source.as_ref(),
            message.get("content"),
            role == Role::User,
        );
        for call in message
            .list("tool_calls")
            .iter()
            .chain(message.get("function_call"))
        {
            let function = call.get("function").or(call.get("custom")).unwrap_or(call);
            let arguments = function.get("arguments").or(function.get("input"));
            reader.call(
                call.string_at("id"),
                &function.string_at("name").unwrap_or_default(),
                arguments,
            );
        }
    }
}

/// Reads a string or a list of blocks, as a result if there is a `source`.
pub fn content<'a>(
    reader: &mut Reader<'a>,
    role: Role,
    source: Option<&Arc<Source>>,
    content: Option<&Node<'a>>,
    takes_images: bool,
) {
    let text = |reader: &mut Reader<'a>, role, node, part| {
        match source {
            Some(source) => reader.result(source, node),
            None => reader.text(role, node),
        }
        if takes_images {
            reader.allow_images(node, part);
        }
    };
    text(reader, role, content, None);
    for block in content.map_or(&[][..], Node::items) {
        match block.kind() {
            "text" | "input_text" | "output_text" => {
                // Citations and annotations hold offsets into the text.
                let is_cited =
                    !block.list("citations").is_empty() || !block.list("annotations").is_empty();
                text(
                    reader,
                    if is_cited { Role::Fixed } else { role },
                    block.get("text"),
                    Some(block),
                );
            }
            "tool_use" => reader.call(
                block.string_at("id"),
                &block.string_at("name").unwrap_or_default(),
                block.get("input"),
            ),
            "tool_result" if source.is_none() => {
                let source = reader.answer(block.string_at("tool_use_id"), None);
                self::content(
                    reader,
                    Role::Tool,
                    Some(&source),
                    block.get("content"),
                    block.get("is_error").is_none_or(|flag| flag.raw != "true"),
                );
            }
            "thinking" | "redacted_thinking" => reader.thinking(block.get("thinking")),
            "compaction" => reader.compaction(),
            "image_url" | "input_image" => reader.image(
                block,
                block
                    .get("image_url")
                    .map(|url| url.get("url").unwrap_or(url)),
            ),
            "image" => reader.image(
                block,
                block
                    .get("source")
                    .and_then(|source| source.get("media_type")),
            ),
            _ => {}
        }
    }
}
