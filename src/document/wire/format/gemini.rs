//! Gemini's `generateContent`, in camel or snake case.

use super::Spec;
use crate::{
    document::{
        Role,
        wire::{
            Slot,
            blocks::{self, Images},
            reader::{Reader, role_of},
            values::RESULT_KEYS,
        },
    },
    text::json::Node,
};
use serde_json::{Value, json};

pub const SPEC: Spec = Spec {
    detect,
    read,
    instruction_slot,
    text_part,
    image_part: Some(image_part),
    provider: Some("google"),
    // The model is in the URL and not in the body.
    is_cached_by_default: true,
};

const PART_KEYS: [&str; 8] = [
    "text",
    "functionCall",
    "function_call",
    "functionResponse",
    "function_response",
    "inlineData",
    "inline_data",
    "fileData",
];

fn detect(body: &Node) -> bool {
    body.is_list_of(is_turn) || body.has_list_of("contents", is_turn)
}

fn is_turn(turn: &Node) -> bool {
    // The parts of the Vercel AI SDK's UI messages have a `type`.
    turn.list("parts")
        .iter()
        .any(|part| part.has_any(&PART_KEYS) && part.kind().is_empty())
}

fn system_parts<'n, 'a>(body: &'n Node<'a>) -> Option<&'n Node<'a>> {
    body.get("systemInstruction")
        .or(body.get("system_instruction"))?
        .get("parts")
}

fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.tools(body.list("tools"));
    if let Some(parts) = system_parts(body) {
        for part in parts.items() {
            reader.text(Role::System, part.get("text"));
        }
    }
    for turn in body.list_or_self("contents") {
        let role = role_of(turn);
        reader.begin_message(turn, role);
        for part in turn.list("parts") {
            read_part(reader, role, part);
        }
    }
}

fn read_part<'a>(reader: &mut Reader<'a>, role: Role, part: &Node<'a>) {
    let either = |camel, snake| part.get(camel).or(part.get(snake));
    let is_thought =
        either("thoughtSignature", "thought_signature").is_some() || part.is_true_at("thought");
    if is_thought {
        reader.thinking(part.get("text"));
    } else {
        reader.text(role, part.get("text"));
    }
    if role == Role::User {
        reader.allow_images(part.get("text"), Some(part));
    }
    if let Some(call) = either("functionCall", "function_call") {
        let name = call.string_at("name").unwrap_or_default();
        reader.call(call.string_at("id"), &name, call.get("args"));
        return;
    }
    // A signature covers its whole part.
    if is_thought {
        return;
    }
    if let Some(result) = either("functionResponse", "function_response") {
        read_result(reader, result);
    } else if let Some(data) = either("inlineData", "inline_data") {
        reader.image(part, data.get("mimeType").or(data.get("mime_type")));
    }
}

fn read_result<'a>(reader: &mut Reader<'a>, result: &Node<'a>) {
    let source = reader.answer(result.string_at("id"), result.string_at("name"));
    let Some(response) = result.get("response") else {
        return;
    };
    for key in RESULT_KEYS {
        blocks::read_result(reader, &source, response.get(key), Images::Forbidden);
    }
}

fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    if let Some(parts) = system_parts(body)
        && parts.is_array()
    {
        return Slot::new_item(text, parts, r#"{"text":"#, "}");
    }
    // A request that uses a stored cache may not have an instruction of its own.
    if body.has_any(&["cachedContent", "cached_content"]) {
        return None;
    }
    Slot::new_member(
        text,
        body,
        r#""systemInstruction":{"parts":[{"text":"#,
        "}]}",
    )
}

fn text_part(text: &str) -> Value {
    json!({ "text": text })
}

fn image_part(png: &str) -> Value {
    json!({ "inlineData": { "mimeType": "image/png", "data": png } })
}
