//! A list of `messages`, as Chat Completions, Anthropic and Ollama have it. Gateways mix them, so one reader takes all.

use super::{
    Slot,
    blocks::{self, Images},
    open_calls::OpenCalls,
    reader::{Reader, role_of},
    request::provider_options,
};
use crate::{document::Role, text::json::Node};

/// Where gateways and local servers put the plain text of a message's thinking.
const THINKING_KEYS: [&str; 3] = ["reasoning_content", "reasoning", "thinking"];

pub fn detect(body: &Node) -> bool {
    body.is_list_of(is_message) || body.has_list_of("messages", is_message)
}

pub fn is_message(message: &Node) -> bool {
    let has_role = message
        .string_at("role")
        .is_some_and(|role| !role.is_empty());
    // `input_text` and `output_text` belong to Responses.
    let is_responses_part = |part: &Node| part.kind().ends_with("put_text");
    has_role
        && message.has_any(&["content", "tool_calls", "function_call"])
        && !message.list("content").iter().any(is_responses_part)
}

pub fn is_ollama(body: &Node) -> bool {
    let names_tool = |message: &Node| message.get("tool_name").is_some();
    body.has_any(&["options", "keep_alive", "think"])
        || body.list_or_self("messages").iter().any(names_tool)
}

pub fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    let is_ollama = is_ollama(body);
    // Ollama drops the oldest messages that do not fit its window, unless it is told not to.
    reader.request.may_lose_history |=
        is_ollama && body.get("truncate").is_none_or(|flag| flag.raw != "false");
    reader.tools(body.list("tools"));
    blocks::read_message(reader, Role::System, body.get("system"));
    let mut open = OpenCalls::default();
    for message in body.list_or_self("messages") {
        let role = role_of(message);
        let content = message.get("content");
        reader.begin_message(message, role);
        if role == Role::Assistant {
            open.forget();
            read_thinking(reader, message);
        }
        if role == Role::Tool {
            let name = message
                .string_at("name")
                .or_else(|| message.string_at("tool_name"));
            let key = open.close(message.string_at("tool_call_id"), name.as_deref());
            let source = reader.answer(key, name);
            blocks::read_result(reader, &source, content, Images::Forbidden);
        } else if is_ollama && content.is_some_and(Node::is_string) {
            // Its content must stay a string, so no image can go there.
            reader.text(role, content);
        } else {
            blocks::read_message(reader, speaker(message, role), content);
        }
        let calls = message.list("tool_calls").iter();
        for call in calls.chain(message.get("function_call").filter(|call| call.is_object())) {
            read_call(reader, call, &mut open);
        }
    }
}

/// The role of a message's text. One that the provider will hide from the model stays as it is, so nothing refers to it.
pub fn speaker(message: &Node, role: Role) -> Role {
    let clear_at = message
        .string_at("clear_at")
        .or_else(|| provider_options(message).find_map(|options| options.string_at("clearAt")));
    if clear_at.is_some_and(|when| when != "never") {
        Role::Fixed
    } else {
        role
    }
}

/// LiteLLM passes Claude's blocks on as `thinking_blocks`, and OpenRouter as `reasoning_details`.
fn read_thinking<'a>(reader: &mut Reader<'a>, message: &Node<'a>) {
    let is_block = |block: &Node| matches!(block.kind(), "thinking" | "redacted_thinking");
    let blocks = message.list("thinking_blocks");
    let details = message.list("reasoning_details");
    reader.request.may_be_signed |= message.list("content").iter().any(is_block)
        || !blocks.is_empty()
        || details.iter().any(is_detail_of_claude);
    for block in blocks.iter().chain(details) {
        let mut texts = ["thinking", "text", "summary"].into_iter();
        reader.thinking(texts.find_map(|key| block.get(key)));
    }
    // Beside blocks, the plain text only repeats them.
    let mut plain = THINKING_KEYS.iter().filter_map(|key| message.get(key));
    if blocks.is_empty()
        && details.is_empty()
        && let Some(text) = plain.find(|text| text.is_string())
    {
        reader.thinking(Some(text));
    }
}

fn is_detail_of_claude(detail: &Node) -> bool {
    match detail.string_at("format") {
        Some(format) => format.starts_with("anthropic"),
        None => detail.string_at("signature").is_some(),
    }
}

fn read_call<'a>(reader: &mut Reader<'a>, call: &Node<'a>, open: &mut OpenCalls<'a>) {
    let function = call.get("function").or(call.get("custom")).unwrap_or(call);
    let name = function.string_at("name").unwrap_or_default();
    let arguments = function.get("arguments").or(function.get("input"));
    let key = open.open(call.string_at("id"), name.clone());
    reader.call(Some(key), &name, arguments);
}

/// The slot at the end of the system prompt, if there is one. A later system message is no such place: it may first
/// appear in a later request, and the instruction would move there.
pub fn end_of_system_prompt(text: &str, body: &Node) -> Option<Slot> {
    end_of_first_message(text, body.get("messages").unwrap_or(body))
        .or_else(|| end_of_content(text, body.get("system")))
}

/// The slot at the end of the first of `messages`, if that is a system message.
pub fn end_of_first_message(text: &str, messages: &Node) -> Option<Slot> {
    let first = messages.items().first()?;
    if speaker(first, role_of(first)) != Role::System {
        return None;
    }
    end_of_content(text, first.get("content"))
}

fn end_of_content(text: &str, content: Option<&Node>) -> Option<Slot> {
    Slot::end_of_string(text, content)
        .or_else(|| Slot::new_item(text, content?, r#"{"type":"text","text":"#, "}"))
}
