//! A list of `messages`, as Chat Completions and Anthropic both have it. Gateways mix the two, so one reader takes both.

use super::{
    Slot,
    blocks::{self, Images},
    reader::{Reader, role_of},
};
use crate::{document::Role, text::json::Node};

pub fn detect(body: &Node) -> bool {
    body.is_list_of(is_message) || body.has_list_of("messages", is_message)
}

fn is_message(message: &Node) -> bool {
    let has_role = message
        .string_at("role")
        .is_some_and(|role| !role.is_empty());
    // `input_text` and `output_text` belong to Responses.
    let is_responses_part = |part: &Node| part.kind().ends_with("put_text");
    has_role
        && message.has_any(&["content", "tool_calls", "function_call"])
        && !message.list("content").iter().any(is_responses_part)
}

pub fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.tools(body.list("tools"));
    blocks::read_message(reader, Role::System, body.get("system"));
    for message in body.list_or_self("messages") {
        let role = role_of(message);
        reader.begin_message(message, role);
        if role == Role::Tool {
            let source =
                reader.answer(message.string_at("tool_call_id"), message.string_at("name"));
            blocks::read_result(reader, &source, message.get("content"), Images::Forbidden);
        } else {
            blocks::read_message(reader, role, message.get("content"));
        }
        for call in message.list("tool_calls") {
            read_call(reader, call);
        }
        if let Some(call) = message.get("function_call") {
            read_call(reader, call);
        }
    }
}

fn read_call<'a>(reader: &mut Reader<'a>, call: &Node<'a>) {
    let function = call.get("function").or(call.get("custom")).unwrap_or(call);
    let name = function.string_at("name").unwrap_or_default();
    let arguments = function.get("arguments").or(function.get("input"));
    reader.call(call.string_at("id"), &name, arguments);
}

/// The slot at the end of the system prompt, if there is one.
pub fn end_of_system_prompt(text: &str, body: &Node) -> Option<Slot> {
    let in_message = |message: &Node| match role_of(message) {
        Role::System => Slot::end_of_string(text, message.get("content")),
        _ => None,
    };
    let messages = body.list_or_self("messages");
    let system = body.get("system");
    messages
        .first()
        .and_then(in_message)
        .or_else(|| Slot::end_of_string(text, system))
        .or_else(|| Slot::new_item(text, system?, r#"{"type":"text","text":"#, "}"))
        .or_else(|| messages.iter().find_map(in_message))
}
